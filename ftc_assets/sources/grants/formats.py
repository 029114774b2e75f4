"""A file in the 360Giving Data Standard, whether JSON, a workbook or CSV, as columns of text."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from operator import itemgetter
from typing import Any, NamedTuple

import pyarrow as pa
from pydantic_core import from_json

from ftc_assets.errors import UnreadableFileError
from ftc_assets.reading.files import InputFile, Kind
from ftc_assets.reading.sheets import read_sheets
from ftc_assets.reading.values import trimmed
from ftc_assets.reading.workbooks import cell_text, typed_sheets

MAX_UNPACKED_BYTES = 2 * 2**30
"""The limit for a workbook. The government's register for one year is over 500 MB as XML."""

_FIELDS = {
    "id": ("Identifier", "id"),
    "title": ("Title", "title"),
    "description": ("Description", "description"),
    "amount": ("Amount Awarded", "amountAwarded"),
    "currency": ("Currency", "currency"),
    "awarded": ("Award Date", "awardDate"),
    "modified": ("Last Modified", "dateModified"),
    "url": ("URL", "url"),
    "regrant_type": ("For Regrant Type", "regrantType"),
    "starts": ("Planned Dates:Start Date", "plannedDates/startDate"),
    "ends": ("Planned Dates:End Date", "plannedDates/endDate"),
    "programme": ("Grant Programme:Title", "grantProgramme/title"),
    "recipient_id": ("Recipient Org:Identifier", "recipientOrganization/id"),
    "recipient_name": ("Recipient Org:Name", "recipientOrganization/name"),
    "charity_number": ("Recipient Org:Charity Number", "recipientOrganization/charityNumber"),
    "company_number": ("Recipient Org:Company Number", "recipientOrganization/companyNumber"),
    "postcode": ("Recipient Org:Postal Code", "recipientOrganization/postalCode"),
    "individual_id": ("Recipient Ind:Identifier", "recipientIndividual/id"),
    "individual_name": ("Recipient Ind:Name", "recipientIndividual/name"),
    "funder_id": ("Funding Org:Identifier", "fundingOrganization/id"),
    "funder_name": ("Funding Org:Name", "fundingOrganization/name"),
    "department": ("Funding Org:Department", "fundingOrganization/department"),
    "managed_by": ("Managed by: Organisation Name", "Managed by/Organisation Name"),
    "award_type": ("Award type", "Award type"),
}
"""Each with its title in a sheet and its path in JSON, which a sheet may have too."""
_LISTS = ("beneficiarylocation", "classifications", "fundingtype", "related", "location", "actualdates")
"""Rows that differ only under these titles are one grant, with several places or classes."""
_TITLES_WITHIN_ROWS = 20
_NO_TEXT = {type(None), list, dict}

Cells = Sequence[Any]
Columns = dict[str, pa.Array]


@lru_cache(maxsize=2**12, typed=True)
def _plain(title: object) -> str:
    """The title in lower case, without spaces or a first index: `recipientorg:name`."""
    return re.sub(r"[:/](?:0[:/])?", ":", "".join(str(title).lower().split()))


_FIELD_OF = {_plain(title): name for name, titles in _FIELDS.items() for title in titles}


class NotGrantsError(UnreadableFileError):
    """The file is sound, but holds something else."""


class Block(NamedTuple):
    """The rows of one sheet, or of a JSON file."""

    columns: Columns
    """Every field. An empty cell is null."""
    content: Callable[[int], str]
    """All that a row says, read or not."""
    only_adds: bool = False
    """It is a child sheet, whose rows add to grants that are elsewhere."""


@dataclass(frozen=True)
class Package:
    """All that is read of a file."""

    blocks: list[Block]
    titles: list[str]
    """What it calls itself and its sheets."""
    licence_url: object = None


def read_package(file: InputFile) -> Package:
    file.require_data()
    if file.kind is Kind.JSON:
        return _of_json(file)
    if file.kind is Kind.ZIP:
        return _of_sheets(file, typed_sheets(file, MAX_UNPACKED_BYTES))
    sheets = read_sheets(file)
    if sheets and sheets[0].cut_short:
        raise file.unreadable("is cut short in its last row")
    return _of_sheets(file, {sheet.name: sheet.rows for sheet in sheets})


def _of_json(file: InputFile) -> Package:
    try:
        content = from_json(file.read_utf8())
    except ValueError as error:
        raise file.unreadable(f"is not valid JSON, or is cut short ({error})") from error
    package = content if isinstance(content, dict) else {"grants": content}
    grants = package.get("grants")
    if isinstance(page := package.get("results"), list):
        grants = [_first(result).get("data") for result in page]
    if not isinstance(grants, list) or not all(isinstance(grant, dict) for grant in grants):
        raise NotGrantsError(file.name, "has no list of `grants`")
    if grants and not any("id" in grant and "amountAwarded" in grant for grant in grants):
        raise NotGrantsError(file.name, "is not a file of grants: nothing in it has an `id` and an `amountAwarded`")
    objects, cells = {"": grants}, {}
    for name, (_, path) in _FIELDS.items():
        parent, _, key = path.rpartition("/")
        if parent not in objects:
            objects[parent] = [_first(grant[parent]) if parent in grant else {} for grant in grants]
        cells[name] = [one.get(key) for one in objects[parent]]
    block = Block(_columns(cells, len(grants)), lambda row: repr(sorted(grants[row].items())))
    return Package([block], [str(package.get("title"))], package.get("license"))


def _first(nested: Any) -> dict[str, Any]:
    first = nested[0] if type(nested) is list and nested else nested
    return first if type(first) is dict else {}


def _of_sheets(file: InputFile, sheets: dict[str, list[Any]]) -> Package:
    sheets = {name.strip().lower(): rows for name, rows in sheets.items()}
    meta = sheets.pop("meta", [])
    stated = {_plain(row[0]): row[1] for row in meta if len(row) > 1}
    # The government's schemes are totals of its awards.
    usual = [rows for name, rows in sheets.items() if not name.startswith("#") and name != "schemes"]
    blocks = [block for rows in usual for block in _blocks(rows, _commands(meta))]
    if all(block.only_adds or not len(block.columns["id"]) for block in blocks):
        blocks += _blocks(sheets.get("#awards", []), _commands(meta), only_organisations=True)
    if all(block.only_adds for block in blocks):
        raise NotGrantsError(file.name, "is not a file of grants: no sheet has both `Identifier` and `Amount Awarded`")
    titles = [str(stated.get("title")), *sheets]
    return Package(sorted(blocks, key=lambda block: block.only_adds), titles, stated.get("license"))


def _commands(rows: list[Cells]) -> dict[str, int]:
    """The commands of a first row such as `#, skipRows 2, headerRows 2`."""
    if not (rows and rows[0] and str(rows[0][0]).strip() == "#"):
        return {}
    words = (re.fullmatch(r"([a-z]+)(\d{0,6})", _plain(cell)) for cell in rows[0])
    return {word[1]: int(word[2] or 1) for word in words if word}


def _blocks(rows: list[Cells], common: dict[str, int], only_organisations: bool = False) -> Iterator[Block]:
    """The sheet's block, unless it is of no use."""
    own = _commands(rows)
    commands = common | own
    start = bool(own) + commands.get("skiprows", 0)
    headers = enumerate(map(_places, rows[start : start + _TITLES_WITHIN_ROWS]), start)
    at, places = next(((at, places) for at, places in headers if "id" in places and len(places) > 1), (0, {}))
    if "ignore" in own or not places:
        return
    titles, body = list(map(_plain, rows[at])), rows[at + max(commands.get("headerrows", 1), 1) :]
    if min(map(len, body), default=len(titles)) < len(titles):
        body = [[*row, *[""] * (len(titles) - len(row))] for row in body]
    if only_organisations and (kind := places.get("award_type")) is not None:
        body = [row for row in body if _plain(row[kind]) == "organisation"]
    compared = [not title.startswith(("#", *_LISTS)) for title in titles]

    def content(row: int) -> str:
        cells = compress(zip(titles, body[row], strict=False), compared)
        return repr(sorted((title, text) for title, cell in cells if (text := cell_text(cell).strip())))

    cells = {name: list(map(itemgetter(place), body)) for name, place in places.items()}
    yield Block(_columns(cells, len(body)), content, only_adds="amount" not in places)


def _places(titles: Cells) -> dict[str, int]:
    """Where each field is. Of two columns with one title, the first is read."""
    fields = reversed([*enumerate(_FIELD_OF.get(_plain(title)) for title in titles)])
    return {field: place for place, field in fields if field}


def _columns(cells: dict[str, list[Any]], height: int) -> Columns:
    """Every field as trimmed text. They are trimmed together, as each call to Arrow costs as much as a small column."""
    texts = trimmed(pa.concat_arrays([_texts(column) for column in cells.values()]))
    given = {name: texts.slice(place * height, height) for place, name in enumerate(cells)}
    return dict.fromkeys(_FIELDS, pa.nulls(height, pa.large_string())) | given


def _texts(cells: list[Any]) -> pa.Array:
    """The cells as text, less any list or object that JSON has where the standard has one value."""
    with suppress(pa.ArrowTypeError):
        return pa.array(cells, pa.large_string())
    texts = [cell if type(cell) is str else None if type(cell) in _NO_TEXT else _text_of(cell) for cell in cells]
    return pa.array(texts, pa.large_string())


@lru_cache(maxsize=2**16, typed=True)
def _text_of(cell: object) -> str | None:
    return None if cell != cell else cell_text(cell)
