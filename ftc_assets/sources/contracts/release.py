"""The fields of an OCDS release that are read. All others, contact points and descriptions among them, are skipped."""

import re
from collections import Counter
from typing import Any

from msgspec import UNSET, Raw, Struct, UnsetType, inspect

# A field that is absent stays unset, since in an update that means "as before", where null means "deleted".
Text = str | UnsetType | None
Copied = Raw | UnsetType

_JOINED_BY_ID = ("awards", "contracts", "parties", "documents")
# The parts of an address can be run together, as in `SURREYKT22 7TWGB`.
_POSTCODE = re.compile(r"[A-Z][A-Z]?\d[A-Z\d]? ?\d[ABD-HJLNP-UW-Z]{2}|\b[a-z][a-z]?\d[a-z\d]? \d[a-z]{2}\b")
_NOTICE_URL = re.compile(r"https://www\.(contractsfinder|find-tender)\.service\.gov\.uk/[Nn]otice/[\w-]+")


class _Fields(Struct, rename="camel", gc=False):
    """An object of the standard, whose keys are in camel case."""


class _PartyAddress(_Fields):
    postal_code: Text = UNSET
    street_address: Text = UNSET

    def __post_init__(self) -> None:
        """Drop the street address, but keep a postcode from it: Contracts Finder gives a supplier's only there."""
        street, self.street_address = self.street_address, UNSET
        if street and not self.postal_code and (found := _POSTCODE.search(street)):
            self.postal_code = found[0]


class _Identifier(_Fields):
    scheme: Copied = UNSET
    id: Copied = UNSET


class _Party(_Fields):
    id: Copied = UNSET
    name: Copied = UNSET
    identifier: _Identifier | UnsetType | None = UNSET
    additional_identifiers: list[_Identifier] | UnsetType | None = UNSET
    address: _PartyAddress | UnsetType | None = UNSET


class _Notice(_Fields):
    id: Copied = UNSET
    notice_type: Copied = UNSET
    url: Text = UNSET

    def __post_init__(self) -> None:
        """Drop any link but a notice's. One to a buyer's own files can hold a person's name."""
        if self.url and not _NOTICE_URL.fullmatch(self.url):
            self.url = UNSET


class _Value(_Fields):
    amount: Copied = UNSET
    currency: Copied = UNSET


class _Term(_Fields):
    start_date: Copied = UNSET
    end_date: Copied = UNSET


class _Techniques(_Fields):
    has_framework_agreement: Copied = UNSET


class _Stage(_Fields):
    title: Copied = UNSET
    documents: list[_Notice] | UnsetType | None = UNSET


class _Tender(_Stage):
    techniques: _Techniques | UnsetType | None = UNSET


class _Award(_Stage):
    id: Copied = UNSET
    status: Copied = UNSET
    date: Copied = UNSET
    value: _Value | UnsetType | None = UNSET
    suppliers: list[_Party] | UnsetType | None = UNSET
    related_lots: Copied = UNSET
    contract_period: _Term | UnsetType | None = UNSET


class _Contract(_Stage, rename={"award_id": "awardID", "date_signed": "dateSigned"}):
    id: Copied = UNSET
    award_id: Copied = UNSET
    date_signed: Copied = UNSET
    value: _Value | UnsetType | None = UNSET
    period: _Term | UnsetType | None = UNSET


class Release(_Fields):
    """One notice, or if it is tagged `compiled`, all of a process's notices merged."""

    ocid: Text = UNSET
    id: str | int | UnsetType | None = UNSET
    date: Text = UNSET
    tag: list[str] | UnsetType | None = UNSET
    buyer: _Party | UnsetType | None = UNSET
    parties: list[_Party] | UnsetType | None = UNSET
    tender: _Tender | UnsetType | None = UNSET
    awards: list[_Award] | UnsetType | None = UNSET
    contracts: list[_Contract] | UnsetType | None = UNSET


class ReleaseOrPackage(Release):
    releases: list[Raw] | UnsetType = UNSET
    records: list[Raw] | UnsetType = UNSET


def structure(kind: inspect.Type | None = None) -> Any:
    """The same fields for DuckDB's `from_json`, with every value as text."""
    kind = kind or inspect.type_info(Release)
    if isinstance(kind, inspect.UnionType):
        return structure(kind.types[0])
    if isinstance(kind, inspect.StructType):
        return {field.encode_name: structure(field.type) for field in kind.fields}
    return [structure(kind.item_type)] if isinstance(kind, inspect.ListType) else "VARCHAR"


def merged(earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
    """Two releases as one. Later fields win, nulls included. Lists are joined by id, but suppliers are taken whole."""
    result = dict(earlier)
    for name, value in later.items():
        before = earlier.get(name)
        if isinstance(value, dict) and isinstance(before, dict):
            value = merged(before, value)
        elif name in _JOINED_BY_ID and isinstance(value, list) and isinstance(before, list):
            items = _by_id(before)
            items |= {key: merged(items.get(key, {}), item) for key, item in _by_id(value).items()}
            value = list(items.values())
        result[name] = value
    return result


def _by_id(items: list[dict[str, Any]]) -> dict[tuple[str, int], dict[str, Any]]:
    """The items by id and turn, since two parties of one notice can share an id."""
    seen = Counter[str]()
    keyed = {}
    for item in items:
        seen[key := str(item.get("id"))] += 1
        keyed[key, seen[key]] = item
    return keyed
