"""Follow two hands through one blob, by the thesis's rules."""
