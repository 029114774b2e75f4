"""The share of payments, value and suppliers that was matched."""

from ftc_assets.pipeline.step import Run
from ftc_assets.schema.matching import MATCH_EVALUATION, SUPPLIER_MATCH
from ftc_assets.schema.payees import CLASS_OF_A_LINE, flow_of
from ftc_assets.schema.payment_totals import SUPPLIER_TOTAL
from ftc_assets.storage.draft import Draft

READS = (SUPPLIER_TOTAL, SUPPLIER_MATCH)

_MATCHED = """
    coalesce(sum(lines) FILTER (type IS NOT NULL), 0)::BIGINT AS payments_matched,
    coalesce(sum(pounds) FILTER (type IS NOT NULL), 0) AS value_matched,
    count(DISTINCT supplier) FILTER (type IS NOT NULL) AS suppliers_matched
"""
_SUMS = "sum(payments) AS lines, coalesce(sum(amount) FILTER (currency = 'GBP'), 0) AS pounds"
# There are many times more pairs of publisher and supplier than names, so pairs serve only the publishers' rates.
_EVALUATION = f"""
    WITH paid AS MATERIALIZED (
        SELECT
            supplier, lines, pounds, {CLASS_OF_A_LINE} AS class, {flow_of("class")} AS flow,
            if(match_status = 'matched', coalesce(match_type, 'Unknown'), NULL) AS type
        FROM (SELECT supplier, redacted, {_SUMS} FROM payment_supplier_total GROUP BY ALL)
        LEFT JOIN supplier_match USING (supplier)
    ),
    whole AS MATERIALIZED (
        SELECT
            CASE WHEN class IS NOT NULL THEN 'class' WHEN flow IS NOT NULL THEN 'purchases' ELSE 'overall' END AS scope,
            class AS name, sum(lines)::BIGINT AS payments, sum(pounds) AS value, count(DISTINCT supplier) AS suppliers,
            {_MATCHED}
        FROM paid GROUP BY GROUPING SETS ((), (flow), (class))
        HAVING count(*) > 0 AND coalesce(flow, '') <> 'transfer'
    ),
    pair AS (
        SELECT *, supplier IN (SELECT supplier FROM paid WHERE type IS NOT NULL) AS is_matched
        FROM (SELECT publisher, supplier, {_SUMS} FROM payment_supplier_total GROUP BY ALL)
    ),
    by_publisher AS (
        SELECT
            'publisher' AS scope, publisher AS name,
            sum(lines)::BIGINT AS payments, sum(pounds) AS value, count(supplier) AS suppliers,
            coalesce(sum(lines) FILTER (is_matched), 0)::BIGINT AS payments_matched,
            coalesce(sum(pounds) FILTER (is_matched), 0) AS value_matched,
            count(*) FILTER (is_matched) AS suppliers_matched
        FROM pair GROUP BY publisher
    )
    SELECT
        *,
        payments_matched / payments AS payments_share,
        value_matched / nullif(value, 0) AS value_share,
        suppliers_matched / nullif(suppliers, 0) AS suppliers_share
    FROM (
        FROM whole UNION ALL BY NAME FROM by_publisher UNION ALL BY NAME
        FROM (SELECT 'type' AS scope, type AS name, {_MATCHED} FROM paid WHERE type IS NOT NULL GROUP BY type),
            (SELECT payments, value, suppliers FROM whole WHERE scope = 'overall')
    )
    ORDER BY scope, value_matched DESC, name
"""


def build_evaluation(run: Run) -> Draft | None:
    if not run.manifest.files_of(SUPPLIER_MATCH):
        return None
    table = run.connect().sql(_EVALUATION).to_arrow_table()
    shares = [
        f"{rates[f'{measure}_share'] or 0:.1%} of {measure}"
        for rates in table.to_pylist()
        if rates["scope"] == "purchases"
        for measure in ("payments", "value", "suppliers")
    ]
    return Draft(f"matched {', '.join(shares) or 'nothing'}, leaving out transfers", tables={MATCH_EVALUATION: [table]})
