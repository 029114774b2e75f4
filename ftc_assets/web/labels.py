"""Links and labels for pages."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from urllib.parse import quote, urlencode

from ftc_assets.exports.plain_values import as_text
from ftc_assets.queries.formats import day, money

_FIELDS = {
    "addressLocality": "Town",
    "addressRegion": "County or region",
    "addressCountry": "Country",
    "postalCode": "Postcode",
    "url": "Website",
    "latestIncome": "Income",
    "latestIncomeDate": "Year end",
    "location": "Areas",
    "orgIDs": "Ids",
    "alternateName": "Other names",
    "organisationType": "Types",
    "organisationTypePrimary": "Main type",
}


def field(column: str) -> str:
    """A column of `organisation`, as a reader would call it."""
    return _FIELDS.get(column) or words(column).capitalize()


def value(stored: object) -> str:
    """A value of such a column. Its only number is an income."""
    return money(stored) if type(stored) is int else cell(stored) or "(none)"


def cell(stored: object) -> str:
    """A value of any column, for reading. A number of four digits may be a year, and so gets no comma."""
    match stored:
        case bool():
            return "Yes" if stored else "No"
        case int() | Decimal() if not -10_000 < stored < 10_000:
            return f"{stored:,}"
        case date():
            return day(stored)
        case list():
            return "; ".join(map(cell, stored))
    return as_text(stored)


def filled_columns(rows: Sequence[Mapping[str, object]]) -> list[str]:
    return [column for column in rows[0] if any(row[column] is not None for row in rows)]


def is_org_id(stored: object) -> bool:
    return isinstance(stored, str) and bool(re.fullmatch(r"GB-[A-Z]+-\S+", stored))


def with_days(sentence: str) -> str:
    """One of our sentences, with its ISO dates spelt as the pages spell them."""

    def spelt(found: re.Match[str]) -> str:
        with suppress(ValueError):
            return day(date.fromisoformat(found[0]))
        return found[0]

    return re.sub(r"(?<= )\d{4}-\d\d-\d\d(?=[ .,;]|$)", spelt, sentence)


def narrowest(types: Sequence[str]) -> list[str]:
    """The types, less any that another says more exactly, as `Registered Charity (Scotland)` does."""
    return [kind for kind in types if not any(other.startswith((f"{kind} (", f"{kind} - ")) for other in types)]


def words(column: str) -> str:
    """`latestIncome` or `latest_income` as `latest income`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", column).lower()


def web_address(url: str | None) -> str | None:
    """The URL if it is safe to link to. Any other scheme, such as `javascript:`, could run a publisher's code."""
    return url if url and re.match(r"(?i)https?://", url) else None


def domain_of(url: str | None) -> str | None:
    found = re.match(r"(?i)https?://(?:[^/@]*@)?(?:www\.)?([^/:?#]+)", url or "")
    return found[1].lower() if found else None


def one_line_about(*facts: str | None, active: bool | None = True) -> str:
    """What tells a body from its namesakes."""
    return " · ".join(filter(None, [*facts, "Closed" if active is False else None]))


def address(path: str, *segments: str, **parameters: object) -> str:
    """A link within the site. A parameter with no value is left out."""
    query = urlencode({name: value for name, value in parameters.items() if value not in (None, "")}, doseq=True)
    return "/".join([path, *(quote(segment, safe="") for segment in segments)]) + (f"?{query}" if query else "")
