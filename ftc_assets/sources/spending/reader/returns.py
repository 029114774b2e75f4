"""Reads a whole file: every sheet, and every table on each."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import chain

import pyarrow as pa

from ftc_assets.errors import UnreadableFileError
from ftc_assets.reading.files import InputFile, Kind
from ftc_assets.reading.sheets import Sheet, read_sheets
from ftc_assets.sources.spending.periods import Period, covered_period, first_named_period
from ftc_assets.sources.spending.reader.borrowed_headers import with_borrowed_header
from ftc_assets.sources.spending.reader.cells import count_filled, is_number, is_written_date
from ftc_assets.sources.spending.reader.headings import names_another_table
from ftc_assets.sources.spending.reader.ledger import LEFT_OUT_SCHEMA
from ftc_assets.sources.spending.reader.lines import LINE_SCHEMA, Lines, read_lines
from ftc_assets.sources.spending.reader.nil_returns import require_nil_return, says_nil
from ftc_assets.sources.spending.reader.refusals import DoubtError, NotSpendingError
from ftc_assets.sources.spending.reader.restatements import without_restatements
from ftc_assets.sources.spending.reader.sections import Section, find_sections

MAX_FILE_BYTES = 64 * 2**20

_NOT_TABLES = {Kind.PDF: "a PDF", Kind.MARKUP: "a web page or other markup", Kind.JSON: "JSON"}
_MOST_MEMBERS = 200


@dataclass(frozen=True)
class SpendingReturn:
    payments: pa.Table
    """In `LINE_SCHEMA`. A nil return has no rows."""
    titled_period: Period | None
    """The months that the file's title or name speaks of."""
    unread_columns: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_card_statement: bool = False
    left_out: pa.Table = field(default_factory=LEFT_OUT_SCHEMA.empty_table)
    stated_total: Decimal | None = None
    total_agrees: bool | None = None

    @property
    def period(self) -> Period | None:
        """The months that the file covers."""
        counted = self.payments["month"].drop_null().value_counts().to_pylist()
        return covered_period(Counter({row["values"]: row["counts"] for row in counted}), self.titled_period)


def read_return(file: InputFile, listed_as: Period | None = None) -> SpendingReturn:
    """Raises `NotSpendingError` for another kind of file, and `UnreadableFileError` for one that is in any doubt."""
    sheets = sorted(_sheets(file), key=lambda sheet: sheet.hidden)
    sections = [section for sheet in sheets for section in find_sections(sheet)]
    headed = [section for section in sections if section.headings]
    period = first_named_period(*map(_title_text, sections[:1])) or listed_as or first_named_period(file.name)
    tables: list[Lines] = []
    notes: list[str] = []
    for section in sections:
        try:
            if not section.headings:
                section = with_borrowed_header(section, headed, notes)
            if section.headings and _has_entries(section):
                named = first_named_period(section.sheet) if len(sheets) > 1 else None
                month = named or period or first_named_period(section.sheet)
                tables.append(read_lines(section, month.sole_month if month else None))
        except DoubtError as doubt:
            if names_another_table(" ".join(section.headings)):
                raise NotSpendingError(file.name, "is another kind of table, not a list of payments") from doubt
            raise file.unreadable(f"{doubt}{f' (sheet {section.sheet!r})' if len(sheets) > 1 else ''}") from doubt
    _require_whole(file, sheets)
    try:
        tables = without_restatements([lines for lines in tables if len(lines.table)], notes)
    except DoubtError as doubt:
        raise file.unreadable(str(doubt)) from doubt
    _require_visible(file, sheets, tables)
    if not tables:
        require_nil_return(file, sections)
        return SpendingReturn(LINE_SCHEMA.empty_table(), period)
    return SpendingReturn(
        pa.concat_tables(lines.table for lines in tables),
        period,
        list(dict.fromkeys(chain.from_iterable(lines.unread_columns for lines in tables))),
        list(dict.fromkeys(chain(notes, *(lines.notes for lines in tables))))[:20],
        all(re.search("merchant", lines.supplier_heading, re.IGNORECASE) for lines in tables),
    )


def require_within_limit(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise UnreadableFileError(name, f"is larger than the limit of {MAX_FILE_BYTES >> 20} MB for a spending file")


def _sheets(file: InputFile) -> list[Sheet]:
    """The files in a zip are read as the sheets of one workbook."""
    require_within_limit(file.name, file.size)
    members = file.unpacked()
    if len(members) > _MOST_MEMBERS:
        raise file.unreadable(f"is a zip of more than the limit of {_MOST_MEMBERS} files")
    require_within_limit(file.name, sum(member.size for member in members))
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


def _has_entries(section: Section) -> bool:
    def is_entry(row: list[str]) -> bool:
        figures = [cell for cell in row if re.search(r"\d", cell) and not is_written_date(cell)]
        return any(is_number(cell) and cell.strip("£0. ") for cell in figures) or (bool(figures) and not says_nil(row))

    return any(count_filled(row) > 1 and is_entry(row) for row in section.rows)


def _require_visible(file: InputFile, sheets: list[Sheet], tables: list[Lines]) -> None:
    """A hidden sheet may be an earlier month of the return, or workings that were never meant to be published."""
    hidden = {sheet.name for sheet in sheets if sheet.hidden}
    for lines in tables:
        if lines.sheet in hidden:
            raise file.unreadable(f"has payments on the hidden sheet {lines.sheet!r}, which may not be meant to count")


def _require_whole(file: InputFile, sheets: list[Sheet]) -> None:
    for sheet in sheets:
        if sheet.cut_short and any(map(is_written_date, sheet.rows[-1])):
            raise file.unreadable(f"stops part of the way along row {len(sheet.rows)}, so it seems to be incomplete")
