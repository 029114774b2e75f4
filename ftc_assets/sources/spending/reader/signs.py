"""The ways in which ledgers tell credits from payments."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets.sources.spending.reader.amounts import AmountColumn, Pence
from ftc_assets.sources.spending.reader.grids import Mask
from ftc_assets.sources.spending.reader.headings import ColumnRole, claim_of, words_of
from ftc_assets.sources.spending.reader.layout import PaymentLayout
from ftc_assets.sources.spending.reader.refusals import DoubtError
from ftc_assets.sources.spending.reader.sections import Section
from ftc_assets.sources.spending.titles import STANDARD_THRESHOLD

_CREDIT_MARK = re.compile(r"c|cr|credit|h|-|-1|minus|negative")
_CREDIT_NOTE = re.compile(r"(\w+ )?(credit ?(note|memo)s?|cr note|crn|cn)")
_DEBIT_NOTE = re.compile(r"(\w+ )?(invoices?|inv|payments?|standard|debit)")
_PAIRS = ({"dr", "cr"}, {"s", "h"}, {"debit", "credit"}, {"invoice", "credit"}, {"d", "c"}, {"+", "-"})
_MOST_KINDS_OF_DOCUMENT = 8
_ABOUT_CREDITS = re.compile(r"credit(?!ors?|\W?card|\W?union)|refund|\bincome\b|receipts", re.IGNORECASE)
_CREDITS_BESIDES = re.compile(r"(?<=invoice|payment)s?[\W_]+(and|&|incl?\w*)[\W_]+credit", re.IGNORECASE)
_NAMES_A_CREDIT = re.compile(r"credit ?(note|memo|for)|\bcr note|refund|rebate|overpa|\bcr?n(\W?\d|$)")
_CREDITS_OWN_HEADING = re.compile(r"(credit (note|memo)|refund) (date|no|number|ref|reference)")
_FEWEST_TO_TURN = 3
_NEARLY_ALL = 0.8
_MOST_CREDIT_NOTES = 1000


def signed(pence: Pence, section: Section, layout: PaymentLayout, dated: Mask) -> Pence:
    """The amounts with each credit negative, whether a mark or a column of credits shows it."""
    if ColumnRole.CREDIT in layout.columns:
        return _with_credit_column(pence, section, layout, dated)
    if ColumnRole.SIGN in layout.columns:
        marks = _marks(section, layout.columns[ColumnRole.SIGN])
        credits = {mark for mark in marks if _CREDIT_MARK.fullmatch(mark) or _CREDIT_NOTE.fullmatch(mark)}
        return _negated_where(pence, section, layout.columns[ColumnRole.SIGN], credits)
    # Where some amounts have a sign already, a column of marks adds nothing to it.
    for column in () if (pence < 0).any() else range(section.grid.width):
        if credits := _unheaded_credit_marks(section, layout, column):
            layout.notes.append(f"Lines marked {', '.join(map(repr, sorted(credits)))} were read as credits.")
            return _negated_where(pence, section, column, credits)
    return pence


def are_nearly_all_negative(pence: Pence) -> bool:
    """Whether a file may give its payments as negative. A file of credit notes is as negative."""
    return bool(np.count_nonzero(pence < 0) >= max(_FEWEST_TO_TURN, _NEARLY_ALL * np.count_nonzero(pence)))


def are_unlike_credit_notes(pence: Pence) -> bool:
    """Whether negative amounts have credits of their own, are too many, or make a return of large payments.

    The Treasury's standard for such a return puts its credits in the same file.
    """
    are_large = np.mean(pence <= -100 * STANDARD_THRESHOLD) >= _NEARLY_ALL
    return bool((pence > 0).any() or len(pence) > _MOST_CREDIT_NOTES or are_large)


def speaks_of_credits(label: str) -> bool:
    """Whether it speaks of them alone, as `Invoices and credit notes` does not."""
    return bool(_ABOUT_CREDITS.search(_CREDITS_BESIDES.sub("", label)))


def lists_credit_notes(section: Section) -> bool:
    """Whether its sheet's name says so, or a heading such as `Credit note no`, or most of some column."""
    headings = map(words_of, section.headings)
    if speaks_of_credits(section.grid.name) or any(map(_CREDITS_OWN_HEADING.fullmatch, headings)):
        return True
    counts = (sum(1 for cell in one.texts if _NAMES_A_CREDIT.search(cell.lower())) for one in section.contents)
    return max(counts) > len(section.contents[0].cells) / 2


def _marks(section: Section, column: int) -> dict[str, int]:
    counted = pc.utf8_lower(section.cells(column).drop_null()).value_counts().to_pylist()
    return {row["values"]: row["counts"] for row in counted}


def _unheaded_credit_marks(section: Section, layout: PaymentLayout, column: int) -> set[str]:
    """The values that mark a minority of the rows as credits, if the column is one of such marks."""
    content, heading = section.contents[column], layout.headings[column]
    if content.distinct > _MOST_KINDS_OF_DOCUMENT or column == layout.columns[ColumnRole.SUPPLIER]:
        return set()
    sampled = {cell.lower() for cell in content.texts}
    is_beside_amount = abs(column - layout.columns[ColumnRole.AMOUNT]) == 1 and not claim_of(heading)
    holds_pair = any(sampled <= pair for pair in _PAIRS) and (is_beside_amount or bool(sampled))
    holds_documents = any(_DEBIT_NOTE.fullmatch(cell) or _CREDIT_NOTE.fullmatch(cell) for cell in sampled)
    if not (holds_pair or holds_documents) or "vat" in words_of(heading):
        return set()
    marks = _marks(section, column)
    credits = set(filter(_CREDIT_NOTE.fullmatch, marks))
    # Alone, a letter or a dash could mean anything, and C may be for capital.
    if set(marks) == {"cr"} or (set(marks) in _PAIRS and (is_beside_amount or "c" not in marks)):
        credits = set(filter(_CREDIT_MARK.fullmatch, marks))
    return credits if sum(marks[mark] for mark in credits) <= len(section.rows) / 2 else set()


def _negated_where(pence: Pence, section: Section, column: int, marks: set[str]) -> Pence:
    is_credit = pc.is_in(pc.utf8_lower(section.cells(column)), pa.array(sorted(marks), pa.string()))
    return np.where(np.asarray(is_credit), -np.abs(pence), pence)


def _with_credit_column(pence: Pence, section: Section, layout: PaymentLayout, dated: Mask) -> Pence:
    """The amounts, with each figure in the column of credits as a negative payment, whatever its sign."""
    credits = np.abs(np.nan_to_num(AmountColumn(section.cells(layout.columns[ColumnRole.CREDIT])).pence))
    payments = np.abs(np.nan_to_num(pence))
    is_credit = (credits > 0) & ((payments == 0) | (payments == credits))
    for index in np.flatnonzero((credits > 0) & ~is_credit & dated)[:1]:
        raise DoubtError(f"has both a payment and a credit on row {section.number(index)}, so its amount is unclear")
    if np.count_nonzero(is_credit) > max(2, len(pence) / 2):
        raise DoubtError("has most of its amounts in a column of credits, so their sign is unclear")
    return np.where(is_credit, -credits, pence)
