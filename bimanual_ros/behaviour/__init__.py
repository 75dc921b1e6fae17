"""Gestures in a py_trees behaviour tree."""
