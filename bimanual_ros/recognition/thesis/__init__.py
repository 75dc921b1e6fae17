"""What the thesis's two scorers share: they weigh a movement once it has been cut out at pauses."""
