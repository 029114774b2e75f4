"""Finds a header for payments that have none above them."""

import re
from dataclasses import replace
from itertools import chain

from ftc_assets.reading.money import parse_amount
from ftc_assets.sources.spending.reader.cells import count_filled, is_money, is_number, is_written_date
from ftc_assets.sources.spending.reader.headings import names_another_table
from ftc_assets.sources.spending.reader.layout import TREASURY_HEADINGS, fits
from ftc_assets.sources.spending.reader.refusals import DoubtError
from ftc_assets.sources.spending.reader.sections import Section

_REPORT_LABEL = re.compile(r"\W*(period|(date )?run( date| on)?|report date|printed( on)?|total)\W*", re.IGNORECASE)
_MOST_ROWS_OF_NOTES = 30
_LEAST_LIKELY_PAYMENT = 10


def _looks_like_payment(row: list[str], among_titles: bool) -> bool:
    if among_titles and any(map(_REPORT_LABEL.fullmatch, row)):
        return False
    has_amount = any(map(is_money if among_titles else is_number, row))
    return has_amount and count_filled(row) >= 3 + among_titles and any(map(is_written_date, row))


def with_borrowed_header(section: Section, headed: list[Section], notes: list[str]) -> Section:
    """Payments with no header above them follow another in the file, or else the Treasury's order of columns."""
    among_titles = not headed or any(other.sheet == section.sheet for other in headed)
    first = next((index for index, row in enumerate(section.rows) if _looks_like_payment(row, among_titles)), None)
    if first is None:
        if not among_titles and len(section.rows) > _MOST_ROWS_OF_NOTES:
            notes.append(f"Sheet {section.sheet!r} has no table of payments, and was left out.")
        return section
    above = [row for row in section.rows[:first] if count_filled(row) >= 3 and not any(map(is_written_date, row))]
    if above and names_another_table(" ".join(chain(*above))):
        return section
    for headings in () if above else (*(other.headings for other in headed), TREASURY_HEADINGS):
        if fits(borrowed := replace(section, headings=headings)):
            notes.append(f"Row {section.numbers[first]} has no header above it; its columns were known by their cells.")
            return borrowed
    figures = filter(None, (parse_amount(cell) or parse_amount(cell, True) for cell in chain(*section.rows)))
    if headed and all(abs(figure) < _LEAST_LIKELY_PAYMENT for figure in figures):
        return section
    raise DoubtError(
        f"has what looks like a payment on row {section.numbers[first]}, "
        "under no header that names a supplier and an amount"
    )
