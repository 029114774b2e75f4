"""Whose income from government changed between two years."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from duckdb import DuckDBPyConnection

from ftc_assets.errors import FtcError
from ftc_assets.queries import spending
from ftc_assets.queries.lines import condition_for, rows_with
from ftc_assets.queries.listing import RowList
from ftc_assets.reading.typed_criteria import DaySpan, typed_year
from ftc_assets.schema.groups import BODY_GROUP
from ftc_assets.schema.matching import PARTY_CLUSTER
from ftc_assets.schema.payees import flow_of
from ftc_assets.storage.database import records
from ftc_assets.wording import counted

COMPARISON_TABLES = (*spending.SPENDING_TABLES, PARTY_CLUSTER, BODY_GROUP)
"""The tables that these queries read."""

Compared = Literal["supplier", "publisher", "group"]

_PAYEES = """
    LEFT JOIN (
        SELECT
            supplier, payee_class, if(is_matched, match_id, NULL) AS match_id,
            if(is_matched, match_name, NULL) AS match_name
        FROM (SELECT *, match_status = 'matched' AS is_matched FROM supplier_match SEMI JOIN paid USING (supplier))
    ) USING (supplier)
    LEFT JOIN (SELECT party AS supplier, cluster FROM party_cluster) USING (supplier)
"""
_ID_NAME_AND_JOINS = {
    "supplier": ("match_id", "coalesce(match_name, cluster, supplier)", _PAYEES),
    "publisher": ("publisher", "spending_publisher.name", "LEFT JOIN spending_publisher USING (publisher)"),
    "group": (
        "coalesce(group_id, match_id)",
        "coalesce(group_name, match_name, cluster, supplier)",
        f"{_PAYEES} LEFT JOIN (SELECT id AS match_id, group_id, group_name FROM body_group) USING (match_id)",
    ),
}
_MOST_NAMES_TOLD = 5


@dataclass(frozen=True)
class Comparison:
    """Some payments in two years. A publisher's month counts only if it is whole, or a nil return, in both.

    Otherwise a file that is missing, or not yet published, would pass for a fall in every supplier's income.
    """

    database: DuckDBPyConnection
    chosen: spending.PaymentFilter
    before: DaySpan
    after: DaySpan

    @classmethod
    def typed(
        cls, database: DuckDBPyConnection, chosen: spending.PaymentFilter, year: str, against: str | None = None
    ) -> "Comparison":
        """By default, against the year before."""
        one = typed_year(year)
        before, after = sorted([one, typed_year(against) if against else one.year_before()])
        if before == after or before.first.month != after.first.month:
            raise FtcError("Compare two different calendar years, or two different financial years.")
        if chosen.year or chosen.criteria.first or chosen.criteria.last:
            raise FtcError("A comparison covers its two years, so it takes no other year or dates.")
        return cls(database, chosen, before, after)

    def changes(self, by: Compared = "supplier") -> RowList:
        """`before`, `after`, `change` and `percent` for each `name`: sterling first, then the largest rise or fall.

        A body's names are taken together, under its `id`, and so are the spellings of a name that is not matched.
        `change_in_transfers` is the part of `change` that went to public bodies and Exchequer accounts.
        """
        span = replace(self.chosen.criteria, first=self.before.first, last=self.after.last)
        parties = ("publisher", "payee_class") if by == "publisher" else ("supplier",)
        rows, _ = rows_with(self.database, replace(self.chosen, criteria=span), "publisher", "month", *parties)
        org_id, name, joins = _ID_NAME_AND_JOINS[by]
        is_after = f"month > DATE '{self.before.last}'"
        return RowList(
            self.database,
            f"""
            WITH paid AS MATERIALIZED (
                SELECT
                    {", ".join(parties)}, currency,
                    sum(if({is_after}, 0, amount)) AS earlier, sum(if({is_after}, amount, 0)) AS later
                FROM ({rows})
                SEMI JOIN (SELECT publisher, unnest(months) AS month FROM ({self._months}) WHERE in_both)
                    USING (publisher, month)
                GROUP BY ALL
            )
            SELECT
                {org_id} AS id, min({name}) AS name, currency, sum(earlier) AS before, sum(later) AS after,
                after - before AS change, if(before > 0, round(100 * change / before, 1), NULL) AS percent,
                sum(if({flow_of("payee_class")} = 'transfer', later - earlier, 0)) AS change_in_transfers
            FROM paid {joins} GROUP BY {org_id}, if({org_id} IS NULL, {name}, NULL), currency
            """,
            "currency <> 'GBP', currency, abs(change) DESC, name, id",
        )

    def notes(self) -> Iterator[str]:
        """Sentences on what was compared, and what was left out."""
        payers = records(
            self.database,
            f"""
            SELECT min(name) AS name, count(*) FILTER (in_both) AS compared
            FROM ({self._months}) JOIN spending_publisher USING (publisher)
            WHERE {condition_for(spending.PaymentFilter(publisher=self.chosen.publisher))}
            GROUP BY publisher ORDER BY compared, name
            """,
        )
        years = f"{self.before.as_year} and {self.after.as_year}"
        if not (months := sum(payer["compared"] for payer in payers)):
            yield f"Nothing can be compared: no publisher's files cover the same month in both {years}."
            return
        whose = counted(sum(payer["compared"] > 0 for payer in payers), "publisher")
        yield f"Only months that a publisher covers in both {years} count: {counted(months, 'month')} of {whose}."
        if short := [f"{payer['name']} ({payer['compared']})" for payer in payers if payer["compared"] < 12]:
            more = f"; and {len(short) - _MOST_NAMES_TOLD:,} more" if len(short) > _MOST_NAMES_TOLD else ""
            yield f"These have fewer than 12 such months: {'; '.join(short[:_MOST_NAMES_TOLD])}{more}."

    @property
    def _months(self) -> str:
        """Each publisher and month of the year, with those of its two `months` that are covered."""
        within = " OR ".join(f"month BETWEEN '{one.first}' AND '{one.last}'" for one in (self.before, self.after))
        covered = f"FILTER (NOT {spending.IS_GAP})"
        return f"""
            SELECT publisher, list(month) {covered} AS months, count(*) {covered} = 2 AS in_both
            FROM spending_coverage WHERE {within} GROUP BY publisher, month(month)
        """
