"""Writes that really fail, with no disk to fill."""

import resource
from contextlib import contextmanager


@contextmanager
def room_for(size):
    """The kernel lets no file of this process grow past so many bytes."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
