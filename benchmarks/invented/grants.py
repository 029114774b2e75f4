"""Funders' files in the 360Giving standard. As in the registry, most are xlsx, and a funder has three."""

import io
import zipfile
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from benchmarks.invented.dice import Dice, dated, joined, padded, where
from benchmarks.invented.extracts import charity_numbers
from benchmarks.invented.names import as_typed, charity_names, prose
from benchmarks.invented.places import postcodes, streets, towns
from benchmarks.invented.sizes import Size
from benchmarks.invented.writing import as_bytes, filled, json_array, write_file, write_zip

_Grants = dict[str, pa.Array | np.ndarray]

IN_A_FILE = 1111
FILES_OF_A_FUNDER = 3
_DRAWN_AT_ONCE = 50 * IN_A_FILE
_ONE_JSON_FILE_IN = 20
_GRANTS_A_RECIPIENT = 4
_HEADINGS = {
    "id": "Identifier",
    "title": "Title",
    "description": "Description",
    "currency": "Currency",
    "amount": "Amount Awarded",
    "awarded": "Award Date",
    "starts": "Planned Dates:Start Date",
    "ends": "Planned Dates:End Date",
    "months": "Planned Dates:Duration (months)",
    "recipient_id": "Recipient Org:Identifier",
    "recipient": "Recipient Org:Name",
    "charity": "Recipient Org:Charity Number",
    "street": "Recipient Org:Street Address",
    "town": "Recipient Org:City",
    "country": "Recipient Org:Country",
    "postcode": "Recipient Org:Postal Code",
    "place": "Beneficiary Location:Name",
    "place_code": "Beneficiary Location:Geographic Code",
    "place_kind": "Beneficiary Location:Geographic Code Type",
    "funder_id": "Funding Org:Identifier",
    "funder": "Funding Org:Name",
    "scheme_code": "Grant Programme:Code",
    "scheme": "Grant Programme:Title",
    "open_call": "From an open call?",
    "modified": "Last modified",
}
_DAYS = ("awarded", "starts", "ends")
_OBJECT = (
    '{"id":"$id","title":"$title","description":"$description","currency":"$currency","amountAwarded":$amount,'
    '"awardDate":"$awarded","plannedDates":[{"startDate":"$starts","endDate":"$ends","duration":$months}],'
    '"recipientOrganization":[{"id":"$recipient_id","name":"$recipient","charityNumber":"$charity",'
    '"streetAddress":"$street","addressLocality":"$town","addressCountry":"$country","postalCode":"$postcode"}],'
    '"beneficiaryLocation":[{"name":"$place","geoCode":"$place_code","geoCodeType":"$place_kind"}],'
    '"fundingOrganization":[{"id":"$funder_id","name":"$funder"}],'
    '"grantProgramme":[{"code":"$scheme_code","title":"$scheme"}],"fromOpenCall":"$open_call",'
    '"dateModified":"$modified"}'
)
_SPREADSHEET = b'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_EXCELS_FIRST_DAY = 2


def write_grants(folder: Path, size: Size, seed: int) -> None:
    for number, grants in enumerate(_files(size, seed)):
        if (number + 1) % _ONE_JSON_FILE_IN:
            _write_workbook(folder / f"{number:05}.xlsx", grants)
        else:
            days = {name: dated(grants[name], "%Y-%m-%dT00:00:00+00:00") for name in _DAYS}
            objects = json_array([filled(_OBJECT, **grants | days)])
            write_file(folder / f"{number:05}.json", chain([b'{"grants":'], objects, [b"}"]))


def _files(size: Size, seed: int) -> Iterator[_Grants]:
    for first in range(0, size.grants, _DRAWN_AT_ONCE):
        drawn = _grants(np.arange(first, min(first + _DRAWN_AT_ONCE, size.grants)), size, seed)
        for start in range(0, len(drawn["id"]), IN_A_FILE):
            yield {name: column[start : start + IN_A_FILE] for name, column in drawn.items()}


def _grants(rows: np.ndarray, size: Size, seed: int) -> _Grants:
    """Two recipients in three are registered charities, and most of those are given their number."""
    dice, funders = Dice(rows, "grants", seed), rows // (IN_A_FILE * FILES_OF_A_FUNDER)
    recipients = dice.below(max(1, size.grants // _GRANTS_A_RECIPIENT), skew=2)
    recipient, schemes = Dice(recipients, "recipients", seed), funders * 10 + dice.below(10, skew=2)
    is_charity, awarded = recipient.chance(2 / 3), dice.days(2010, 2025, skew=1.5)
    bodies = np.where(is_charity, recipient.below(size.ccew), size.ccew + recipients)
    number = where(is_stated := is_charity & recipient.chance(0.85), charity_numbers(bodies), "")
    return {
        "id": joined("360G-funder", funders, "-", padded(rows, 8)),
        "title": prose(dice, 10),
        "description": prose(dice, 24),
        "currency": dice.one_of(["GBP"]),
        "amount": 100 + dice.pounds(9000, 1.6),
        "awarded": awarded,
        "starts": awarded + 30,
        "ends": awarded + 395,
        "months": np.full(len(rows), 12),
        "recipient_id": where(is_stated, joined("GB-CHC-", number), joined("360G-funder", funders, "-org", recipients)),
        "recipient": as_typed(charity_names(bodies, seed), recipient),
        "charity": number,
        "street": pc.ascii_title(streets(recipient)),
        "town": pc.ascii_title(towns(recipient)),
        "country": dice.one_of(["United Kingdom"]),
        "postcode": postcodes(recipient, size.postcodes),
        "place": joined("Invented area ", area := 1 + recipient.below(360)),
        "place_code": joined("E07", padded(area, 6)),
        "place_kind": dice.one_of(["NMD"]),
        "funder_id": joined("GB-CHC-", charity_numbers(funders * 11)),
        "funder": pc.ascii_title(charity_names(funders * 11, seed)),
        "scheme_code": joined("SCH-", padded(schemes, 9)),
        "scheme": prose(Dice(schemes, "schemes", seed), 6),
        "open_call": dice.one_of(["Yes", "No"]),
        "modified": dated(awarded + 90, "%Y-%m-%dT00:00:00Z"),
    }


def _write_workbook(path: Path, grants: _Grants) -> None:
    """With shared strings, as Excel saves it. A library that writes cell by cell would take ten times as long."""
    texts = [column for column in grants.values() if isinstance(column, pa.Array)]
    strings = pa.concat_arrays([pa.array(_HEADINGS.values()), *texts]).unique()
    numbers, header, cells = np.arange(len(grants["id"])) + 2, "", []
    for position, name in enumerate(_HEADINGS):
        letter, values, kind = xl_col_to_name(position), grants[name], ""
        if name in _DAYS:
            values, kind = values + _EXCELS_FIRST_DAY, ' s="1"'
        elif isinstance(values, pa.Array):
            values, kind = pc.index_in(values, strings), ' t="s"'
        header += f'<c r="{letter}1" t="s"><v>{position}</v></c>'
        cells += [f'<c r="{letter}', numbers, f'"{kind}><v>', values, "</v></c>"]
    rows = f'<row r="1">{header}</row>'.encode() + as_bytes(joined('<row r="', numbers, '">', *cells, "</row>"))
    filled_in = {
        "xl/worksheets/sheet1.xml": b"<worksheet %s><sheetData>%s</sheetData></worksheet>" % (_SPREADSHEET, rows),
        "xl/sharedStrings.xml": b"<sst %s>%s</sst>" % (_SPREADSHEET, as_bytes(joined("<si><t>", strings, "</t></si>"))),
    }
    write_zip(path, {name: [content] for name, content in (_small_workbook() | filled_in).items()})


@cache
def _small_workbook() -> dict[str, bytes]:
    """The members of one that has shared strings, and whose first style is a date's."""
    with xlsxwriter.Workbook(saved := io.BytesIO(), {"in_memory": True}) as book:
        book.add_worksheet("grants").write(0, 0, "Identifier", book.add_format({"num_format": "yyyy-mm-dd"}))
    with zipfile.ZipFile(saved) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
