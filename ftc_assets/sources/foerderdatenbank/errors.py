"""What goes wrong with one programme."""


class UnreadableProgrammeError(Exception):
    """It cannot be read, so nothing is known of it this time. The message completes "It ..."."""
