"""Labelled queries, and queries made from the register to teach what the labelled ones seldom show."""

import csv
import random
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from ftc_assets.matching.matcher.candidates import Query

_HELD_OUT_ONE_IN = 4
_LIMITED = re.compile(r" (LIMITED|LTD\.?)$", re.IGNORECASE)
_COUNCIL_STYLES = {
    "METROPOLITAN BOROUGH": ("{} Council", "{} Borough Council", "Metropolitan Borough of {}"),
    "BOROUGH": ("{} Council", "{} BC", "Borough of {}", "{} District Council", "{} Metropolitan Borough Council"),
    "DISTRICT": ("{} Council", "{} DC", "{} Borough Council"),
    "CITY": ("{} Council", "{} CC", "City of {}", "City of {} Council"),
    "COUNTY": ("{} Council", "{} CC"),
}
_COUNCIL = re.compile(rf"(?P<place>.+?) (?P<rank>{'|'.join(_COUNCIL_STYLES)}) Council", re.IGNORECASE)
_LEDGER_WIDTHS = (25, 30, 35, 40)


@dataclass(frozen=True)
class Example:
    query: Query
    right_ids: frozenset[str]
    """Empty when the body is not in the register."""
    is_held_out: bool = False
    is_made_up: bool = False


def is_held_out(query_id: str) -> bool:
    return zlib.crc32(query_id.encode()) % _HELD_OUT_ONE_IN == 0


def read_labelled(path: Path) -> list[Example]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    return [
        Example(
            Query(row["name"], row.get("postcode")),
            frozenset(filter(None, row["gold_ids"].split(";"))),
            is_held_out=is_held_out(row["query_id"]),
        )
        for row in rows
    ]


def made_up(records: pa.Table, count: int) -> Iterator[Example]:
    """Names as ledgers hold them: companies' respelt, without their legal form or cut off, and councils' restyled."""
    chance = random.Random(0)
    named = zip(records["name"].to_pylist(), records["id"].to_pylist(), records["body_id"].to_pylist(), strict=True)
    bodies = [(name, body_id or own_id) for name, own_id, body_id in named]
    companies = [(name, body_id) for name, body_id in bodies if _LIMITED.search(name)]
    for name, body_id in chance.sample(companies, min(count, len(companies))):
        typed = _LIMITED.sub(chance.choice([" LTD", " LIMITED", " LTD", " LIMITED", ""]), name)
        if chance.random() < 0.5:
            typed = typed[: chance.choice(_LEDGER_WIDTHS)]
        yield Example(Query(typed), frozenset([body_id]), is_made_up=True)
    for name, body_id in bodies:
        if council := _COUNCIL.fullmatch(name):
            plain, *others = _COUNCIL_STYLES[council["rank"].upper()]
            for style in (plain, chance.choice(others)):
                yield Example(Query(style.format(council["place"])), frozenset([body_id]), is_made_up=True)
