"""Failures that a user can act on. Each message is a sentence that can be shown as it is."""


class FtcError(Exception):
    """Something went wrong, and the message says what."""


class FetchError(FtcError):
    """A publisher could not be reached, or did not send what was asked for."""

    status: int | None = None
    """The HTTP status, if the publisher answered with an error."""


class NotFoundError(FetchError):
    """The publisher answered that there is no such file."""


class TooLargeError(FetchError):
    """The publisher's file is past the limit for its kind."""


class UnreadableFileError(FtcError):
    """A file is not what its source publishes."""

    def __init__(self, file: str, cause: str) -> None:
        super().__init__(file, cause)
        self.file = file
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.file} {self.cause}."


class HeldBackError(FtcError):
    """A load could be read, but failed its checks."""


class UnknownIdError(FtcError):
    """Nothing has the id that was asked for."""


class StoreError(FtcError):
    """The store cannot be used as asked."""


class ServerError(FtcError):
    """A server that gets a copy of the tables is down, refused them, or holds data that is not ours to replace."""


class MissingExtraError(FtcError):
    """An optional dependency is needed."""

    def __init__(self, purpose: str, extra: str) -> None:
        super().__init__(f"{purpose} needs the '{extra}' extra. In the checkout, run: pip install '.[{extra}]'")
