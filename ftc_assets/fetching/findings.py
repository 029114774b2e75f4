"""What a live check found at one of a publisher's addresses."""

from dataclasses import dataclass
from typing import Literal, Self

from ftc_assets.errors import BlockedError, FtcError


@dataclass(frozen=True)
class Finding:
    subject: str
    """The file or publisher that was asked for."""
    state: Literal["ok", "absent", "blocked", "failed"]
    detail: str
    costs_source: bool = False
    """A run would fail its source for this."""

    @classmethod
    def of(cls, subject: str, error: FtcError, costs_source: bool = True) -> Self:
        return cls(subject, "blocked" if isinstance(error, BlockedError) else "failed", str(error), costs_source)
