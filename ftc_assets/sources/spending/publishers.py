"""Who publishes spending, and where. The departments ship as data, and a user's file adds to them."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints, ValidationError

from ftc_assets.errors import FtcError
from ftc_assets.fetching.sample import SAMPLE_FOLDER
from ftc_assets.reading.files import decode
from ftc_assets.settings import Settings
from ftc_assets.sources.spending.titles import STANDARD_THRESHOLD

Kind = Literal["ministerial", "non-ministerial", "other"]

_DEPARTMENTS = Path(__file__).with_name("publishers.toml")
_SAMPLE_DEPARTMENTS = SAMPLE_FOLDER / "spending" / "publishers.toml"


class Publisher(BaseModel, frozen=True, extra="forbid"):
    id: str
    name: str
    org_id: str | None = None
    kind: Kind = "other"
    aliases: tuple[str, ...] = ()
    organisations: tuple[str, ...] = ()
    """GOV.UK's slugs for it, under which its publications are searched for."""
    pages: tuple[Annotated[str, StringConstraints(pattern=r"^https?://")], ...] = ()
    successors: tuple[str, ...] = ()
    threshold: int = STANDARD_THRESHOLD

    def answers_to(self, name: str) -> bool:
        return plain(name) in map(plain, (self.id, self.name, *self.aliases, *self.organisations))


def plain(name: str) -> str:
    """The name, whatever its letter case and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold().replace("&", "and"))


def known_publishers(settings: Settings) -> list[Publisher]:
    if settings.sample:
        return list(_read(_SAMPLE_DEPARTMENTS).values())
    own = _read(settings.spending_publishers) if settings.spending_publishers else {}
    return list((_read(_DEPARTMENTS) | own).values())


def find_publisher(publishers: Iterable[Publisher], name: str) -> Publisher | None:
    return next((publisher for publisher in publishers if publisher.answers_to(name)), None)


def choose_publishers(publishers: list[Publisher], choices: Iterable[str]) -> list[Publisher]:
    """Each choice is a kind or a name. No choice means all."""
    chosen: dict[str, Publisher] = {}
    for choice in choices:
        of_kind = [publisher for publisher in publishers if plain(publisher.kind) == plain(choice)]
        named = find_publisher(publishers, choice)
        if not of_kind and not named:
            ids = ", ".join(publisher.id for publisher in publishers)
            raise FtcError(f"There is no publisher {choice!r}. Choose ministerial, non-ministerial, or from: {ids}.")
        chosen |= {publisher.id: publisher for publisher in ([named] if named else of_kind)}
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
