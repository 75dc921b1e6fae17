"""Belief over the gestures, and the decision to announce one."""
