"""How a kind of hand is described, mirrored, resampled and stored."""
