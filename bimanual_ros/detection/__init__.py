"""From pixels to at most two hands: the last stage that sees an image."""
