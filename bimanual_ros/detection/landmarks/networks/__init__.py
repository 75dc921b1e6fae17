"""Fetch, load and run the learned detector's networks."""
