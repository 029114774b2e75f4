"""What some payments come to, what that took in, and what it may lack."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from duckdb import DuckDBPyConnection

from ftc_assets.queries import spending
from ftc_assets.queries.bodies import Record
from ftc_assets.queries.criteria import Criteria
from ftc_assets.queries.formats import MOST_TOLD, money, some_of
from ftc_assets.queries.groups import group_notes
from ftc_assets.queries.lines import condition_for, roll_up_for
from ftc_assets.storage.database import literal_list
from ftc_assets.storage.manifest import Manifest
from ftc_assets.wording import counted

_ANY_UNDATED = "FROM payment_month_total WHERE month IS NULL LIMIT 1"


@dataclass(frozen=True)
class PaymentSum:
    database: DuckDBPyConnection
    chosen: spending.PaymentFilter

    @cached_property
    def by_publisher(self) -> list[Record]:
        return spending.totals(self.database, "publisher", of=self.chosen).all()

    @property
    def totals(self) -> list[Record]:
        return spending.rolled_up(self.by_publisher)

    @property
    def in_words(self) -> str:
        """Empty if there is no payment."""
        return _in_words(self.by_publisher)

    def notes(self, manifest: Manifest, with_doubts: bool = True) -> Iterator[str]:
        """Sentences to go with any list or total of them. A page links to the doubtful names itself."""
        chosen, payee = self.chosen, self.chosen.payee
        if payee and payee.group:
            yield from group_notes(manifest, payee.group)
        if payee and payee.doubtful and with_doubts:
            names = "; ".join(match["supplier"] for match in payee.doubtful)
            yield f"Payments to these may be its too, and count once `ftc review NAME` accepts them: {names}."
        if chosen.name:
            yield from self._names_found()
        if not (payee or chosen.flow or chosen.publisher) and len({row["publisher"] for row in self.by_publisher}) > 1:
            yield from self._transfers()
        if gaps := self._gaps():
            yield (
                f"The payers' files lack {counted(gaps, 'month')} in all, whole or in part. "
                "Each publisher's page lists them, as does the table spending_coverage."
            )
        if (chosen.criteria.first or chosen.criteria.last) and self.database.execute(_ANY_UNDATED).fetchall():
            undated = replace(chosen, criteria=replace(chosen.criteria, first=None, last=None), without=("date",))
            if left_out := PaymentSum(self.database, undated).in_words:
                yield f"Left out for having no date: {left_out}."

    def _names_found(self) -> Iterator[str]:
        if found := spending.totals(self.database, "supplier", of=self.chosen).page(MOST_TOLD + 1):
            yield f"The names that fit, as published: {some_of([row['supplier'] for row in found])}."
        if bodies := [f"{row['match_name']} ({row['match_id']})" for row in found[:MOST_TOLD] if row["match_id"]]:
            yield f"An id gives what a body was paid under all its names: {some_of(bodies)}."

    def _transfers(self) -> Iterator[str]:
        """The figures are given only where they cost no second reading of the lines."""
        if not roll_up_for(self.chosen, "payee_class"):
            yield "This includes any transfers, which a public payee may publish again. Totals by flow set them apart."
            return
        flows = spending.totals(self.database, "flow", of=self.chosen).all()
        bought, passed = (_in_words([row for row in flows if row["flow"] == one]) for one in ("purchase", "transfer"))
        if passed:
            yield f"Purchases: {bought or 'none'}. Transfers, which a public payee may publish again: {passed}."

    def _gaps(self) -> int:
        """A publisher that was asked about counts even if nothing of its was found, since a gap may be the cause."""
        chosen, first = self.chosen, self.chosen.criteria.first
        days = Criteria(first=first and first.replace(day=1), last=chosen.criteria.last)
        conditions = [spending.IS_GAP, *days.conditions((), "month", "")]
        if not chosen.publisher and (chosen.payee or chosen.supplier or chosen.name or chosen.file_id):
            conditions.append(f"publisher IN ({literal_list(row['publisher'] for row in self.by_publisher)})")
        conditions.append(condition_for(spending.PaymentFilter(publisher=chosen.publisher, year=chosen.year)))
        query = f"SELECT count(*) FROM spending_coverage WHERE {' AND '.join(conditions)}"
        return int(self.database.execute(query).fetchall()[0][0])


def _in_words(groups: list[Record]) -> str:
    return " and ".join(
        f"{money(total['amount'], total['currency'])} in {counted(total['payments'], 'payment')}"
        for total in spending.rolled_up(groups)
    )
