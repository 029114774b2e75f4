"""What groups were paid."""

from collections import Counter
from decimal import Decimal

from duckdb import DuckDBPyConnection

from ftc_assets.linkage.words import NOISE_WORDS, all_words
from ftc_assets.queries import spending
from ftc_assets.queries.bodies import Record
from ftc_assets.queries.groups import Group
from ftc_assets.queries.listing import RowList
from ftc_assets.schema.groups import BODY_GROUP
from ftc_assets.schema.matching import SUPPLIER
from ftc_assets.storage.database import literal_list, records

GROUP_SPENDING_TABLES = (*spending.SPENDING_TABLES, BODY_GROUP, SUPPLIER)
"""The tables that these queries read."""


def paid_by_member(database: DuckDBPyConnection, group: Group, chosen: spending.PaymentFilter) -> list[Record]:
    """A row for each member and currency, largest first. A member that was not paid has one row, of nothing."""
    paid = spending.totals(database, "supplier", of=chosen).all()
    totals = spending.rolled_up([row | {"id": group.member_of[row["match_id"]]} for row in paid], "id")
    names, rows_of = {member["id"]: member["name"] for member in group.members}, Counter(row["id"] for row in totals)
    totals += [
        {"id": one, "currency": "GBP", "amount": Decimal("0.00"), "payments": 0} for one in names if not rows_of[one]
    ]
    return [{"id": row["id"], "name": names[row["id"]]} | row for row in totals]


def ranking(
    database: DuckDBPyConnection, chosen: spending.PaymentFilter = spending.EVERYTHING, *by: spending.Grouping
) -> RowList:
    """Each group's total, largest first within each period or publisher that `by` names.

    A body that is in no group counts alone, and unmatched names not at all.
    """
    within: list[spending.Grouping] = [grouping for grouping in by if grouping != "supplier"]
    paid = spending.totals(database, *within, "supplier", of=chosen)
    columns = "".join(f"{grouping.replace('-', '_')}, " for grouping in within)
    return RowList(
        database,
        f"""
        SELECT
            {columns} coalesce(body_group.group_id, match_id) AS group_id,
            min(coalesce(group_name, match_name)) AS group_name,
            currency, sum(amount) AS amount, sum(payments)::BIGINT AS payments, count(DISTINCT match_id) AS members_paid
        FROM ({paid.unordered}) LEFT JOIN body_group ON id = match_id
        WHERE match_id IS NOT NULL GROUP BY ALL
        """,
        f"{columns} currency <> 'GBP', currency, amount DESC, group_id",
    )


def lookalikes(database: DuckDBPyConnection, group: Group) -> list[Record]:
    """Each unmatched `supplier` that may be a member, with its `value`, largest first.

    It has a member as its candidate, or begins with the same two words as one. One word will do if it begins the head's
    name or several members', and most of the matched suppliers that begin with it are in the group.
    """
    words = f"[word FOR word IN {all_words('name')} IF word NOT IN {('', *NOISE_WORDS)}]"
    return records(
        database,
        f"""
        WITH
        member AS (SELECT {words} AS words, name = $head AS is_head FROM unnest($names::VARCHAR[]) AS _(name)),
        paid AS MATERIALIZED (
            SELECT *, {words} AS words, coalesce(match_id IN ({literal_list(group.ids)}), false) AS is_member
            FROM (SELECT *, supplier AS name, match_status = 'matched' AS is_matched FROM supplier_match)
        ),
        brand AS (
            SELECT words[1] FROM member GROUP BY ALL HAVING bool_or(is_head) OR count(*) > 1
            EXCEPT SELECT words[1] FROM paid WHERE is_matched GROUP BY ALL HAVING avg(is_member::INTEGER) < 0.5
        )
        SELECT supplier, value FROM paid JOIN supplier USING (supplier)
        WHERE NOT is_matched AND len(words) > 0
            AND (is_member OR words[1] IN (FROM brand) OR words[:2] IN (SELECT words[:2] FROM member))
        ORDER BY value DESC NULLS LAST, supplier
        """,
        head=group.name,
        names=[member["name"] for member in group.members if member["name"]],
    )
