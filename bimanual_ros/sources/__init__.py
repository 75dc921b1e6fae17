"""Frames and their capture times, from cameras, videos and bags."""
