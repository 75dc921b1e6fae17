"""The one exception that stands for a user's input, not for a bug."""


class InputError(Exception):
    """A file, device or setting cannot be used. The message is one line naming it and the cause."""
