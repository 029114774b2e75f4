"""What a search can be narrowed by, as conditions on the index."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from ftc_assets import catalogue
from ftc_assets.errors import FtcError
from ftc_assets.linkage.search_tables import REGION_BITS, area_number, as_number
from ftc_assets.queries.outlines import outlines
from ftc_assets.queries.registers import slug_of
from ftc_assets.schema.places import DISTRICT_PREFIXES, REGIONS
from ftc_assets.schema.postcodes import AREA_KINDS
from ftc_assets.search import causes
from ftc_assets.storage.database import literal, literal_list

_POSTCODE_START = re.compile(r"([A-Z]{1,2})(?:(\d[A-Z\d]?)(?: ?(\d[A-Z]{2})| (\d))?)?", re.ASCII)
_ANY_COMPANY = "registered-company"
_COLUMN_BY_PREFIX = {"E10": "county", **dict.fromkeys(DISTRICT_PREFIXES, "district")}


class Conditions(NamedTuple):
    """What the filters ask of one tier of the index."""

    of_words: list[str]
    """On the columns that words repeat from their entries."""
    of_entries: list[str]


@dataclass(frozen=True)
class Filters:
    """A body must meet each that is given, by any of its values and through any of its records."""

    types: Sequence[str] = ()
    """As titles or slugs: `Registered Charity` or `registered-charity`."""
    registers: Sequence[str] = ()
    areas: Sequence[str] = ()
    """GSS codes, or the names of countries and regions."""
    postcode: str | None = None
    """A whole postcode, or its area, district or sector: `LS`, `LS1` or `LS1 4`."""
    active: bool | None = None
    causes: Sequence[str] = ()
    """Codes or labels of `classification`."""
    operates_in: Sequence[str] = ()
    """Names or GSS codes of `area_of_operation`."""

    def __bool__(self) -> bool:
        given = (self.types, self.registers, self.areas, self.postcode, self.causes, self.operates_in)
        return any(given) or self.active is not None

    def conditions(self, database: DuckDBPyConnection) -> dict[str, Conditions]:
        """For each tier in which something may meet them. Refuses a value that nothing could meet."""
        either = ["true" if self.active is None else f"active = {self.active}"]
        codes = list(map(_area_code, self.areas))
        if codes and set(codes) <= REGIONS.keys():
            either, codes = [*either, _in_regions(codes)], []
        slugs, registers = list(map(slug_of, self.types)), self.register_names
        wanted = {"type_slugs": slugs, "registers": registers, "areas": codes}
        body = Conditions(either, [_holds_any(column, values) for column, values in wanted.items() if values])
        company = Conditions([*either], [_lies_in(codes)] if codes else [])
        has_companies = not (self.causes or self.operates_in) and (not registers or "companies" in registers)
        numbers = _type_numbers(database, self.types) if slugs else []
        if slugs and _ANY_COMPANY not in slugs:
            company.of_words.append(f"type_number IN {numbers}")
            has_companies &= bool(numbers)
        if self.postcode:
            area, rest = _postcode_start(self.postcode)
            body.of_entries.append(f"contains(postcodes, '|{area}{rest}')")
            body.of_entries.extend([] if rest else [rf"regexp_matches(postcodes, '\|{area}\d')"])
            first, last = (as_number(literal(f"{area}{rest or digit}".ljust(8, end))) for digit, end in ("0 ", "9~"))
            company.of_words.append(f"postcode_number BETWEEN {first} AND {last}")
        if self.causes:
            body.of_entries.append(causes.has_cause(database, self.causes))
        if self.operates_in:
            body.of_entries.append(causes.operates_in(database, self.operates_in))
        return {"body": body, "company": company} if has_companies else {"body": body}

    @property
    def register_names(self) -> list[str]:
        if not self.registers:
            return []
        known_as = {key: one.name for one in outlines().values() for key in (one.name, one.identifier)}
        return [known_as.get(typed.lower()) or catalogue.find_source(typed).name for typed in self.registers]


NO_FILTERS = Filters()


def _area_code(typed: str) -> str:
    by_name = {slug_of(name): code for code, name in REGIONS.items()}
    if re.fullmatch(
        r"[A-Z]\d{8}", code := by_name.get(slug_of(typed.replace("&", " and ")), typed.strip().upper()), re.ASCII
    ):
        return code
    known = ", ".join(REGIONS.values())
    raise FtcError(f"'{typed}' is not a country, an English region or a GSS code such as E08000035. Names: {known}.")


def _type_numbers(database: DuckDBPyConnection, types: Sequence[str]) -> list[int]:
    """Of those of the types that are companies'."""
    rows = database.execute("FROM company_type UNION ALL BY NAME FROM body_type").fetchall()
    known = {_ANY_COMPANY, *(slug_of(kind) for kind, _ in rows)}
    causes.require_known(types, known, "has the type", "its register is not loaded")
    return [number for kind, number in rows if number and slug_of(kind) in map(slug_of, types)]


def _holds_any(column: str, codes: Iterable[str]) -> str:
    return "(" + " OR ".join(f"contains({column}, {literal(f'|{code}|')})" for code in codes) + ")"


def _in_regions(codes: list[str]) -> str:
    return f"regions & {sum(REGION_BITS[code] for code in set(codes))} <> 0"


def _lies_in(codes: list[str]) -> str:
    """A company's entry has only its larger areas. The smaller, such as wards, take a pass over the postcodes."""
    conditions, small = [], []
    for code in codes:
        if code in REGIONS:
            conditions.append(_in_regions([code]))
        elif column := _COLUMN_BY_PREFIX.get(code[:3]):
            conditions.append(f"{column} = {area_number(literal(code))}")
        else:
            small.append(code)
    if small:
        inside = " OR ".join(f"{kind} IN ({literal_list(small)})" for kind in AREA_KINDS)
        conditions.append(f"postcode IN (SELECT postcode FROM postcode WHERE {inside})")
    return f"({' OR '.join(conditions)})"


def _postcode_start(typed: str) -> tuple[str, str]:
    """The opening letters of the postcodes that are meant, and what follows those in all of them."""
    if not (found := _POSTCODE_START.fullmatch(" ".join(re.findall(r"[^\s.,-]+", typed.upper())))):
        raise FtcError(f"'{typed}' is not a postcode, nor the first part of one such as LS1.")
    area, district, unit, sector = found.groups("")
    return area, district and f"{district} {unit}{sector}"
