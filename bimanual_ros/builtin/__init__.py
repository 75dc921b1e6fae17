"""Ready-made gestures, which are defined by the geometry of the landmarks and need no teaching."""
