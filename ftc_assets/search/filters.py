"""What a search can be narrowed by, as conditions on the index."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from ftc_assets.errors import FtcError
from ftc_assets.queries.registers import slug_of
from ftc_assets.storage.database import literal, literal_list

_DISTRICT = r"[A-Z]{1,2}\d[A-Z\d]?"


@dataclass(frozen=True)
class Filters:
    """A body must meet each that is given, by any of its values and through any of its records."""

    types: Sequence[str] = ()
    """As titles or slugs: `Registered Charity` or `registered-charity`."""
    registers: Sequence[str] = ()
    areas: Sequence[str] = ()
    """GSS codes."""
    postcode: str | None = None
    """A whole postcode, or its area, district or sector: `LS`, `LS1` or `LS1 4`."""
    active: bool | None = None

    def of_bodies(self) -> list[str]:
        """Conditions on `body_entry`, for all but `active`."""
        wanted = {"type_slugs": self.types, "registers": self.registers, "areas": self.areas}
        conditions = [_holds_any(column, values) for column, values in wanted.items() if values]
        if self.postcode:
            conditions.append(f"regexp_matches(postcodes, '\\|{_postcode_pattern(self.postcode)}')")
        return conditions

    def of_companies(self, database: DuckDBPyConnection) -> list[str] | None:
        """The same for `company_entry`; None if no company can meet them. Companies have no areas."""
        if self.areas or (self.registers and "companies" not in map(slug_of, self.registers)):
            return None
        conditions = []
        if (slugs := list(map(slug_of, self.types))) and "registered-company" not in slugs:
            types = [kind for (kind,) in database.execute("FROM company_type").fetchall() if slug_of(kind) in slugs]
            if not types:
                return None
            conditions.append(f"type IN ({literal_list(types)})")
        if self.postcode:
            pattern = _postcode_pattern(self.postcode)
            start = pattern.removesuffix(r"\d")
            conditions.append(f"starts_with(postcode, '{start}') AND regexp_matches(postcode, '^{pattern}')")
        return conditions


def _holds_any(column: str, values: Iterable[str]) -> str:
    spell = {"type_slugs": slug_of, "registers": str.lower, "areas": str.upper}[column]
    codes = [re.sub(r"[^\w-]", "", spell(value)) for value in values]
    return "(" + " OR ".join(f"contains({column}, {literal(f'|{code}|')})" for code in codes) + ")"


def _postcode_pattern(typed: str) -> str:
    """For how the postcodes that are meant begin."""
    text = " ".join(typed.upper().split())
    if whole := re.fullmatch(rf"({_DISTRICT}) ?(\d[A-Z]{{2}})", text, re.ASCII):
        return f"{whole[1]} {whole[2]}"
    for form, following in ((rf"{_DISTRICT} \d", ""), (_DISTRICT, " "), ("[A-Z]{1,2}", r"\d")):
        if re.fullmatch(form, text, re.ASCII):
            return text + following
    raise FtcError(f"'{typed}' is not a postcode, nor the first part of one such as LS1.")
