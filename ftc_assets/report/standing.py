"""How large the companies that were paid are, and which suppliers have warnings."""

from operator import itemgetter

from ftc_assets.report.content import HOW_TO_MATCH, NOT_MATCHED, Chapter, Figure
from ftc_assets.report.ledger import TOTALS, Ledger, breakdown, largest
from ftc_assets.sources.warnings.tables import HEADING

_NO_COMPANY, _NO_SIZE = "Matched, but not to a company", "A company whose accounts give no size"

_SIZES = f"""
    SELECT match_id, CASE
        WHEN size_proxy IS NOT NULL THEN upper(size_proxy[1]) || size_proxy[2:]
        WHEN upper(accounts_category) IN ('FULL', 'GROUP') THEN 'Full or group accounts, so of any size'
        WHEN upper(accounts_category) = 'DORMANT' THEN 'Dormant when it last filed'
        ELSE '{_NO_SIZE}'
    END AS company_size
    FROM (SELECT match_id, company_id AS id FROM supplier_company) JOIN company USING (id)
"""
_FLAGGED = f"""
    SELECT DISTINCT coalesce(preferred_id, org_id) AS match_id, {HEADING} AS warning
    FROM body_warning LEFT JOIN linked_organisation USING (org_id)
    WHERE coalesce(preferred_id, org_id) IN (SELECT match_id FROM paid)
"""
_BY_WARNING = f"""
    SELECT warning, count(DISTINCT match_id) AS bodies, {TOTALS}
    FROM paid JOIN ({_FLAGGED}) USING (match_id) GROUP BY ALL
"""
_BY_BODY = f"""
    SELECT match_id, min(match_name) AS match_name, warnings, {TOTALS} FROM paid
    JOIN (SELECT match_id, string_agg(warning, '; ' ORDER BY warning) AS warnings FROM ({_FLAGGED}) GROUP BY ALL)
    USING (match_id) GROUP BY ALL
"""


def sizes_and_warnings(ledger: Ledger) -> Chapter:
    sizes = ledger.divided_by(
        "size_proxy",
        f"if(match_id IS NULL, '{NOT_MATCHED}', coalesce(company_size, '{_NO_COMPANY}'))",
        f"LEFT JOIN ({_SIZES}) USING (match_id)",
    )
    kinds = ledger.largest_first(_BY_WARNING, "warning")
    bodies = ledger.largest_first(_BY_BODY, "match_id")
    return Chapter(
        "Size, and warnings",
        "Sizes and warnings are as they stand now, and not as they were at the time of payment. A warning is a fact "
        "to check, not an accusation.",
        [
            Figure(
                "spend-by-size",
                "Spend by size of company, by proxy",
                sizes,
                breakdown("Spend by size", sizes, itemgetter("size_proxy"), [NOT_MATCHED, _NO_COMPANY, _NO_SIZE]),
                "In sterling. The proxy is the kind of accounts last filed. A small filer may belong to a large "
                "group, so this is not spend with small businesses.",
            ),
            Figure(
                "spend-by-warning",
                "Spend with suppliers that have a warning",
                kinds,
                largest("Spend by warning", kinds, itemgetter("warning")),
                "In sterling: all that they were ever paid. A supplier counts under each of its warnings.",
            ),
            Figure(
                "flagged-suppliers",
                "Largest suppliers that have a warning",
                bodies,
                note="`ftc show ID` gives each warning's source and date.",
                shown=("match_name", "match_id", "warnings", "currency", "amount"),
                wide=True,
            ),
        ],
        absent="" if ledger.any_matched else HOW_TO_MATCH,
    )
