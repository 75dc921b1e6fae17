"""The thesis's own scorers, which weigh a movement once it has been cut out at pauses."""
