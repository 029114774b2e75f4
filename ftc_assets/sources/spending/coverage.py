"""Which months each publisher's files account for."""

from collections import Counter

from ftc_assets.pipeline.step import Run
from ftc_assets.schema.spending import SPENDING_COVERAGE, SPENDING_FILE
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import Manifest
from ftc_assets.wording import counted

COVERAGE_STEP = "spending/coverage"

# A few late lines in another month's file do not make up for a month's own return.
_COVERAGE = """
    WITH every_month AS (
        SELECT publisher, unnest(generate_series(min(first_month), max(last_month), INTERVAL 1 MONTH))::DATE AS month
        FROM spending_file GROUP BY publisher
    ), covered AS (
        SELECT publisher, month, list(outcome) AS outcomes, count(*) FILTER (outcome = 'payments') AS counted
        FROM (
            SELECT publisher, outcome, unnest(generate_series(first_month, last_month, INTERVAL 1 MONTH))::DATE AS month
            FROM spending_file WHERE outcome <> 'missing'
        )
        GROUP BY ALL
    ), paid AS (
        SELECT publisher, month, count(*) AS payments FROM payment GROUP BY ALL
    )
    SELECT
        publisher,
        month,
        CASE
            WHEN payments > 0 AND list_has_any(outcomes, ['payments', 'duplicate']) THEN 'payments'
            WHEN list_contains(outcomes, 'nil') THEN 'nil'
            WHEN list_has_any(outcomes, ['unreadable', 'not_spending']) THEN 'unreadable'
            ELSE 'missing'
        END AS status,
        coalesce(counted, 0) AS files,
        coalesce(payments, 0) AS payments
    FROM every_month LEFT JOIN covered USING (publisher, month) LEFT JOIN paid USING (publisher, month)
    ORDER BY publisher, month
"""


def build_coverage(run: Run) -> Draft | None:
    if not run.manifest.files_of(SPENDING_FILE):
        return None
    database = run.connect()
    coverage = database.sql(_COVERAGE).to_arrow_table()
    files = Counter(outcome for (outcome,) in database.sql("SELECT outcome FROM spending_file").fetchall())
    months = Counter(coverage["status"].to_pylist())
    summary = f"{counted(files.total(), 'file')}: {_tally(files)}. "
    summary += f"{counted(months.total(), 'publisher-month')}: {_tally(months)}"
    if added_up := sum(count > 1 for count in coverage["files"].to_pylist()):
        summary += f". Several files add up in {counted(added_up, 'month')}"
    return Draft(summary, tables={SPENDING_COVERAGE: [coverage]}, state={"summary": summary})


def coverage_summary(manifest: Manifest) -> str | None:
    summary = manifest.dataset(COVERAGE_STEP).state.get("summary")
    return f"Spending coverage. {summary}." if summary else None


def _tally(counts: Counter[str]) -> str:
    return (
        ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items(), key=lambda item: (-item[1], item[0])))
        or "none"
    )
