"""Decides which column of a table holds what, by scoring each column's heading and content together."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ftc_assets.sources.spending.reader import scores
from ftc_assets.sources.spending.reader.alignment import aligned_headings
from ftc_assets.sources.spending.reader.headings import FIRM, ColumnRole, HeadingClaim, claim_of, listed, words_of
from ftc_assets.sources.spending.reader.refusals import DoubtError
from ftc_assets.sources.spending.reader.rival_amounts import choose_amount
from ftc_assets.sources.spending.reader.scores import ColumnCandidate
from ftc_assets.sources.spending.reader.sections import Section

_NAMED_IN_WORDS = (ColumnRole.ENTITY, ColumnRole.EXPENSE_TYPE, ColumnRole.EXPENSE_AREA, ColumnRole.DESCRIPTION)
_BY_HEADING = (
    *_NAMED_IN_WORDS,
    ColumnRole.SUPPLIER_POSTCODE,
    ColumnRole.SUPPLIER_TYPE,
    ColumnRole.CURRENCY,
    ColumnRole.SIGN,
    ColumnRole.CREDIT,
)
_NOUNS = {ColumnRole.AMOUNT: "amount", ColumnRole.SUPPLIER: "supplier", ColumnRole.DATE: "date"}
_CLEAR_LEAD = 0.1
_MOST_PAYERS = 2


@dataclass
class PaymentLayout:
    """Which of a table's columns has each role."""

    headings: list[str]
    """Each over the column that it belongs to."""
    columns: dict[ColumnRole, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def heading(self, role: ColumnRole) -> str:
        return self.headings[self.columns[role]] if role in self.columns else ""


def find_layout(section: Section) -> PaymentLayout:
    written = [section.heading(column) for column in range(section.grid.width)]
    layout = PaymentLayout(aligned_headings(written, section.contents))
    if layout.headings != written:
        layout.notes.append("The headings stand over the wrong columns; the cells were followed.")
    free = [
        ColumnCandidate(column, heading, claim_of(heading), content)
        for column, (heading, content) in enumerate(zip(layout.headings, section.contents, strict=True))
        if heading or content.filled
    ]
    everyone = list(free)

    def place(role: ColumnRole, chosen: ColumnCandidate | None) -> None:
        if chosen:
            layout.columns[role] = chosen.column
            free.remove(chosen)
            if role in _NOUNS and not chosen.weight(role):
                layout.notes.append(
                    f"No heading names the {_NOUNS[role]}; it was read from column {chosen.column + 1}."
                )

    place(ColumnRole.AMOUNT, _amount(section, layout, free))
    place(ColumnRole.DATE, _best(free, scores.date))
    place(ColumnRole.SUPPLIER, _supplier(layout, free, everyone))
    suppliers = section.contents[layout.columns[ColumnRole.SUPPLIER]]
    place(ColumnRole.TRANSACTION_NUMBER, _best(free, lambda one: scores.transaction_number(one, suppliers)))
    free[:] = map(_reconsidered, free)
    for role in _BY_HEADING:
        place(role, _by_heading(free, role))
    return layout


def _best(candidates: list[ColumnCandidate], score: Callable[[ColumnCandidate], float]) -> ColumnCandidate | None:
    """The leftmost of those with the highest score, if that is above nothing."""
    scored = [(score(one), one) for one in candidates]
    points, best = max(scored, key=lambda pair: pair[0], default=(0, None))
    return best if points > 0 else None


def _amount(section: Section, layout: PaymentLayout, free: list[ColumnCandidate]) -> ColumnCandidate:
    points = {one.column: scores.amount(one) for one in free}
    best = max(points.values(), default=0)
    if best >= FIRM:
        claimants = [one for one in free if points[one.column] >= FIRM]
        # A column that is mostly gaps may hold the invoices' totals, beside their lines under an unknown heading.
        fullest = max(one.content.filled for one in claimants)
        fuller = [one for one in free if not one.claim and points[one.column] and one.content.filled > fullest + 0.3]
        return choose_amount(section, claimants + fuller)
    likely = [one for one in free if points[one.column] > max(0, best - _CLEAR_LEAD)]
    if not likely or (len(likely) > 1 and not all(one.weight(ColumnRole.AMOUNT) for one in likely)):
        raise DoubtError(f"has no column that is clearly the amount among {listed(layout.headings)}")
    return max(likely, key=lambda one: points[one.column])


def _supplier(layout: PaymentLayout, free: list[ColumnCandidate], everyone: list[ColumnCandidate]) -> ColumnCandidate:
    points = scores.suppliers(free, everyone)
    ranked = sorted(free, key=lambda one: -points[one.column])
    first, second = [*sorted(points.values(), reverse=True), 0, 0][:2]
    if first < scores.LEAST_FOR_SUPPLIER or (first - second < _CLEAR_LEAD and _are_unclaimed(ranked[:2])):
        raise DoubtError(f"has no column that is clearly the supplier among {listed(layout.headings)}")
    content = ranked[0].content
    if content.filled and content.names < 0.5:
        layout.notes.append("The file gives its suppliers' codes and not their names.")
    return ranked[0]


def _are_unclaimed(candidates: list[ColumnCandidate]) -> bool:
    return len(candidates) > 1 and not any(one.weight(ColumnRole.SUPPLIER) for one in candidates)


def _reconsidered(one: ColumnCandidate) -> ColumnCandidate:
    """The column, with the claim that its cells show: `Organisation` may be the payer, and `Department` a part."""
    words = words_of(one.heading)
    if words.removesuffix(" name") in ("organisation", "entity", "company") and one.content.is_repetitive:
        return one._replace(claim=HeadingClaim(ColumnRole.ENTITY, 0.85))
    if words in ("department", "dept") and one.content.distinct > _MOST_PAYERS:
        return one._replace(claim=HeadingClaim(ColumnRole.EXPENSE_AREA, 0.7))
    return one


def _by_heading(free: list[ColumnCandidate], role: ColumnRole) -> ColumnCandidate | None:
    """The column whose heading claims the role. Of two, one is often empty, or holds codes for the other's names."""
    # `Credit note` may stand over the notes' numbers.
    claimants = [
        one for one in free if one.weight(role) and not (role is ColumnRole.CREDIT and one.content.references > 0.5)
    ]

    def score(one: ColumnCandidate) -> float:
        return one.weight(role) + (one.content.filled * (one.content.names if role in _NAMED_IN_WORDS else 1) > 0.3)

    return claimants[0] if len(claimants) == 1 else _best(claimants, score)
