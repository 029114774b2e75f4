"""The share of payments, value and suppliers that was matched."""

from duckdb import DuckDBPyConnection

from ftc_assets.pipeline.revision import Revision
from ftc_assets.pipeline.step import Run
from ftc_assets.pipeline.touched import Traces
from ftc_assets.schema.matching import MATCH_EVALUATION, SUPPLIER_MATCH
from ftc_assets.schema.payees import CLASS_OF_A_LINE, flow_of
from ftc_assets.schema.payment_totals import SUPPLIER_TOTAL
from ftc_assets.storage.database import column_list
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.patches import NET

_PAID = SUPPLIER_TOTAL.only("supplier", "publisher", "redacted", "currency", "payments", "amount")
_VERDICTS = SUPPLIER_MATCH.only("supplier", "match_status", "match_type", "payee_class")
READS = (SUPPLIER_TOTAL, SUPPLIER_MATCH)
TRACES: Traces = {read: (*read.columns, NET) for read in (_PAID, _VERDICTS)}

_WHOLE = [f"FROM {table.name}" for table in READS]
_MEASURES = ("payments", "value", "suppliers")
_FIGURES = (*_MEASURES, *(f"{measure}_matched" for measure in _MEASURES))

# Every figure is a sum over suppliers, so those that changed can be taken out and put back.
_TALLY = f"""
    WITH pair AS NOT MATERIALIZED (
        SELECT
            supplier, publisher, payments AS lines, if(currency = 'GBP', amount, 0) AS pounds,
            {CLASS_OF_A_LINE} AS class, {flow_of("class")} AS flow,
            if(match_status = 'matched', coalesce(match_type, 'Unknown'), NULL) AS type
        FROM ({{}}) LEFT JOIN ({{}}) USING (supplier)
    ),
    paid AS MATERIALIZED (
        SELECT supplier, class, flow, type, sum(lines) AS lines, sum(pounds) AS pounds FROM pair GROUP BY ALL
    ),
    scoped AS (
        SELECT 'overall' AS scope, NULL::VARCHAR AS name, supplier, type, lines, pounds FROM paid
        UNION ALL SELECT 'purchases', NULL, supplier, type, lines, pounds FROM paid WHERE flow = 'purchase'
        UNION ALL SELECT 'class', class, supplier, type, lines, pounds FROM paid
        UNION ALL SELECT 'type', type, supplier, type, lines, pounds FROM paid WHERE type IS NOT NULL
        UNION ALL SELECT 'publisher', publisher, supplier, type, lines, pounds FROM pair
    )
    SELECT
        scope, name, sum(lines) AS payments, sum(pounds) AS value, count(supplier) AS suppliers,
        sum(lines) FILTER (is_matched) AS payments_matched, sum(pounds) FILTER (is_matched) AS value_matched,
        count(*) FILTER (is_matched) AS suppliers_matched
    FROM (
        SELECT scope, name, supplier, type IS NOT NULL AS is_matched, sum(lines) AS lines, sum(pounds) AS pounds
        FROM scoped GROUP BY ALL
    )
    GROUP BY ALL
"""
_EVALUATION = f"""
    WITH summed AS (
        SELECT scope, name, {", ".join(f"coalesce(sum(if(is_gone, -{n}, {n})), 0) AS {n}" for n in _FIGURES)}
        FROM ({{}}) GROUP BY ALL
    )
    SELECT *, {", ".join(f"{name}_matched / nullif({name}, 0) AS {name}_share" for name in _MEASURES)}
    FROM (
        FROM summed WHERE scope <> 'type' AND payments > 0
        UNION ALL BY NAME
        FROM (SELECT * EXCLUDE ({column_list(_MEASURES)}) FROM summed WHERE scope = 'type' AND payments_matched > 0),
            (SELECT {column_list(_MEASURES)} FROM summed WHERE scope = 'overall')
    )
    ORDER BY scope, value_matched DESC, name
"""


def build_evaluation(run: Run) -> Draft | None:
    if not run.manifest.files_of(SUPPLIER_MATCH):
        return None
    database = run.connect()
    revision = Revision(run, database)
    tallies = _changes(revision, database) if revision.is_partial else [(_TALLY.format(*_WHOLE), False)]
    parts = " UNION ALL BY NAME ".join(f"SELECT *, {is_gone} AS is_gone FROM ({rows})" for rows, is_gone in tallies)
    table = MATCH_EVALUATION.conform(database.sql(_EVALUATION.format(parts)).to_arrow_table())
    shares = [
        f"{rates[f'{measure}_share'] or 0:.1%} of {measure}"
        for rates in table.to_pylist()
        if rates["scope"] == "purchases"
        for measure in _MEASURES
    ]
    return Draft(f"matched {', '.join(shares) or 'nothing'}, leaving out transfers", tables={MATCH_EVALUATION: [table]})


def _changes(revision: Revision, database: DuckDBPyConnection) -> list[tuple[str, bool]]:
    """The last figures, and those of the changed suppliers now and before; each with whether it is to be taken out."""
    revision.touch(" UNION ALL ".join(f"SELECT supplier FROM changed_{table.name}" for table in READS))
    wanted = [revision.among("supplier")]
    if database.sql(f"FROM changed_{SUPPLIER_TOTAL.name} WHERE supplier IS NULL").fetchall():
        wanted.append("supplier IS NULL")
    now = {read: f"touched_{read.table.name}" for read in (_PAID, _VERDICTS)}
    for read, name in now.items():
        rows = (f"SELECT {column_list(read.columns)} FROM {read.table.name} WHERE {one}" for one in wanted)
        database.execute(f"CREATE TEMP TABLE {name} AS {' UNION ALL '.join(rows)}")
    return [
        (revision.last(MATCH_EVALUATION), False),
        (_TALLY.format(*(f"FROM {name}" for name in now.values())), False),
        (_TALLY.format(*(revision.before(f"FROM {name}", read) for read, name in now.items())), True),
    ]
