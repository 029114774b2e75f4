"""Finds the tables that give again what another table in the same file gives."""

from collections import Counter, defaultdict

import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets.sources.spending.reader.lines import Lines
from ftc_assets.sources.spending.reader.refusals import DoubtError

_BEYOND_COINCIDENCE = 5


def without_restatements(tables: list[Lines], notes: list[str]) -> list[Lines]:
    if len(tables) < 2:
        return tables
    return _without_copied_sheets(_without_summaries(tables, notes), notes)


def _rows(table: pa.Table, *columns: str) -> list[tuple[object, ...]]:
    return list(zip(*(table[column].to_pylist() for column in columns), strict=True))


def _is_undated(table: pa.Table) -> bool:
    return bool(table["date"].null_count == len(table))


def _without_summaries(tables: list[Lines], notes: list[str]) -> list[Lines]:
    """A pivot table gives the same money again, by supplier and without dates."""
    dated = [lines.table for lines in tables if not _is_undated(lines.table)]
    if len(dated) in (0, len(tables)):
        return tables
    details = pa.concat_tables(dated)
    sums = {pc.sum(table["amount"]).as_py() for table in (*dated, details)}
    by_supplier = set(_rows(details.group_by("supplier").aggregate([("amount", "sum")]), "supplier", "amount_sum"))

    def is_summary(table: pa.Table) -> bool:
        return pc.sum(table["amount"]).as_py() in sums or by_supplier.issuperset(_rows(table, "supplier", "amount"))

    kept = [lines for lines in tables if not (_is_undated(lines.table) and is_summary(lines.table))]
    dated_sheets = {lines.sheet for lines in tables if not _is_undated(lines.table)}
    for lines in kept:
        if lines.sheet not in dated_sheets and not lines.has_date_column:
            raise DoubtError(f"has amounts with no dates on sheet {lines.sheet!r}, which may not be payments")
    if len(kept) < len(tables):
        notes.append("A table that sums up the payments was left out.")
    return kept


def _without_copied_sheets(tables: list[Lines], notes: list[str]) -> list[Lines]:
    """An exact copy counts once. Between a working sheet and a published one, the reader cannot choose."""
    sheets: dict[str, Counter[tuple[object, ...]]] = defaultdict(Counter)
    dated = [lines for lines in tables if not _is_undated(lines.table)]
    are_numbered = all(lines.table["transaction_number"].null_count < len(lines.table) for lines in dated)
    compared = ["date", "supplier", "amount", *(["transaction_number"] if are_numbered else [])]
    for lines in dated:
        sheets[lines.sheet].update(_rows(lines.table, *compared))
    first_on: dict[tuple[object, ...], str] = {}
    copies = set()
    for name, own in sheets.items():
        shared = Counter(first_on[payment] for payment in own if payment in first_on)
        for other, count in shared.most_common(1):
            if own == sheets[other]:
                copies.add(name)
                notes.append(f"Sheet {name!r} is a copy of {other!r}, and was left out.")
            elif count >= max(_BEYOND_COINCIDENCE, min(len(own), len(sheets[other])) / 2):
                raise DoubtError(f"has many of the same payments on two sheets, {other!r} and {name!r}, but not all")
        first_on |= dict.fromkeys(own.keys() - first_on.keys(), name)
    return [lines for lines in tables if lines.sheet not in copies]
