"""Teach the thesis's own scorers."""
