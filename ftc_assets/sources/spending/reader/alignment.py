"""Puts headings over the columns that they belong to, where they are out of line or missing."""

from collections.abc import Iterator

from ftc_assets.sources.spending.reader.cells import ColumnContent
from ftc_assets.sources.spending.reader.headings import FIRM, ColumnRole, claim_of

TREASURY_HEADINGS = [
    *("Department family", "Entity", "Date", "Expense type", "Expense area", "Supplier", "Transaction number"),
    "Amount",
]

_WIDEST_SHIFTED = 40


def aligned_headings(headings: list[str], contents: list[ColumnContent]) -> list[str]:
    """The headings, each over its own column. A header that lacks one, or has one too many, is out of line."""
    amounts = _columns_of(ColumnRole.AMOUNT, headings)
    if not amounts or any(contents[column].money > 0.1 for column in amounts):
        return headings
    options = [
        shifted
        for shifted in _shifts(headings)
        for column in _columns_of(ColumnRole.AMOUNT, shifted)
        if contents[column].pence > 0.25 and column not in _columns_of(ColumnRole.OTHER_FIGURE, headings)
    ]
    return max(headings, *options, key=lambda option: _total_fit(option, contents)) if options else headings


def fits(headings: list[str], contents: list[ColumnContent]) -> bool:
    """Whether the cells bear out a header that was not written above them."""
    claims = zip(map(claim_of, headings), [*contents, *[ColumnContent([])] * len(headings)], strict=False)
    best: dict[ColumnRole, float] = {}
    for claim, content in claims:
        if claim and claim.weight >= FIRM and (content.filled or claim.role in (ColumnRole.DATE, ColumnRole.SUPPLIER)):
            best[claim.role] = max(best.get(claim.role, -2), _fit(claim.role, content))
    has_payments = (
        best.get(ColumnRole.AMOUNT, 0) > 0
        and best.get(ColumnRole.SUPPLIER, 1) != 0
        and best.get(ColumnRole.DATE, 1) > 0
    )
    return has_payments and min(best.values()) > -1 and sum(best.values()) > 0.6 * len(best)


def _shifts(headings: list[str]) -> Iterator[list[str]]:
    """The header with one or two headings added or dropped. Those that move the fewest come first."""
    for by in (1, 2):
        for place in reversed(range(min(len(headings), _WIDEST_SHIFTED))):
            yield [*headings[:place], *[""] * by, *headings[place:]][: len(headings)]
            yield [*headings[:place], *headings[place + by :], *[""] * by][: len(headings)]


def _columns_of(role: ColumnRole, headings: list[str]) -> list[int]:
    claims = enumerate(map(claim_of, headings))
    return [column for column, claim in claims if claim and claim.role is role and claim.weight >= FIRM]


def _total_fit(headings: list[str], contents: list[ColumnContent]) -> float:
    claims = zip(map(claim_of, headings), contents, strict=True)
    return sum(_fit(claim.role, content) for claim, content in claims if claim and claim.weight >= FIRM)


def _fit(role: ColumnRole, content: ColumnContent) -> float:
    """A score: above nothing where the cells bear the role out, and below where they belie it."""
    if not content.filled:
        return 0
    match role:
        case ColumnRole.AMOUNT:
            is_amount = content.numbers > 0.5 and (content.money or content.references < 0.9)
            return 2 if is_amount else -2
        case ColumnRole.DATE:
            return 1 if content.dates > 0.5 else -1
        case ColumnRole.SUPPLIER:
            return 1 + content.payees if content.names > 0.5 else -0.5
        case ColumnRole.TRANSACTION_NUMBER:
            return -1 if content.names > 0.5 or content.pence > 0.5 else 0.5
        case ColumnRole.ENTITY | ColumnRole.EXPENSE_TYPE | ColumnRole.EXPENSE_AREA | ColumnRole.DESCRIPTION:
            return 0.2 if content.names > 0.5 else -0.2
        case _:
            return 0
