"""What the commands share: their common options, the store, and errors as sentences."""

import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from enum import StrEnum
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ftc_assets.errors import FtcError

if TYPE_CHECKING:
    from ftc_assets.storage.store import Store


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


Sample = Annotated[bool, typer.Option("--sample", help="Use the invented sample, which has a store of its own.")]
IncludePersonal = Annotated[
    bool, typer.Option("--include-personal", help="Give private persons' names, and the details beside them.")
]
OutputFormat = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the answer.")]


def explained(command: Callable[..., None]) -> Callable[..., None]:
    """Ends the command with a sentence and exit code 1 where it would have ended with a traceback."""

    @wraps(command)
    def guarded(*args: Any, **kwargs: Any) -> None:
        try:
            command(*args, **kwargs)
        except (BrokenPipeError, typer.Exit, typer.Abort, typer.BadParameter):
            raise
        except Exception as error:
            if damage := _damage_behind(error, bool(kwargs.get("sample"))):
                fail(damage)
            if isinstance(error, FtcError):
                fail(str(error))
            if isinstance(error, OSError):
                fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
            raise

    return guarded


def _damage_behind(error: Exception, sample: bool) -> str | None:
    if isinstance(error, FtcError) and error.__cause__ is None:
        return None
    from ftc_assets.settings import Settings
    from ftc_assets.storage.examination import damage_behind
    from ftc_assets.storage.store import Store

    with suppress(FtcError):
        return str(damage) if (damage := damage_behind(error, Store.open(Settings.load(sample)))) else None
    return None


def tell(*messages: str) -> None:
    """Print something other than the answer."""
    for message in messages:
        print(printable(message), file=sys.stderr)


def fail(*messages: str) -> None:
    tell(*messages)
    raise typer.Exit(1)


def printable(text: str) -> str:
    """Without the control characters through which a publisher's text could command a terminal."""
    return "".join(character if character.isprintable() or character == "\n" else " " for character in text)


def open_store(sample: bool) -> "Store":
    """The store to read from, with a hint if there is nothing in it."""
    from ftc_assets.settings import Settings
    from ftc_assets.storage.store import Store

    store = Store.open(Settings.load(sample))
    if not store.manifest().datasets:
        hint = "Run `ftc run --sample` first." if store.sample else "Run `ftc run` first, or add --sample."
        tell(f"The store at {store.url} is empty. {hint}")
    return store


def day_of(text: str, last: bool = False) -> date:
    """The day or, of a month or a year, its first or its last."""
    from ftc_assets.reading.typed_criteria import typed_days

    return typed_days(text)[last]
