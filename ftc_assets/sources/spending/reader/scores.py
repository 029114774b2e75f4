"""How well a column suits each of the roles that a payment cannot do without, from 0 to about 1.

A heading that the cells bear out scores highest. Cells alone score less, and a heading alone least.
"""

from typing import NamedTuple

from ftc_assets.sources.spending.reader.cells import ColumnContent
from ftc_assets.sources.spending.reader.headings import FIRM, ColumnRole, HeadingClaim, is_unnamed, words_of

LEAST_FOR_SUPPLIER = 0.3

_UNMISTAKABLE = 0.8
"""The weight of a heading that can only mean the supplier."""
_ENOUGH_TO_JUDGE = 20
_FIGURES = (ColumnRole.AMOUNT, ColumnRole.OTHER_FIGURE, ColumnRole.CREDIT)
_IN_WORDS = (
    ColumnRole.ENTITY,
    ColumnRole.EXPENSE_TYPE,
    ColumnRole.EXPENSE_AREA,
    ColumnRole.DESCRIPTION,
    ColumnRole.SUPPLIER_TYPE,
    ColumnRole.OTHER,
)


class ColumnCandidate(NamedTuple):
    column: int
    heading: str
    claim: HeadingClaim | None
    content: ColumnContent

    def weight(self, *roles: ColumnRole) -> float:
        """How firmly its heading claims one of these roles."""
        return self.claim.weight if self.claim and self.claim.role in roles else 0


def amount(one: ColumnCandidate) -> float:
    content = one.content
    if weight := one.weight(ColumnRole.AMOUNT):
        if not content.numbers:
            return 0.05 if content.names > 0.5 else 0.1
        if content.names + content.written_dates > 0.5:
            return 0.15
        holds_something_else = not content.money and (_holds_references(content) or _is_day_paid(one))
        return 0.25 if holds_something_else else weight
    if one.weight(*_FIGURES, ColumnRole.DATE) or content.numbers < 0.8 or not "".join(content.texts).strip("0.£"):
        return 0
    if content.pence > 0.25:
        return 0.4 * content.filled
    return 0.2 * (is_unnamed(one.heading) and content.filled > 0.8 and content.money > 0)


def _holds_references(content: ColumnContent) -> bool:
    return content.references > 0.9 and content.numbers > 0.5


def date(one: ColumnCandidate) -> float:
    content = one.content
    if content.names > 0.7 and one.weight(ColumnRole.DATE) and content.payees:
        return 0
    if weight := one.weight(ColumnRole.DATE):
        if content.dates * content.filled <= 0.3:
            # A period is seldom a day, and a day in an unusual spelling is tried again later.
            return 0.2 * weight * (0.1 + content.filled)
        # One day for every row may be that of the report.
        return weight - 0.05 * content.is_constant
    if content.filled < 0.5 or content.names > 0.2:
        return 0
    if _is_day_paid(one):
        return 0.9
    holds_year_first = all(len(cell) == 8 and cell.startswith("20") for cell in content.texts) and content.dates > 0.9
    return 0.3 * (content.written_dates > 0.8 or (not one.claim and (content.holds_day_counts or holds_year_first)))


def _is_day_paid(one: ColumnCandidate) -> bool:
    """Whether a heading such as `Paid`, which may be an amount's, stands over dates."""
    is_about_paying = words_of(one.heading) in ("paid", "payment", "when paid")
    return is_about_paying and (one.content.written_dates > 0.5 or one.content.holds_day_counts)


def suppliers(free: list[ColumnCandidate], everyone: list[ColumnCandidate]) -> dict[int, float]:
    """Each column's score. They depend on each other, as names are known by the codes and the columns beside them."""
    claimants = [one for one in free if one.weight(ColumnRole.SUPPLIER)]
    points = dict.fromkeys((one.column for one in free), 0.0) | {one.column: _claimed(one) for one in claimants}
    if max(points.values(), default=0) > 1:
        return points
    codes = [one for one in claimants if one.content.filled and one.content.names < 0.5]
    is_held = any(
        one.weight(ColumnRole.SUPPLIER) >= _UNMISTAKABLE and one.content.names * one.content.filled > 0.5
        for one in claimants
    )
    worded = [one for one in free if one.content.names > 0.7]
    most_varied = max((one.content.distinct for one in worded), default=0)
    is_headed = any(one.claim for one in everyone)
    usual_place = None if claimants else _treasury_place(everyone)
    for one in (one for one in worded if one not in claimants):
        content = one.content
        if is_held or (one.weight(*_IN_WORDS) and not is_unnamed(one.heading)):
            # To overrule a heading takes many companies' names.
            points[one.column] = 0.6 * (content.companies * content.filled >= 0.25)
            continue
        evidence = (
            0.7 * min(1, 4 * content.payees * content.filled)
            + max((_spells_out(one, code) for code in codes), default=0)
            + 0.45 * (one.column == usual_place)
            + 0.2 * (content.distinct == most_varied and not content.is_constant)
            + 0.15 * (is_headed and (is_unnamed(one.heading) or bool(one.claim)))
        )
        points[one.column] = 0.9 * min(1, evidence) + 0.1 * max(0, evidence - 1)
    return points


def _spells_out(names: ColumnCandidate, codes: ColumnCandidate) -> float:
    return 0.45 + 0.15 * (names.column == codes.column + 1) if names.content.goes_with(codes.content) else 0


def _claimed(one: ColumnCandidate) -> float:
    content, weight = one.content, one.weight(ColumnRole.SUPPLIER)
    if not content.filled:
        return LEAST_FOR_SUPPLIER * (weight >= FIRM)
    if weight < FIRM and content.is_repetitive:
        return LEAST_FOR_SUPPLIER * (words_of(one.heading) == "name" or content.names < 0.5 or content.payees > 0)
    if content.names < 0.5:
        return 0.35 + 0.05 * weight + 0.3 * content.names
    points = (weight + min(1, content.names + 0.2)) / 2 + 0.3 * min(1, 4 * content.payees)
    is_unlike_names = len(content.texts) >= _ENOUGH_TO_JUDGE and (
        not content.payees or (content.is_repetitive and weight < _UNMISTAKABLE)
    )
    return points * (0.58 if is_unlike_names else 1) * min(1, 0.5 + content.filled)


def _treasury_place(everyone: list[ColumnCandidate]) -> int | None:
    """The column between the expense area and the transaction number, where the Treasury's order has the supplier."""
    roles = {one.column: one.claim.role for one in everyone if one.claim}
    between = (column + 1 for column, role in roles.items() if role is ColumnRole.EXPENSE_AREA)
    return next((column for column in between if roles.get(column + 1) is ColumnRole.TRANSACTION_NUMBER), None)


def transaction_number(one: ColumnCandidate, suppliers: ColumnContent) -> float:
    """Its score as what tells payments apart. One number for many suppliers does not, nor a supplier's own code."""
    content = one.content
    if content.is_constant and suppliers.distinct > 2:
        return 0
    if weight := one.weight(ColumnRole.TRANSACTION_NUMBER):
        if weight < FIRM and (content.names > 0.5 or content.distinct < suppliers.distinct):
            return 0
        return weight * (1 if content.filled > 0.3 else 0.3) * (0.4 if content.names > 0.8 else 1)
    is_unexplained = not one.claim and is_unnamed(one.heading)
    if not is_unexplained or content.filled < 0.8 or content.references < 0.8:
        return 0
    tells_payments_apart = content.distinct >= max(suppliers.distinct, len(content.texts) / 2)
    is_suppliers_own = suppliers.distinct < len(content.texts) and content.distinct == suppliers.distinct
    return 0.2 * content.distinct / len(content.texts) * (tells_payments_apart and not is_suppliers_own)
