"""The share of payments, value and suppliers that was matched."""

from ftc_assets.ingestion.step import Run
from ftc_assets.schema.matching import MATCH_EVALUATION, SUPPLIER_MATCH
from ftc_assets.schema.spending import PAYMENT
from ftc_assets.storage.draft import Draft

READS = (PAYMENT, SUPPLIER_MATCH)

_EVALUATION = """
    WITH paid AS (
        SELECT
            publisher,
            supplier,
            coalesce(match_status = 'matched', false) AS matched,
            coalesce(match_type, 'Unknown') AS type,
            count(*) AS lines,
            coalesce(sum(amount) FILTER (currency = 'GBP'), 0) AS pounds
        FROM payment LEFT JOIN supplier_match USING (supplier)
        GROUP BY ALL
    ),
    scoped AS (
        SELECT 'overall' AS scope, NULL AS name, supplier, matched, lines, pounds FROM paid
        UNION ALL
        SELECT 'publisher', publisher, supplier, matched, lines, pounds FROM paid
        UNION ALL
        SELECT 'type', kind, supplier, matched AND type = kind, lines, pounds
        FROM paid, (SELECT DISTINCT type AS kind FROM paid WHERE matched)
    )
    SELECT
        scope,
        name,
        sum(lines)::BIGINT AS payments,
        sum(if(matched, lines, 0))::BIGINT AS payments_matched,
        payments_matched / payments AS payments_share,
        sum(pounds) AS value,
        sum(if(matched, pounds, 0)) AS value_matched,
        value_matched / nullif(value, 0) AS value_share,
        count(DISTINCT supplier) AS suppliers,
        count(DISTINCT supplier) FILTER (matched) AS suppliers_matched,
        suppliers_matched / nullif(suppliers, 0) AS suppliers_share
    FROM scoped
    GROUP BY scope, name
    ORDER BY scope, value_matched DESC, name
"""


def build_evaluation(run: Run) -> Draft | None:
    if not run.manifest.files_of(SUPPLIER_MATCH):
        return None
    table = run.connect(*READS).sql(_EVALUATION).to_arrow_table()
    shares = [
        f"{overall[f'{measure}_share'] or 0:.1%} of {measure}"
        for overall in table.slice(0, 1).to_pylist()
        for measure in ("payments", "value", "suppliers")
    ]
    return Draft(f"matched {', '.join(shares) or 'nothing'}", tables={MATCH_EVALUATION: [table]})
