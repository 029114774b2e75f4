"""Links and labels for pages."""

import re
from datetime import date
from urllib.parse import quote, urlencode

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
    match stored:
        case None | []:
            return "(none)"
        case bool():
            return "Yes" if stored else "No"
        case int():
            return money(stored)
        case date():
            return day(stored)
        case list():
            return "; ".join(map(str, stored))
    return str(stored)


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
