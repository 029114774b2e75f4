"""The share of payments, value and suppliers that was matched."""

from ftc_assets.pipeline.step import Run
from ftc_assets.schema.matching import MATCH_EVALUATION, SUPPLIER_MATCH
from ftc_assets.schema.payment_totals import SUPPLIER_TOTAL
from ftc_assets.storage.draft import Draft

READS = (SUPPLIER_TOTAL, SUPPLIER_MATCH)

_EVALUATION = """
    WITH paid AS MATERIALIZED (
        SELECT
            publisher, supplier, lines, pounds,
            if(match_status = 'matched', coalesce(match_type, 'Unknown'), NULL) AS type
        FROM (
            SELECT
                publisher, supplier, sum(payments) AS lines,
                coalesce(sum(amount) FILTER (currency = 'GBP'), 0) AS pounds
            FROM payment_supplier_total GROUP BY ALL
        )
        LEFT JOIN supplier_match USING (supplier)
    ),
    whole AS (
        SELECT
            publisher, sum(lines)::BIGINT AS payments, sum(pounds) AS value, count(DISTINCT supplier) AS suppliers
        FROM paid GROUP BY ROLLUP (publisher) HAVING count(*) > 0
    ),
    part AS (
        SELECT publisher, type, sum(lines)::BIGINT AS lines, sum(pounds) AS pounds, count(DISTINCT supplier) AS names
        FROM paid WHERE type IS NOT NULL GROUP BY GROUPING SETS ((), (publisher), (type))
    )
    SELECT
        CASE WHEN type IS NOT NULL THEN 'type' WHEN whole.publisher IS NULL THEN 'overall' ELSE 'publisher' END
            AS scope,
        coalesce(type, whole.publisher) AS name,
        payments,
        coalesce(lines, 0) AS payments_matched,
        payments_matched / payments AS payments_share,
        value,
        coalesce(pounds, 0) AS value_matched,
        value_matched / nullif(value, 0) AS value_share,
        suppliers,
        coalesce(names, 0) AS suppliers_matched,
        suppliers_matched / nullif(suppliers, 0) AS suppliers_share
    FROM whole LEFT JOIN part ON part.publisher IS NOT DISTINCT FROM whole.publisher
    ORDER BY scope, value_matched DESC, name
"""


def build_evaluation(run: Run) -> Draft | None:
    if not run.manifest.files_of(SUPPLIER_MATCH):
        return None
    table = run.connect().sql(_EVALUATION).to_arrow_table()
    shares = [
        f"{overall[f'{measure}_share'] or 0:.1%} of {measure}"
        for overall in table.slice(0, 1).to_pylist()
        for measure in ("payments", "value", "suppliers")
    ]
    return Draft(f"matched {', '.join(shares) or 'nothing'}", tables={MATCH_EVALUATION: [table]})
