"""Who publishes spending, and where. Departments and other public bodies ship as data, and a user adds to them."""

import csv
import tomllib
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import StringConstraints, ValidationError

from ftc_assets.errors import FtcError
from ftc_assets.fetching.sample import SAMPLE_FOLDER
from ftc_assets.ids import spelt
from ftc_assets.ingestion.collection.publishers import NamedPublisher, PublisherNames, plain
from ftc_assets.reading.files import decode
from ftc_assets.settings import Settings
from ftc_assets.sources.spending.titles import STANDARD_THRESHOLD
from ftc_assets.storage.store import Store

Kind = Literal["ministerial", "non-ministerial", "council", "nhs", "police", "agency", "devolved", "other"]

_DEPARTMENT_KINDS = ("ministerial", "non-ministerial")
_GROUPS: dict[str, tuple[str, ...]] = {plain(kind): (kind,) for kind in get_args(Kind)} | {
    "departments": _DEPARTMENT_KINDS,
    "councils": ("council",),
    "agencies": ("agency",),
}
GIVEN_PAGES = "spending/followed"
"""The dataset whose state holds the entries that `ftc follow` made."""
_GROUP_NAMES = "departments, ministerial, non-ministerial, councils, nhs, police, agencies or devolved"

_DEPARTMENTS = Path(__file__).with_name("publishers.toml")
_PUBLIC_BODIES = Path(__file__).with_name("public_bodies.csv")
_SAMPLE_DEPARTMENTS = SAMPLE_FOLDER / "spending" / "publishers.toml"


class Publisher(NamedPublisher, frozen=True):
    org_id: str | None = None
    kind: Kind = "other"
    organisations: tuple[str, ...] = ()
    """GOV.UK's slugs for it, under which its publications are searched for."""
    pages: tuple[Annotated[str, StringConstraints(pattern=r"^https?://")], ...] = ()
    neighbours: tuple[str, ...] = ()
    """The names of other bodies whose files are on its pages."""
    successors: tuple[str, ...] = ()
    closed: bool = False
    threshold: int = STANDARD_THRESHOLD

    @property
    def names(self) -> tuple[str, ...]:
        return *super().names, *self.organisations, *filter(None, [self.org_id])

    @property
    def is_department(self) -> bool:
        return self.kind in _DEPARTMENT_KINDS


def known_publishers(settings: Settings) -> list[Publisher]:
    """A user's entry replaces the department with its id, and adds to one that has its name."""
    if settings.sample:
        return list(_read(_SAMPLE_DEPARTMENTS).values())
    publishers = dict(_departments())
    bodies = {body.id: body for body in _public_bodies()}
    own_entries = _read(settings.spending_publishers) if settings.spending_publishers else {}
    given = Store.open(settings).manifest().dataset(GIVEN_PAGES).state
    own_entries |= {key: Publisher.model_validate(entry) for key, entry in given.items()}
    ids = {plain(name): key for key, publisher in publishers.items() for name in publisher.names}
    for own in own_entries.values():
        key = own.id if own.id in publishers else ids.setdefault(plain(own.name), own.id)
        if key != own.id:
            publishers[key] = _joined(publishers[key], own)
        elif shipped := _same_body(own, bodies.values()):
            publishers[key] = _in_place_of(bodies.pop(shipped.id), own)
        else:
            publishers[key] = own
    return [*publishers.values(), *bodies.values()]


def _joined(known: Publisher, own: Publisher) -> Publisher:
    return known.model_copy(
        update={
            "aliases": (*known.aliases, own.id, *own.aliases),
            "organisations": (*known.organisations, *own.organisations),
            "pages": (*known.pages, *own.pages),
        }
    )


def _same_body(own: Publisher, bodies: Iterable[Publisher]) -> Publisher | None:
    names = {plain(name) for name in (own.id, own.name, own.org_id) if name}
    return next((body for body in bodies if names.intersection(map(plain, body.names))), None)


def _in_place_of(shipped: Publisher, own: Publisher) -> Publisher:
    """It keeps the user's id, under which payments may be stored, and takes the rest from the list."""
    given = own.model_dump(exclude_unset=True, exclude={"name"} if own.name == own.id else None)
    sources = {"organisations": ()} if own.pages else {}
    aliases = (shipped.id, shipped.name, *shipped.aliases, *own.aliases)
    return shipped.model_copy(update={"is_on_request": False, **sources, **given, "aliases": aliases})


def described(publisher: NamedPublisher) -> Publisher:
    """With the defaults, for one that is known only by name."""
    return publisher if isinstance(publisher, Publisher) else Publisher(**publisher.model_dump())


def choose_publishers(names: PublisherNames, choices: Iterable[str], followed: Collection[str] = ()) -> list[Publisher]:
    """Each choice is a group or a name. With none: all but those on request, unless they are `followed`."""
    publishers = list(map(described, names.publishers))
    chosen: dict[str, Publisher] = {}
    for choice in choices:
        if named := names.find(choice):
            chosen[named.id] = described(named)
        elif members := [one for one in publishers if one.kind in _GROUPS.get(plain(choice), ())]:
            chosen |= {member.id: member for member in members}
        else:
            hint = names.did_you_mean(choice) or f"Choose {_GROUP_NAMES}, or see `ftc publishers GROUP`."
            raise FtcError(f"There is no publisher {choice!r}. {hint}")
    return list(chosen.values()) or [one for one in publishers if not one.is_on_request or one.id in followed]


@cache
def _departments() -> dict[str, Publisher]:
    return _read(_DEPARTMENTS)


@cache
def _public_bodies() -> list[Publisher]:
    with _PUBLIC_BODIES.open(encoding="utf-8", newline="") as file:
        return [
            Publisher.model_validate(
                {key: row[key] for key in ("id", "name", "kind", "org_id", "closed") if row[key]}
                | {key: row[key].split() for key in ("aliases", "organisations", "pages", "neighbours")}
                | {"is_on_request": True}
            )
            for row in csv.DictReader(file)
        ]


def _read(path: Path) -> dict[str, Publisher]:
    try:
        entries = tomllib.loads(decode(path.read_bytes()))
        return {key: Publisher.model_validate(_defaults(key) | entry) for key, entry in entries.items()}
    except ValidationError as error:
        causes = "; ".join(f"{problem['loc'][0]}: {problem['msg']}" for problem in error.errors())
        raise FtcError(f"A publisher in {path} is wrong. {causes}.") from None
    except (OSError, tomllib.TOMLDecodeError, TypeError) as error:
        raise FtcError(f"{path} cannot be read as a TOML table for each publisher ({error}).") from None


def _defaults(key: str) -> dict[str, Any]:
    return {"id": key, "name": key} | ({"org_id": spelt(key)} if key.upper().startswith("GB-") else {})
