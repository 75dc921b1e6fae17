"""From examples to a model file, and how well a model does."""
