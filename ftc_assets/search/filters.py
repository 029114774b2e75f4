"""What a search can be narrowed by, as conditions on the index."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from duckdb import DuckDBPyConnection

from ftc_assets import catalogue
from ftc_assets.errors import FtcError
from ftc_assets.linkage.search_tables import REGION_BITS, as_number
from ftc_assets.queries.outlines import outlines
from ftc_assets.queries.registers import slug_of
from ftc_assets.schema.places import DISTRICT_PREFIXES, REGIONS
from ftc_assets.schema.postcodes import AREA_KINDS
from ftc_assets.search import causes
from ftc_assets.storage.database import literal, literal_list

_DISTRICT = r"[A-Z]{1,2}\d[A-Z\d]?"
_ANY_COMPANY = "registered-company"
_STORED_WITH_COMPANIES = (*REGIONS, *DISTRICT_PREFIXES, "E10")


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

    def of_bodies(self, database: DuckDBPyConnection) -> list[str]:
        """Conditions on `body_entry`, beyond `of_words`. Refuses a value that nothing could meet."""
        wanted = {"type_slugs": self._slugs(database), "registers": self.register_names, "areas": self._smaller_areas}
        conditions = [_holds_any(column, values) for column, values in wanted.items() if values]
        if self.postcode:
            conditions.append(f"regexp_matches(postcodes, '\\|{_postcode_pattern(self.postcode)}')")
        if self.causes:
            conditions.append(causes.has_cause(database, self.causes))
        if self.operates_in:
            conditions.append(causes.operates_in(database, self.operates_in))
        return conditions

    def of_companies(self, database: DuckDBPyConnection) -> list[str] | None:
        """The same for `company_entry`; None if no company can meet them."""
        if self.causes or self.operates_in or (self.registers and "companies" not in self.register_names):
            return None
        conditions = []
        if (slugs := list(map(slug_of, self.types))) and _ANY_COMPANY not in slugs:
            types = [kind for (kind,) in database.execute("FROM company_type").fetchall() if slug_of(kind) in slugs]
            if not types:
                return None
            conditions.append(f"type IN ({literal_list(types)})")
        if codes := self._smaller_areas:
            conditions.append(_lies_in(codes))
        if self.postcode:
            pattern = _postcode_pattern(self.postcode)
            first, last = (pattern.replace(r"\d", digit).ljust(8, filler) for digit, filler in ("0 ", "9~"))
            conditions.append(f"postcode_number BETWEEN {as_number(literal(first))} AND {as_number(literal(last))}")
        return conditions

    @property
    def of_words(self) -> str:
        """A condition on what words share with their entries: whether those are live, and their regions."""
        bits = sum(REGION_BITS.get(code, 0) for code in set(self._codes))
        is_inside = f"regions & {bits} <> 0" if bits and not self._smaller_areas else "true"
        return is_inside if self.active is None else f"{is_inside} AND active = {self.active}"

    @property
    def register_names(self) -> list[str]:
        if not self.registers:
            return []
        known_as = {key: one.name for one in outlines().values() for key in (one.name, one.identifier)}
        return [known_as.get(typed.lower()) or catalogue.find_source(typed).name for typed in self.registers]

    @property
    def _smaller_areas(self) -> list[str]:
        """All the areas' codes, if any is smaller than a region."""
        return [] if set(self._codes) <= REGION_BITS.keys() else self._codes

    @property
    def _codes(self) -> list[str]:
        by_name = {slug_of(name): code for code, name in REGIONS.items()}
        codes = [by_name.get(slug_of(typed), typed.strip().upper()) for typed in self.areas]
        for typed, code in zip(self.areas, codes, strict=True):
            if not re.fullmatch(r"[A-Z]\d{8}", code, re.ASCII):
                raise FtcError(f"'{typed}' is not a country, an English region or a GSS code such as E08000035.")
        return codes

    def _slugs(self, database: DuckDBPyConnection) -> list[str]:
        if not self.types:
            return []
        known = {slug_of(kind) for (kind,) in database.execute("FROM body_type UNION FROM company_type").fetchall()}
        known.add(_ANY_COMPANY)
        for typed in self.types:
            if slug_of(typed) not in known:
                close = get_close_matches(slug_of(typed)[:100], known, n=1)
                hint = f"Did you mean {close[0]}?" if close else "It is misspelt, or its register is not loaded."
                raise FtcError(f"No body here has the type '{typed[:100]}'. {hint}")
        return list(map(slug_of, self.types))


NO_FILTERS = Filters()


def _holds_any(column: str, codes: Iterable[str]) -> str:
    return "(" + " OR ".join(f"contains({column}, {literal(f'|{code}|')})" for code in codes) + ")"


def _lies_in(codes: list[str]) -> str:
    """A company's entry has only its larger areas. The smaller, such as wards, take a pass over the postcodes."""
    condition = _holds_any("areas", codes)
    if small := [code for code in codes if not code.startswith(_STORED_WITH_COMPANIES)]:
        inside = " OR ".join(f"{kind} IN ({literal_list(small)})" for kind in AREA_KINDS)
        return f"({condition} OR postcode IN (SELECT postcode FROM postcode WHERE {inside}))"
    return condition


def _postcode_pattern(typed: str) -> str:
    """For how the postcodes that are meant begin."""
    text = " ".join(typed.upper().split())
    if whole := re.fullmatch(rf"({_DISTRICT}) ?(\d[A-Z]{{2}})", text, re.ASCII):
        return f"{whole[1]} {whole[2]}"
    for form, following in ((rf"{_DISTRICT} \d", ""), (_DISTRICT, " "), ("[A-Z]{1,2}", r"\d")):
        if re.fullmatch(form, text, re.ASCII):
            return text + following
    raise FtcError(f"'{typed}' is not a postcode, nor the first part of one such as LS1.")
