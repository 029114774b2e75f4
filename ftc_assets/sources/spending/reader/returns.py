"""Reads a whole file: every sheet, and every table on each."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain

import numpy as np
import pyarrow as pa

from ftc_assets.reading.files import InputFile, Kind
from ftc_assets.sources.spending.periods import Period, covered_period, first_named_period
from ftc_assets.sources.spending.reader.cells import is_written_date
from ftc_assets.sources.spending.reader.grids import Grid, read_grids
from ftc_assets.sources.spending.reader.headings import ColumnRole, names_another_table, names_grants
from ftc_assets.sources.spending.reader.ledger import LeftOut, Reason, left_out_table
from ftc_assets.sources.spending.reader.lines import LINE_SCHEMA, Lines
from ftc_assets.sources.spending.reader.nil_returns import require_nil_return
from ftc_assets.sources.spending.reader.refusals import DoubtError, NotSpendingError
from ftc_assets.sources.spending.reader.restatements import leave_out_restatements
from ftc_assets.sources.spending.reader.sections import Section, find_sections
from ftc_assets.sources.spending.reader.signs import (
    are_nearly_all_negative,
    are_unlike_credit_notes,
    lists_credit_notes,
    speaks_of_credits,
)
from ftc_assets.sources.spending.reader.stated_totals import check_stated_total
from ftc_assets.sources.spending.reader.tables import read_table
from ftc_assets.sources.spending.titles import speaks_of_spending

MAX_FILE_BYTES = 64 * 2**20
CREDITS, PAYMENTS = "credit notes", "payments"

_NOT_TABLES = {Kind.PDF: "a PDF", Kind.JSON: "JSON"}
_MOST_MEMBERS = 200
_MOST_TABLES = 1000
_MOST_NOTES = 20
_MOST_TITLE_ROWS = 30
_RUN_DATE = re.compile(r"\b(run|published|produced|printed)\b", re.IGNORECASE)


@dataclass(frozen=True)
class SpendingReturn:
    """What a spend file holds. Each of its rows that has content is in `payments` or in `left_out`."""

    payments: pa.Table
    """In `LINE_SCHEMA`. A nil return has no rows."""
    left_out: pa.Table
    """In `LEFT_OUT_SCHEMA`."""
    titled_period: Period | None
    """The months that the file's title or name speaks of."""
    unread_columns: list[str]
    notes: list[str]
    is_card_statement: bool = False
    is_negative: bool = False
    """Nearly all its amounts were published as negative, and nothing in it says that they are credits."""
    has_unclear_signs: bool = False
    """Nor does anything show them to be payments. They are left as published, and must not be counted."""
    stated_total: Decimal | None = None
    """The publisher's own total for the file, if it gives one."""
    total_agrees: bool | None = None

    @property
    def period(self) -> Period | None:
        """The months that the file covers."""
        months, counts = (column.to_pylist() for column in self.payments["month"].value_counts().flatten())
        lines = Counter({month: count for month, count in zip(months, counts, strict=True) if month})
        return covered_period(lines, self.titled_period)


def read_return(file: InputFile, listed_as: Period | None = None, title: str = "", holds: str = "") -> SpendingReturn:
    """The file's payments and other rows. `holds` is `CREDITS` or `PAYMENTS`, if that is known from elsewhere.

    Raises `NotSpendingError` for another kind of file, and `UnreadableFileError` for one that is in any doubt.
    """
    grids = sorted(_grids(file), key=lambda grid: grid.hidden)
    sections = [section for grid in grids for section in find_sections(grid)]
    if len(sections) > _MOST_TABLES:
        raise file.unreadable(f"has more than the limit of {_MOST_TABLES:,} tables")
    if any(names_grants(section.headings) for section in sections):
        raise NotSpendingError(file.name, "is a 360Giving file of grants awarded, not payments: use `ftc add grants`")
    heading = _title_text(_titles(sections))
    period = first_named_period(heading) or listed_as or first_named_period(file.name)
    notes: list[str] = []
    try:
        outcomes = _read_sections(file, sections, period, notes)
        _require_whole(grids)
        tables = [lines for lines in outcomes.values() if isinstance(lines, Lines) and len(lines.kept)]
        leave_out_restatements(tables, notes)
        tables = [lines for lines in tables if len(lines.kept)]
        _require_visible(tables)
    except DoubtError as doubt:
        raise file.unreadable(str(doubt)) from doubt
    if not tables:
        require_nil_return(file, sections)
    signs = _settle_signs(tables, f"{title} {file.name} {heading}", holds, notes)
    left_out = left_out_table(
        found.left_out if isinstance(found, Lines) else LeftOut.whole(section, found)
        for section, found in outcomes.items()
    )
    if not tables:
        return SpendingReturn(LINE_SCHEMA.empty_table(), left_out, period, [], [])
    stated_total, total_agrees = check_stated_total(tables, notes)
    return SpendingReturn(
        pa.concat_tables(lines.table for lines in tables),
        left_out,
        period,
        list(dict.fromkeys(chain.from_iterable(lines.unread_columns for lines in tables))),
        list(dict.fromkeys(chain(notes, *(lines.layout.notes for lines in tables))))[:_MOST_NOTES],
        all("merchant" in lines.layout.heading(ColumnRole.SUPPLIER).lower() for lines in tables),
        *signs,
        stated_total,
        total_agrees,
    )


def _require_within_limit(file: InputFile, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise file.unreadable(f"is larger than the limit of {MAX_FILE_BYTES >> 20} MB for a spending file")


def _grids(file: InputFile) -> list[Grid]:
    """The file's sheets. The files in a zip are read as the sheets of one workbook."""
    _require_within_limit(file, file.size)
    members = file.unpacked()
    if len(members) > _MOST_MEMBERS:
        raise file.unreadable(f"is a zip of more than the limit of {_MOST_MEMBERS} files")
    _require_within_limit(file, sum(member.size for member in members))
    if any(member.member == "word/document.xml" for member in members):
        raise NotSpendingError(file.name, "is a Word document, not a spreadsheet")
    tabular = [member for member in members if member.kind not in _NOT_TABLES]
    if not tabular:
        raise NotSpendingError(file.name, f"is {_NOT_TABLES[members[0].kind]}, not a spreadsheet")
    if len(tabular) == 1:
        return read_grids(tabular[0])
    return [
        replace(grid, name=f"{member.name} {grid.name}".strip()) for member in tabular for grid in read_grids(member)
    ]


def _title_text(cells: Iterable[str]) -> str:
    """The cells as one text, without the day on which the report was run, which is not in its period."""
    return " ".join(cell for cell in cells if cell and not is_written_date(cell) and not _RUN_DATE.search(cell))


def _titles(sections: list[Section]) -> Iterator[str]:
    """The cells above the first table."""
    for section in sections[:3]:
        if section.is_plainly_headed or len(section.rows) > _MOST_TITLE_ROWS or section.grid is not sections[0].grid:
            return
        yield from chain(section.headings, *section.texts(slice(10)))


def _read_sections(
    file: InputFile, sections: list[Section], period: Period | None, notes: list[str]
) -> dict[Section, Lines | Reason]:
    headed = [section for section in sections if section.is_plainly_headed and not section.is_another_table]
    has_sheets = len({section.grid for section in sections}) > 1
    outcomes = {}
    for section in sections:
        sheet = section.grid.name
        named = first_named_period(sheet, _title_text(section.titles) if has_sheets else None)
        try:
            outcomes[section] = found = read_table(
                section, headed, (named or period) if has_sheets else period or named
            )
        except DoubtError as doubt:
            if names_another_table(" ".join(section.headings)):
                raise NotSpendingError(file.name, "is another kind of table, not a list of payments") from doubt
            raise DoubtError(f"{doubt}{f' (sheet {sheet!r})' if has_sheets else ''}") from doubt
        if found in (Reason.OTHER_TABLE, Reason.HIDDEN_SHEET, Reason.SUMMARY):
            where = f" of {'the hidden ' * section.grid.hidden}sheet {sheet!r}" if sheet else ""
            notes.append(f"The table from row {section.number(0)}{where} is not one of payments, and was left out.")
    return outcomes


def _require_visible(tables: list[Lines]) -> None:
    """Refuse payments on a hidden sheet, which may be an earlier month, or workings never meant to be published."""
    for lines in tables:
        if lines.section.grid.hidden:
            raise DoubtError(f"has payments on the hidden sheet {lines.sheet!r}, which may not be meant to count")


def _require_whole(grids: list[Grid]) -> None:
    for grid in grids:
        if grid.cut_short and any(map(is_written_date, grid.rows([grid.height - 1])[0])):
            raise DoubtError(f"stops part of the way along row {grid.numbers[-1]}, so it seems to be incomplete")


def _settle_signs(tables: list[Lines], labels: str, holds: str, notes: list[str]) -> tuple[bool, bool]:
    """Turn round payments that are written as negative. Returns `is_negative` and `has_unclear_signs`."""
    if sum(lines.total for lines in tables) >= 0:
        return False, False
    pence = np.concatenate([lines.pence[lines.kept] for lines in tables])
    is_labelled = speaks_of_credits(labels) or any(lists_credit_notes(one.section) for one in tables)
    is_negative = are_nearly_all_negative(pence) and not is_labelled
    if not is_negative or holds == CREDITS:
        reason = ", as a longer file has the payments of the same months" * is_negative
        notes.append(f"Its amounts add up to less than nothing, and were read as credits{reason}.")
    elif holds == PAYMENTS or speaks_of_spending(labels) or are_unlike_credit_notes(pence):
        for lines in tables:
            lines.negate()
        notes.append("Its payments are written as negative, so every sign was turned round.")
    else:
        return True, True
    return is_negative, False
