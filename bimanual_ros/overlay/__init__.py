"""Show what the stages see: on annotated videos, the debug image and in RViz."""
