"""Labelled queries, and queries made from the register to teach what the labelled ones seldom show."""

import csv
import random
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets.matching.matcher.candidates import Query
from ftc_assets.matching.matcher.names import normalise

_LESSER_WEIGHT = 0.25
_REGULATORS_NAMES = "charity_"
"""How the `origin` of a working or previous name begins."""
_LIMITED = re.compile(r" (LIMITED|LTD\.?)$", re.IGNORECASE)
_COUNCIL_STYLES = {
    "(.+) Metropolitan Borough Council": ("{} Council", "{} Borough Council", "Metropolitan Borough of {}"),
    "(.+) Borough Council": (
        *("{} Council", "{} BC", "Borough of {}", "{} District Council", "{} Metropolitan Borough Council"),
    ),
    "(.+) District Council": ("{} Council", "{} DC", "{} Borough Council"),
    "(.+) City Council": ("{} Council", "{} CC", "City of {}", "City of {} Council"),
    "(.+) County Council": ("{} Council", "{} CC"),
    "London Borough of (.+)": ("{} Council", "{} Borough Council", "Borough of {}", "{} LBC"),
    "Royal Borough of (.+)": ("Royal Borough of {} Council", "{} Council", "{} Borough Council"),
    "Borough of (.+)": ("{} Borough Council", "{} Council", "Borough of {} Council"),
    "City of (.+) Council": ("{} Council", "{} City Council"),
    "(.+) Council": ("{} Borough Council", "{} County Council", "Borough of {}", "{} District Council"),
}
"""The first pattern that fits a council's name is taken. Its first style is always used, and one other by chance."""
_COUNCIL_IDS = ("GB-LAE-", "GB-LAS-", "GB-LANI-", "GB-PLA-")
_NHS_TRUST = re.compile(r" NHS (FOUNDATION )?TRUST$", re.IGNORECASE)
_DEPARTMENTS = (
    *("Highways", "Finance Department", "Estates", "Legal Services", "Payroll", "Social Services", "Libraries"),
    *("Education", "Public Health", "Planning", "Pharmacy", "Catering", "Transport Unit", "Training", "Cashiers"),
    *("Adult Social Care", "Children's Services", "Environmental Health", "Business Rates", "Housing", "Museums"),
    *("Commissioning", "Provider Services", "Trading Standards", "Property Services", "Waste Management"),
)
_LEDGER_WIDTHS = (25, 30, 35, 40)


@dataclass(frozen=True)
class Example:
    query: Query
    right_ids: frozenset[str]
    """Empty when the body is not in the register."""
    weight: float = 1.0
    """Under 1 for a name that is not what a clerk types."""

    @property
    def is_typed(self) -> bool:
        """Only such names are scored."""
        return self.weight >= 1

    @property
    def lot(self) -> int:
        """A number that the names of one body share, so that they fall into one fold."""
        return zlib.crc32(min(self.right_ids, default=normalise(self.query.name)[0]).encode())


def read_labelled(path: Path) -> list[Example]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    return [
        Example(
            Query(row["name"], row.get("postcode")),
            frozenset(filter(None, row["gold_ids"].split(";"))),
            _LESSER_WEIGHT if row.get("origin", "").startswith(_REGULATORS_NAMES) else 1.0,
        )
        for row in rows
    ]


def balanced(files: Sequence[Sequence[Example]]) -> list[Example]:
    """The examples of all the files, weighted so that each file's typed names count the same in all."""
    counts = [max(1, sum(example.is_typed for example in examples)) for examples in files]
    return [
        replace(example, weight=max(counts) / count) if example.is_typed else example
        for examples, count in zip(files, counts, strict=True)
        for example in examples
    ]


def only_closed_marked(records: pa.Table) -> pa.Table:
    """The records with none marked as open, since that mark would tell the model where a record came from."""
    return records.drop_columns("active").append_column("active", pc.if_else(records["active"], None, False))


def made_up(records: pa.Table, count: int) -> Iterator[Example]:
    """Names as ledgers hold them: companies' respelt, without their legal form or cut off, councils' restyled,
    and public bodies' with a department added.
    """
    chance = random.Random(0)
    named = zip(records["name"].to_pylist(), records["id"].to_pylist(), records["body_id"].to_pylist(), strict=True)
    bodies = [(name, body_id or own_id) for name, own_id, body_id in named]
    companies = [(name, body_id) for name, body_id in bodies if _LIMITED.search(name)]
    for name, body_id in chance.sample(companies, min(count, len(companies))):
        typed = _LIMITED.sub(chance.choice([" LTD", " LIMITED", " LTD", " LIMITED", ""]), name)
        if chance.random() < 0.5:
            typed = typed[: chance.choice(_LEDGER_WIDTHS)]
        yield Example(Query(typed), frozenset([body_id]), _LESSER_WEIGHT)
    for name, body_id in bodies:
        styles = _restyled(name) if body_id.startswith(_COUNCIL_IDS) else []
        variants = [styles[0], chance.choice(styles[1:])] if styles else []
        if styles or _NHS_TRUST.search(name):
            variants.append(f"{name}{chance.choice([' ', ' ', ' - '])}{chance.choice(_DEPARTMENTS)}")
        yield from (Example(Query(typed), frozenset([body_id]), _LESSER_WEIGHT) for typed in variants)


def _restyled(council: str) -> list[str]:
    for pattern, styles in _COUNCIL_STYLES.items():
        if found := re.fullmatch(pattern, council, re.IGNORECASE):
            return [style.format(found[1]) for style in styles]
    return []
