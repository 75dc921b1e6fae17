"""How well a model does: cross-validation, scoring against labelled recordings, and the report."""
