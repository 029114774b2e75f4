"""The one record that every reader gives."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ftc_assets.schema.funding import CONTENT, LONG_TEXTS
from ftc_assets.schema.table import TEXT, TEXTS
from ftc_assets.settings import Settings
from ftc_assets.sources.foerderdatenbank.categories import CATEGORIES
from ftc_assets.sources.foerderdatenbank.errors import UnreadableProgrammeError
from ftc_assets.sources.foerderdatenbank.markup import one_line
from ftc_assets.sources.foerderdatenbank.site import PUBLISHER, id_hash_of, id_url_of, page_url

Record = dict[str, Any]

_ONE_LINE = [column.name for column in CONTENT if column.type == TEXT and column.name not in LONG_TEXTS]
_LISTS = [column.name for column in CONTENT if column.type == TEXTS]
_UNORDERED = [name for name in _LISTS if name != "further_links"]


@dataclass
class Harvest:
    """The programmes that a reader found, those that it could not read, and what else was odd."""

    records: list[Record] = field(default_factory=list)
    problems: list[str | None] = field(default_factory=list)
    oddities: Counter[str] = field(default_factory=Counter)
    properties: Counter[str] = field(default_factory=Counter)
    """For each of the export's properties that make up a long text, the programmes that have it."""

    def add(self, url: str, content: Mapping[str, Any]) -> None:
        record = self._cleaned(content)
        if not record["title"]:
            raise UnreadableProgrammeError("has no title")
        if not any(record[name] for name in LONG_TEXTS):
            raise UnreadableProgrammeError("has no text")
        self.records.append({**_identity(url), **record, "checksum": checksum(record)})
        self.problems.append(None)

    def set_aside(self, url: str, problem: object) -> None:
        self.records.append(_identity(url))
        self.problems.append(f"{url} {problem}")

    def _cleaned(self, content: Mapping[str, Any]) -> Record:
        record = {column.name: content.get(column.name) for column in CONTENT}
        for name in _ONE_LINE:
            record[name] = one_line(record[name])
        for name in _LISTS:
            record[name] = list(dict.fromkeys(filter(None, map(one_line, record[name] or [])))) or None
        for category in CATEGORIES:
            record[category.column] = labels = category.labelled(record[category.column] or []) or None
            unknown = (label for label in labels or [] if not category.label(label))
            self.oddities.update(f"unknown {category.heading} '{label}' was kept as it is" for label in unknown)
        return record


def checksum(content: Mapping[str, Any]) -> str:
    """The content's SHA-256, by CorrelAid's recipe. The order of categories does not count."""
    ordered = {name: sorted(value) if value and name in _UNORDERED else value for name, value in content.items()}
    return hashlib.sha256(json.dumps(ordered, sort_keys=True, separators=(",", ":"), default=str).encode()).hexdigest()


def credit(title: str, url: str, settings: Settings) -> str:
    """The sentence that the licence asks for. `funding_programme` adds the time of retrieval."""
    licence = f"{settings.funding_licence} ({settings.funding_licence_url})"
    return f"{title} von {PUBLISHER}, lizenziert unter {licence}, abgerufen unter {url}"


def _identity(url: str) -> Record:
    return {"id_hash": id_hash_of(url), "id_url": id_url_of(url), "url": page_url(url)}
