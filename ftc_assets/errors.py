"""Failures that a user can act on. Each message is a sentence that can be shown as it is."""

from collections.abc import Sequence
from dataclasses import dataclass

SEE_DOCTOR = "Run `ftc doctor --repair`."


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


class UnreachableError(FetchError):
    """The publisher's host did not answer at all."""


class PrivateAddressError(NotFoundError):
    """A link or redirect leads to the user's own machine or network, where no public file can be."""


class BlockedError(FetchError):
    """The publisher's site refuses scripts, though a browser may get through."""

    @classmethod
    def at(cls, url: str, answer: str, status: int) -> "BlockedError":
        error = cls(f"{url} is blocked: it answered {answer}.")
        error.status = status
        return error


class ChallengeError(BlockedError):
    """Bot protection answered in the publisher's place, so the site's other pages are behind it too."""


class UnreadableFileError(FtcError):
    """A file is not what its source publishes."""

    def __init__(self, file: str, cause: str) -> None:
        super().__init__(file, cause)
        self.file = file
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.file} {self.cause}."


@dataclass(frozen=True)
class Cause:
    """One reason to hold a load back."""

    check: str
    """The name of the check that found it."""
    text: str
    count: int | None = None
    """How many records or values it affects."""
    of: int | None = None


class HeldBackError(FtcError):
    """A load could be read, but failed its checks."""

    def __init__(self, message: str, causes: Sequence[Cause] = ()) -> None:
        super().__init__(message)
        self.causes = list(causes)


class UnknownIdError(FtcError):
    """Nothing has the id that was asked for."""


class StoreError(FtcError):
    """The store cannot be used as asked."""


class DamageError(StoreError):
    """A file of the store is missing, or is not as it was written."""


class ServerError(FtcError):
    """A server that gets a copy of the tables is down, refused them, or holds data that is not ours to replace."""


class MissingExtraError(FtcError):
    """An optional dependency is needed."""

    def __init__(self, purpose: str, extra: str) -> None:
        super().__init__(f"{purpose} needs the '{extra}' extra. In the checkout, run: pip install '.[{extra}]'")
