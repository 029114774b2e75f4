"""The distinct parties that play one role in one table."""

from ftc_assets.pipeline.revision import Revision
from ftc_assets.pipeline.step import Run
from ftc_assets.reading.values import POSTCODE
from ftc_assets.schema.matching import PARTY, SUPPLIER, SUPPLIER_ROLE
from ftc_assets.schema.payment_totals import SUPPLIER_TOTAL
from ftc_assets.schema.roles import Role
from ftc_assets.schema.table import Keeps, Table
from ftc_assets.storage.database import quoted
from ftc_assets.storage.draft import Draft
from ftc_assets.wording import counted

_SUPPLIERS = """
    SELECT name AS supplier, postcode, records AS payments, value, first_date AS first_paid, last_date AS last_paid
    FROM listed
"""


def list_parties(table: Table, role: Role, run: Run) -> Draft | None:
    if not run.manifest.files_of(table) and not run.previous.version:
        return None
    database = run.connect()
    if (revision := Revision(run, database)).is_partial:
        revision.touch(f"FROM changed_{table.name}")
    database.execute(f"CREATE TEMP TABLE listed AS {_parties(table, role, revision.among(role.party))}")
    revision.save(PARTY, "FROM listed")
    if role is SUPPLIER_ROLE:
        revision.save(SUPPLIER, _SUPPLIERS)
    return revision.draft(counted(revision.count(PARTY), role.name))


def _mentions(table: Table, role: Role, wanted: str) -> str:
    """Totals for each party, name, postcode and set of ids."""
    if table is SUPPLIER_TOTAL:
        records, first, last = "sum(payments)", "first_paid", "last_paid"
    else:
        date, month = (quoted(column) if column else "NULL" for column in (role.date, role.month))
        date = f"if({quoted(role.stray_date)}, NULL, {date})" if role.stray_date else date
        first = last = f"coalesce({date}::DATE, last_day({month}::DATE))"
        records = "count(*)"
    amount = quoted(role.amount) if role.amount else "NULL"
    in_sterling = f"{quoted(role.currency)} = 'GBP'" if role.currency else "true"
    is_current = "valid_to IS NULL" if table.keeps is Keeps.VERSIONS else "true"
    return f"""
        SELECT
            {role.party} AS party,
            {quoted(role.name_column)} AS name,
            {role.compact_postcode} AS compact,
            [{", ".join(role.stated_ids)}]::VARCHAR[] AS ids,
            {records} AS records,
            sum({amount}::DECIMAL(38, 2)) FILTER ({in_sterling}) AS value,
            min({first}) AS first_date,
            max({last}) AS last_date
        FROM {quoted(table.name)} WHERE {is_current} AND {wanted} GROUP BY 1, 2, 3, 4
    """


def _parties(table: Table, role: Role, wanted: str) -> str:
    return f"""
        WITH mention AS ({_mentions(table, role, wanted)})
        SELECT
            '{role.name}' AS role,
            party,
            min(name) AS name,
            arg_min(compact[:-4] || ' ' || compact[-3:], (-records, compact))
                FILTER (regexp_full_match(compact, '{POSTCODE}')) AS postcode,
            list_filter(min(ids), lambda id: id IS NOT NULL) AS ids,
            sum(records)::BIGINT AS records,
            coalesce(sum(value), 0) AS value,
            min(first_date) AS first_date,
            max(last_date) AS last_date
        FROM mention WHERE party IS NOT NULL GROUP BY party ORDER BY party
    """
