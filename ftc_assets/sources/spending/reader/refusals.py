"""The two reasons for giving no payments from a file."""

from ftc_assets.errors import UnreadableFileError


class NotSpendingError(UnreadableFileError):
    """The file can be read, and is something else."""


class DoubtError(Exception):
    """A table could be read in more than one way. The message goes on from the file's name."""
