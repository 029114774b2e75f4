"""Who publishes spending, and where. The departments ship as data, and a user's file adds to them."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

from pydantic import StringConstraints, ValidationError

from ftc_assets.errors import FtcError
from ftc_assets.fetching.sample import SAMPLE_FOLDER
from ftc_assets.ingestion.collection.publishers import NamedPublisher, PublisherNames, plain
from ftc_assets.reading.files import decode
from ftc_assets.settings import Settings
from ftc_assets.sources.spending.titles import STANDARD_THRESHOLD

Kind = Literal["ministerial", "non-ministerial", "other"]

_DEPARTMENTS = Path(__file__).with_name("publishers.toml")
_SAMPLE_DEPARTMENTS = SAMPLE_FOLDER / "spending" / "publishers.toml"


class Publisher(NamedPublisher, frozen=True):
    org_id: str | None = None
    kind: Kind = "other"
    organisations: tuple[str, ...] = ()
    """GOV.UK's slugs for it, under which its publications are searched for."""
    pages: tuple[Annotated[str, StringConstraints(pattern=r"^https?://")], ...] = ()
    successors: tuple[str, ...] = ()
    threshold: int = STANDARD_THRESHOLD

    @property
    def names(self) -> tuple[str, ...]:
        return *super().names, *self.organisations


def known_publishers(settings: Settings) -> list[Publisher]:
    """A user's entry replaces the one with its id, and adds to one that has its name."""
    if settings.sample:
        return list(_read(_SAMPLE_DEPARTMENTS).values())
    publishers = _read(_DEPARTMENTS)
    own_entries = _read(settings.spending_publishers) if settings.spending_publishers else {}
    ids = {plain(name): key for key, publisher in publishers.items() for name in publisher.names}
    for own in own_entries.values():
        key = own.id if own.id in publishers else ids.setdefault(plain(own.name), own.id)
        publishers[key] = own if key == own.id else _joined(publishers[key], own)
    return list(publishers.values())


def _joined(known: Publisher, own: Publisher) -> Publisher:
    return known.model_copy(
        update={
            "aliases": (*known.aliases, own.id, *own.aliases),
            "organisations": (*known.organisations, *own.organisations),
            "pages": (*known.pages, *own.pages),
        }
    )


def described(publisher: NamedPublisher) -> Publisher:
    """With the defaults, for one that is known only by name."""
    return publisher if isinstance(publisher, Publisher) else Publisher(**publisher.model_dump())


def choose_publishers(names: PublisherNames, choices: Iterable[str]) -> list[Publisher]:
    """Each choice is a kind or a name. No choice means all."""
    publishers = list(map(described, names.publishers))
    chosen: dict[str, Publisher] = {}
    for choice in choices:
        of_kind = [publisher for publisher in publishers if plain(publisher.kind) == plain(choice)]
        named = names.find(choice)
        if not of_kind and not named:
            ids = ", ".join(publisher.id for publisher in publishers)
            hint = names.did_you_mean(choice) or f"Choose ministerial, non-ministerial, or from: {ids}."
            raise FtcError(f"There is no publisher {choice!r}. {hint}")
        chosen |= {publisher.id: publisher for publisher in ([described(named)] if named else of_kind)}
    return list(chosen.values()) or publishers


def _read(path: Path) -> dict[str, Publisher]:
    try:
        entries = tomllib.loads(decode(path.read_bytes()))
        return {key: Publisher.model_validate({"id": key, "name": key, **entry}) for key, entry in entries.items()}
    except ValidationError as error:
        causes = "; ".join(f"{problem['loc'][0]}: {problem['msg']}" for problem in error.errors())
        raise FtcError(f"A publisher in {path} is wrong. {causes}.") from None
    except (OSError, tomllib.TOMLDecodeError, TypeError) as error:
        raise FtcError(f"{path} cannot be read as a TOML table for each publisher ({error}).") from None
