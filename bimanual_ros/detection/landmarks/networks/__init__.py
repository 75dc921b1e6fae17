"""Fetch, load and run the learned detector's networks."""

import warnings

# Humble's users cannot follow this advice to upgrade Python.
warnings.filterwarnings("ignore", "ai-edge-litert support for Python 3.10", FutureWarning)
