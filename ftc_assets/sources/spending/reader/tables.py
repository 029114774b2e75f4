"""Decides which of a file's sections are tables of payments, and reads those."""

import re
from itertools import chain

from ftc_assets.sources.spending.periods import Period
from ftc_assets.sources.spending.reader.alignment import TREASURY_HEADINGS, fits
from ftc_assets.sources.spending.reader.cells import count_filled, is_number, is_written_date
from ftc_assets.sources.spending.reader.headings import ColumnRole, firm_roles, names_a_pivot_table, names_another_table
from ftc_assets.sources.spending.reader.ledger import Reason
from ftc_assets.sources.spending.reader.lines import Lines, read_lines
from ftc_assets.sources.spending.reader.nil_returns import says_nil
from ftc_assets.sources.spending.reader.refusals import DoubtError
from ftc_assets.sources.spending.reader.sections import Section

_REPORT_LABEL = re.compile(r"\W*(period|(date )?run( date| on)?|report date|printed( on)?|total)\W*", re.IGNORECASE)
_OPENING_ROWS = 40
_MANY_ROWS = 10


def read_table(section: Section, headed: list[Section], period: Period | None) -> Lines | Reason:
    """A section's lines, or the reason for leaving all of it out. `headed` are the file's plainly headed sections."""
    if not _has_entries(section):
        return Reason.NOTE
    if section.is_another_table:
        return Reason.OTHER_TABLE
    has_others = any(other is not section and len(other.rows) for other in headed)
    if section.grid.hidden and has_others:
        return _read_hidden(section, period)
    if section.is_plainly_headed:
        try:
            return read_lines(section, period)
        except DoubtError:
            if has_others and names_a_pivot_table(section.headings) and not _has_dates(section):
                return Reason.SUMMARY
            raise
    return _read_by_content(section, headed, period)


def _has_entries(section: Section) -> bool:
    def is_entry(row: list[str]) -> bool:
        figures = [cell for cell in row if re.search(r"\d", cell) and not is_written_date(cell)]
        return any(is_number(cell) and cell.strip("£0. ") for cell in figures) or (bool(figures) and not says_nil(row))

    if len(section.rows) > _OPENING_ROWS:
        return bool((section.grid.filled_counts[section.rows] > 1).any())
    return any(count_filled(row) > 1 and is_entry(row) for row in section.texts(slice(None)))


def _read_hidden(section: Section, period: Period | None) -> Lines | Reason:
    """The lines of a hidden sheet, if it is a sound table. Ledgers keep their templates on sheets named with `_`."""
    if section.is_plainly_headed and not section.grid.name.startswith("_"):
        try:
            return read_lines(section, period)
        except DoubtError:
            pass
    return Reason.HIDDEN_SHEET


def _read_by_content(section: Section, headed: list[Section], period: Period | None) -> Lines | Reason:
    """The lines of a section whose header is missing or says too little, if its cells show payments."""
    others = [other for other in headed if len(other.rows)]
    rows = section.texts(slice(_OPENING_ROWS))
    is_title = len(rows) < _MANY_ROWS and any(other.grid is section.grid for other in others)
    first = next((index for index, row in enumerate(rows) if _looks_like_payment(row)), None)
    if first is None and (is_title or not _has_names_and_money(section)):
        is_remark = is_title or (len(rows) < _MANY_ROWS and not _has_likely_amounts(section))
        return Reason.NOTE if is_remark else Reason.OTHER_TABLE
    above = [row for row in rows[: 3 if first is None else first] if not any(map(is_number, row))]
    if names_another_table(" ".join(chain(section.titles, *above))):
        return Reason.OTHER_TABLE
    if not section.headings:
        known = (*(other.headings for other in headed), TREASURY_HEADINGS)
        section.headings = next((headings for headings in known if fits(headings, section.contents)), [])
    if others and not _is_borrowed(section):
        if is_title:
            return Reason.NOTE if any(map(_REPORT_LABEL.fullmatch, chain(*rows))) else Reason.OTHER_TABLE
        if names_a_pivot_table(section.headings or rows[0]) and not _has_dates(section):
            return Reason.SUMMARY
        if not _has_likely_amounts(section) or (any(map(_has_dates, others)) and not _has_dates(section)):
            return Reason.OTHER_TABLE
    number = section.number(first or 0)
    try:
        lines = read_lines(section, period)
    except DoubtError as doubt:
        raise DoubtError(f"has what looks like a payment on row {number}, but {doubt}") from doubt
    if not section.header_rows:
        lines.layout.notes.append(f"Row {number} has no known header above it; its columns were known by their cells.")
    return lines


def _is_borrowed(section: Section) -> bool:
    return bool(section.headings) and not section.header_rows


def _looks_like_payment(row: list[str]) -> bool:
    return count_filled(row) >= 3 and any(map(is_number, row)) and any(map(is_written_date, row))


def _has_dates(section: Section) -> bool:
    return any(one.written_dates * one.filled > 0.3 or one.holds_day_counts for one in section.contents)


def _has_names_and_money(section: Section) -> bool:
    has_names = any(one.names > 0.7 and one.payees * one.filled >= 0.15 for one in section.contents)
    return len(section.rows) > 1 and has_names and _has_likely_amounts(section)


def _has_likely_amounts(section: Section) -> bool:
    return ColumnRole.AMOUNT in firm_roles(section.headings) or any(
        one.pence * one.filled > 0.25 for one in section.contents
    )
