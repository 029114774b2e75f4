"""Tells a nil return from other files in which no payment was found."""

import re
from itertools import chain

from ftc_assets.reading.files import InputFile, Kind
from ftc_assets.reading.money import parse_amount
from ftc_assets.sources.spending.reader.cells import is_money
from ftc_assets.sources.spending.reader.headings import ColumnRole, claim_of, names_another_table
from ftc_assets.sources.spending.reader.refusals import NotSpendingError
from ftc_assets.sources.spending.reader.sections import Section
from ftc_assets.sources.spending.titles import STANDARD_THRESHOLD

_NIL = re.compile(
    r"\bnil+\b|^none\b|\bnothing\b|(\b(no|null|zero|not (\w+ ){1,2}any)|^0) (?!of )(\S+ ){0,3}"
    r"(spend|spending|payments?|transa\w+|expenditure|invoices?|items?|returns?|data|entries|records|results|activity)\b",
    re.IGNORECASE,
)
_ABOUT_SPENDING = re.compile(
    r"spend|expenditure|25,?000|25 ?k|transaction|payment|invoice|supplier|entity|nil return", re.IGNORECASE
)
_ERROR_CELL = re.compile(r"#(REF|VALUE|N/A|NAME|DIV|NUM|NULL|ERROR)")
_NO_SUPPLIER = {"", "n/a", "na", "not applicable", "total", "totals", "grand total"}
_MOST_ROWS = 30
_MOST_REMARKS = 4


def says_nil(cells: list[str]) -> bool:
    return any(_NIL.search(cell[:500]) for cell in cells)


def names_nobody(supplier: str) -> bool:
    return supplier.strip(" -0:").lower() in _NO_SUPPLIER


def require_nil_return(file: InputFile, sections: list[Section]) -> None:
    """Refuse a file without payments, unless it says that it is a nil return or its table is simply empty."""
    texts = {section: section.texts(slice(None)) for section in sections}
    rows = [row for section in sections for row in (*section.grid.rows(section.header_rows), *texts[section])]
    headed = [section for section in sections if section.is_plainly_headed and not section.is_another_table]
    if file.kind is Kind.MARKUP and not headed:
        raise NotSpendingError(file.name, "is a web page or other markup, not a spreadsheet")
    if any(_ERROR_CELL.match(cell) for row in rows for cell in row):
        raise NotSpendingError(file.name, "holds spreadsheet errors in place of payments")
    for section in headed:
        if (index := _first_entry(section, texts[section])) is not None:
            number = section.number(index)
            raise file.unreadable(f"has entries, from row {number} on, but none that can be read as a payment")
    if not headed and not _is_nil_statement(file, rows):
        raise NotSpendingError(
            file.name, "has no table with a supplier and an amount, and does not say that it is a nil return"
        )


def _first_entry(section: Section, rows: list[list[str]]) -> int | None:
    """The first row that names a supplier or a sum, or the first of more rows than could be remarks."""
    roles = [claim.role if claim else None for claim in map(claim_of, section.headings)]
    remarks = []
    for index, row in enumerate(rows):
        cells = list(zip(roles, row, strict=False))
        has_supplier = not all(names_nobody(cell) for role, cell in cells if role is ColumnRole.SUPPLIER)
        has_money = any(is_money(cell) and parse_amount(cell) != 0 for cell in row)
        if any(map(_is_a_sum, row)) or ((has_money or has_supplier) and not says_nil(row)):
            return index
        # The payer's name is often filled down an empty table.
        has_more = not all(names_nobody(cell) for role, cell in cells if role is not ColumnRole.ENTITY)
        if (has_more or len(rows) > _MOST_ROWS) and not says_nil(row) and not all(map(names_nobody, row)):
            remarks.append(index)
    return remarks[0] if len(remarks) > (_MOST_ROWS if any(map(says_nil, rows)) else _MOST_REMARKS) else None


def _is_nil_statement(file: InputFile, rows: list[list[str]]) -> bool:
    if len(rows) > _MOST_ROWS or not any(map(says_nil, rows)) or any(map(_is_a_sum, chain(*rows))):
        return False
    text = " ".join(chain(*rows))
    is_about_spending = len(rows) == 1 or _ABOUT_SPENDING.search(f"{text} {file.name if len(rows) <= 3 else ''}")
    return bool(is_about_spending) and not names_another_table(text)


def _is_a_sum(cell: str) -> bool:
    """Whether it is money, other than nothing or the threshold that a title gives."""
    return is_money(cell) and parse_amount(cell) not in (0, 250, 500, STANDARD_THRESHOLD)
