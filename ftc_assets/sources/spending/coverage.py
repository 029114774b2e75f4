"""Which months each publisher's files account for."""

from collections import Counter

from ftc_assets.pipeline.step import Run
from ftc_assets.schema.payment_totals import MONTH_TOTAL
from ftc_assets.schema.spending import SPENDING_COVERAGE, SPENDING_PUBLISHER
from ftc_assets.storage.draft import Draft
from ftc_assets.wording import counted

# Lines dated by invoice give a month some payments without its own return. So unless a file is plainly that month's,
# the month is whole only with a fair share of the lines that nearby months have: more, if its files name other months.
_COVERAGE = """
    WITH every_month AS (
        SELECT publisher, unnest(generate_series(min(first_month), max(last_month), INTERVAL 1 MONTH))::DATE AS month
        FROM spending_file WHERE {touched} GROUP BY publisher
    ), file_months AS (
        SELECT *, unnest(generate_series(first_month, last_month, INTERVAL 1 MONTH))::DATE AS month
        FROM spending_file WHERE outcome <> 'missing' AND {touched}
    ), covered AS (
        SELECT
            publisher, month, list(outcome) AS outcomes, count(*) FILTER (outcome = 'payments') AS counted,
            min(
                CASE
                    WHEN first_month = last_month OR month BETWEEN named_first_month AND named_last_month THEN 0
                    WHEN named_first_month IS NULL THEN 0.25
                    ELSE 0.6
                END
            ) FILTER (outcome IN ('payments', 'duplicate')) AS least_share
        FROM file_months GROUP BY ALL
    ), paid AS (
        SELECT publisher, month, sum(payments)::BIGINT AS payments FROM {totals} GROUP BY ALL
    ), months AS (
        SELECT *, median(payments) FILTER (least_share IS NOT NULL) OVER nearby AS usual
        FROM every_month LEFT JOIN covered USING (publisher, month) LEFT JOIN paid USING (publisher, month)
        WINDOW nearby AS (PARTITION BY publisher ORDER BY month ROWS BETWEEN 6 PRECEDING AND 6 FOLLOWING)
    )
    SELECT
        publisher,
        month,
        CASE
            WHEN payments >= least_share * usual THEN 'payments'
            WHEN list_contains(outcomes, 'nil') THEN 'nil'
            WHEN list_has_any(outcomes, ['unreadable', 'not_spending']) THEN 'unreadable'
            WHEN payments > 0 THEN 'partial'
            ELSE 'missing'
        END AS status,
        coalesce(counted, 0) AS files,
        coalesce(payments, 0) AS payments
    FROM months
    ORDER BY publisher, month
"""
_TROUBLES = """
    SELECT state, list(name ORDER BY name) FROM spending_publisher WHERE state NOT IN ('ok', 'closed')
    GROUP BY state ORDER BY state
"""
_MOST_NAMES = 5


def build_coverage(run: Run) -> Draft | None:
    # `ftc status` imports this module for the summary alone.
    from ftc_assets.pipeline.revision import TOUCHED, Revision
    from ftc_assets.storage.by_publisher import rows_within

    if not run.manifest.files_of(SPENDING_PUBLISHER):
        return None
    database, totals = run.connect(), MONTH_TOTAL.name
    if (revision := Revision(run, database)).is_partial:
        revision.touch("FROM changed_payment_month_total UNION ALL FROM changed_spending_file")
        totals = rows_within(database, MONTH_TOTAL, TOUCHED)
    revision.save(SPENDING_COVERAGE, _COVERAGE.format(touched=revision.among("publisher"), totals=totals))
    coverage = revision.saved(SPENDING_COVERAGE)
    files, months = (
        Counter(dict(database.sql(f"SELECT {column}, count(*) FROM ({rows}) GROUP BY ALL").fetchall()))
        for column, rows in (("replace(outcome, '_', ' ')", "FROM spending_file"), ("status", coverage))
    )
    summary = f"{counted(files.total(), 'file')}: {_tally(files)}. "
    summary += f"{counted(months.total(), 'publisher-month')}: {_tally(months)}"
    if added_up := database.sql(f"FROM ({coverage}) WHERE files > 1").shape[0]:
        summary += f". Several files add up in {counted(added_up, 'month')}"
    summary += _troubles(database.sql(_TROUBLES).fetchall())
    return revision.draft(summary, {"summary": summary})


def _troubles(by_state: list[tuple[str, list[str]]]) -> str:
    sentences = [
        f". {counted(len(names), 'publisher')} {state}: {', '.join(names[:_MOST_NAMES])}"
        + (f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else "")
        for state, names in by_state
    ]
    return "".join(sentences) + (". `ftc publishers` says why" if sentences else "")


def _tally(counts: Counter[str]) -> str:
    return (
        ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items(), key=lambda item: (-item[1], item[0])))
        or "none"
    )
