"""Reads a whole file: every sheet, and every table on each."""

import re
from dataclasses import dataclass, field, replace
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets.reading.files import InputFile, Kind
from ftc_assets.reading.sheets import Sheet, read_sheets
from ftc_assets.spending.periods import Period, first_named_period
from ftc_assets.spending.reader.headings import Role, meaning_of, names_another_table
from ftc_assets.spending.reader.layout import TREASURY_HEADINGS, fits
from ftc_assets.spending.reader.lines import LINE_SCHEMA, Lines, read_lines
from ftc_assets.spending.reader.refusals import DoubtError, NotSpendingError
from ftc_assets.spending.reader.sections import Section, count_filled, find_sections, is_money, is_written_date
from ftc_assets.spending.reader.totals import NIL

__all__ = ["LINE_SCHEMA", "MAX_FILE_BYTES", "SpendingReturn", "read_return"]

MAX_FILE_BYTES = 64 * 2**20

_NOT_TABLES = {Kind.PDF: "a PDF", Kind.MARKUP: "a web page or other markup", Kind.JSON: "JSON"}
_ERROR_CELL = re.compile(r"#(REF|VALUE|N/A|NAME|DIV|NUM|NULL|ERROR)")
_ABOUT_SPENDING = re.compile(
    r"spend|expenditure|25,?000|25 ?k|transaction|payment|invoice|supplier|entity|nil return", re.IGNORECASE
)
_MOST_NIL_ROWS = 30


@dataclass(frozen=True)
class SpendingReturn:
    payments: pa.Table
    """In `LINE_SCHEMA`. A nil return has no rows."""
    titled_period: Period | None
    """The months that the file's title or name speaks of."""
    unread_columns: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_return(file: InputFile, title: str = "") -> SpendingReturn:
    """Raises `NotSpendingError` for another kind of file, and `UnreadableFileError` for one that is in any doubt."""
    sheets = _sheets(file)
    sections = [section for sheet in sheets for section in find_sections(sheet)]
    headed = [section for section in sections if section.headings]
    period = first_named_period(_title_text(sections[0]) if sections else None, title, file.name)
    tables: list[Lines] = []
    notes: list[str] = []
    for section in sections:
        try:
            if not section.headings:
                section = _with_borrowed_header(section, headed, notes)
            if section.headings and _has_entries(section):
                named = first_named_period(section.sheet) if len(sheets) > 1 else None
                month = named or period or first_named_period(section.sheet)
                tables.append(read_lines(section, month.sole_month if month else None))
        except DoubtError as doubt:
            if names_another_table(" ".join(section.headings)):
                raise NotSpendingError(file.name, "is another kind of table, not a list of payments") from doubt
            raise file.unreadable(f"{doubt}{f' (sheet {section.sheet!r})' if len(sheets) > 1 else ''}") from doubt
    _require_whole(file, sheets)
    tables = _without_summaries([lines for lines in tables if len(lines.table)], notes)
    if not tables:
        _require_nil_return(file, sections)
        return SpendingReturn(LINE_SCHEMA.empty_table(), period)
    return SpendingReturn(
        pa.concat_tables(lines.table for lines in tables),
        period,
        list(dict.fromkeys(chain.from_iterable(lines.unread_columns for lines in tables))),
        list(dict.fromkeys(chain(notes, *(lines.notes for lines in tables))))[:20],
    )


def _sheets(file: InputFile) -> list[Sheet]:
    """The files in a zip are read as the sheets of one workbook."""
    too_large = f"the limit of {MAX_FILE_BYTES >> 20} MB for a spending file"
    if file.size > MAX_FILE_BYTES:
        raise file.unreadable(f"is larger than {too_large}")
    members = file.unpacked()
    if sum(member.size for member in members) > MAX_FILE_BYTES:
        raise file.unreadable(f"unpacks to more than {too_large}")
    if any(member.member == "word/document.xml" for member in members):
        raise NotSpendingError(file.name, "is a Word document, not a spreadsheet")
    tabular = [member for member in members if member.kind not in _NOT_TABLES]
    if not tabular:
        raise NotSpendingError(file.name, f"is {_NOT_TABLES[members[0].kind]}, not a spreadsheet")
    if len(tabular) == 1:
        return read_sheets(tabular[0])
    return [
        replace(sheet, name=f"{member.name} {sheet.name}".strip())
        for member in tabular
        for sheet in read_sheets(member)
    ]


def _title_text(section: Section) -> str:
    """Without the day on which the report was run, which is not in its period."""
    cells = [cell for row in section.rows[:10] for cell in row if cell.strip() and not is_written_date(cell)]
    return " ".join(cell for cell in cells if not re.search(r"\b(run|published|produced|printed)\b", cell.lower()))


def _looks_like_payment(row: list[str]) -> bool:
    return count_filled(row) >= 4 and any(map(is_money, row)) and any(map(is_written_date, row))


def _with_borrowed_header(section: Section, headed: list[Section], notes: list[str]) -> Section:
    """Payments with no header above them follow another in the file, or else the Treasury's order of columns."""
    first = next((index for index, row in enumerate(section.rows) if _looks_like_payment(row)), None)
    if first is None:
        if not headed or len(section.rows) <= _MOST_NIL_ROWS or any(other.sheet == section.sheet for other in headed):
            return section
        notes.append(f"Sheet {section.sheet!r} has no table of payments, and was left out.")
        return section
    above = [row for row in section.rows[:first] if count_filled(row) >= 4]
    if above and names_another_table(" ".join(chain(*above))):
        return section
    for headings in () if above else (*(other.headings for other in headed), TREASURY_HEADINGS):
        if fits(borrowed := replace(section, headings=headings)):
            notes.append(f"Row {section.numbers[first]} has no header above it; its columns were known by their cells.")
            return borrowed
    raise DoubtError(
        f"has what looks like a payment on row {section.numbers[first]}, "
        "under no header that names a supplier and an amount"
    )


def _has_entries(section: Section) -> bool:
    return any(count_filled(row) > 1 and re.search(r"\d", "".join(row)) and not _says_nil(row) for row in section.rows)


def _says_nil(row: list[str]) -> bool:
    return (
        any(NIL.search(cell.strip()) for cell in row)
        and not any(is_money(cell) and cell.strip("£0. ") for cell in row)
        and count_filled(row) <= 5
    )


def _require_whole(file: InputFile, sheets: list[Sheet]) -> None:
    for sheet in sheets:
        if sheet.cut_short and any(map(is_written_date, sheet.rows[-1])):
            raise file.unreadable(f"stops part of the way along row {len(sheet.rows)}, so it seems to be incomplete")


def _without_summaries(tables: list[Lines], notes: list[str]) -> list[Lines]:
    """A pivot table gives the same money again, by supplier and without dates."""
    dated = [lines.table for lines in tables if lines.table["date"].null_count < len(lines.table)]
    if not dated or len(dated) == len(tables):
        return tables
    details = pa.concat_tables(dated)
    sums = {pc.sum(table["amount"]).as_py() for table in (*dated, details)}
    by_supplier = details.group_by("supplier").aggregate([("amount", "sum")])
    supplier_sums = set(zip(by_supplier["supplier"].to_pylist(), by_supplier["amount_sum"].to_pylist(), strict=True))

    def is_summary(table: pa.Table) -> bool:
        rows = zip(table["supplier"].to_pylist(), table["amount"].to_pylist(), strict=True)
        is_undated = table["date"].null_count == len(table)
        return is_undated and (pc.sum(table["amount"]).as_py() in sums or supplier_sums.issuperset(rows))

    kept = [lines for lines in tables if not is_summary(lines.table)]
    if len(kept) < len(tables):
        notes.append("A table that sums up the payments was left out.")
    return kept


def _require_nil_return(file: InputFile, sections: list[Section]) -> None:
    """With no payments, a file is a nil return if it says so, or if its table is simply empty."""
    rows = [row for section in sections for row in section.rows]
    headed = [section for section in sections if section.headings]
    text = " ".join(chain(*(section.headings for section in headed), *rows[:_MOST_NIL_ROWS]))
    entries = [
        (section, number, row) for section in headed for number, row in zip(section.numbers, section.rows, strict=True)
    ]
    if any(_ERROR_CELL.match(cell) for row in rows for cell in row):
        raise NotSpendingError(file.name, "holds spreadsheet errors in place of payments")
    for section, number, row in entries:
        if not any(NIL.search(cell.strip()) for cell in row) and (
            _names_supplier(section, row) or any(is_money(cell) and cell.strip("£0. ") for cell in row)
        ):
            raise file.unreadable(f"has entries, from row {number} on, but none that can be read as a payment")
    says_nil = len(rows) <= _MOST_NIL_ROWS and any(map(_says_nil, rows))
    is_about_spending = (
        _ABOUT_SPENDING.search(text) or (len(rows) <= 3 and _ABOUT_SPENDING.search(file.name)) or len(rows) == 1
    )
    if not (headed or (says_nil and is_about_spending and not names_another_table(text))):
        raise NotSpendingError(
            file.name, "has no table with a supplier and an amount, and does not say that it is a nil return"
        )


def _names_supplier(section: Section, row: list[str]) -> bool:
    under_supplier = (
        cell
        for heading, cell in zip(section.headings, row, strict=False)
        if (meaning := meaning_of(heading)) and meaning.role is Role.SUPPLIER
    )
    return any(cell.strip(" -0").lower() not in ("", "n/a", "na") for cell in under_supplier)
