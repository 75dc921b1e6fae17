"""Ids, sides and occlusion, from rectangles over time."""
