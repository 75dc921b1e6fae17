"""Held hand shapes, and the gesture mouse that they drive."""
