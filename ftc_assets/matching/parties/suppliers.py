"""The distinct suppliers in the payments, and the bodies that each may be."""

import pyarrow as pa

from ftc_assets.matching.matcher.answers import CANDIDATES_SHOWN, Answer, Query
from ftc_assets.matching.stored import INDEX_STEP, open_matcher
from ftc_assets.pipeline.code import code_version
from ftc_assets.pipeline.step import Run
from ftc_assets.reading.values import POSTCODE
from ftc_assets.schema.matching import SUPPLIER, SUPPLIER_CANDIDATE
from ftc_assets.schema.spending import PAYMENT
from ftc_assets.storage.database import records
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import fingerprint

_SUPPLIERS = f"""
    WITH place AS (
        SELECT supplier, upper(replace(supplier_postcode, ' ', '')) AS compact, count(*) AS uses
        FROM payment WHERE regexp_full_match(compact, '{POSTCODE}') GROUP BY supplier, compact
        QUALIFY row_number() OVER (PARTITION BY supplier ORDER BY uses DESC, compact) = 1
    )
    SELECT
        supplier,
        any_value(compact[:-4] || ' ' || compact[-3:]) AS postcode,
        count(*) AS payments,
        coalesce(sum(amount) FILTER (currency = 'GBP'), 0) AS value,
        min(coalesce(date, last_day(month))) AS first_paid,
        max(coalesce(date, last_day(month))) AS last_paid
    FROM payment LEFT JOIN place USING (supplier)
    WHERE supplier IS NOT NULL
    GROUP BY supplier
    ORDER BY supplier
"""


def build_suppliers(run: Run) -> Draft | None:
    if not run.manifest.files_of(PAYMENT) and not run.previous.version:
        return None
    suppliers = run.connect().sql(_SUPPLIERS).to_arrow_table()
    return Draft(f"{len(suppliers):,} suppliers", tables={SUPPLIER: [suppliers]})


def _index_content(run: Run) -> list[str | None]:
    """An index that was rebuilt with the same names need not be searched again."""
    return [run.manifest.dataset(INDEX_STEP).state.get(checksum) for checksum in ("sha256", "companies_sha256")]


def build_candidates(run: Run) -> Draft | None:
    """Asks the matcher only about suppliers that are new or changed, unless the index or the matcher has changed."""
    if not run.manifest.files_of(SUPPLIER):
        return None
    index = run.manifest.dataset(INDEX_STEP)
    database = run.connect()
    database.execute(
        "CREATE TEMP TABLE asked AS SELECT *, md5(concat_ws('|', $judge, postcode, first_paid)) AS basis FROM supplier",
        {"judge": fingerprint(_index_content(run), code_version(build_candidates))},
    )
    database.execute(
        "CREATE TEMP TABLE kept AS FROM supplier_candidate SEMI JOIN asked USING (supplier, basis) WHERE NOT $fresh",
        {"fresh": run.options.fresh},
    )
    pending = records(database, "FROM asked ANTI JOIN kept USING (supplier) ORDER BY supplier")
    queries = [Query(row["supplier"], row["postcode"], row["first_paid"]) for row in pending]
    if index.files:
        # A bare number in a ledger is the payer's own code for the supplier.
        answers = open_matcher(run.store, run.manifest).match(queries, CANDIDATES_SHOWN, look_up_ids=False)
    else:
        answers = [Answer(refusal="No register has been loaded to match against.")] * len(queries)
    rows = [
        {"supplier": asked["supplier"], "basis": asked["basis"], "rank": rank, **candidate}
        for asked, answer in zip(pending, answers, strict=True)
        for rank, candidate in enumerate(_rows(answer), 1)
    ]
    kept = SUPPLIER_CANDIDATE.conform(database.table("kept").to_arrow_table())
    table = pa.concat_tables([kept, pa.Table.from_pylist(rows, SUPPLIER_CANDIDATE.arrow)])
    ordered = table.sort_by([("supplier", "ascending"), ("rank", "ascending")])
    return Draft(f"searched for {len(pending):,} suppliers", tables={SUPPLIER_CANDIDATE: [ordered]})


def _rows(answer: Answer) -> list[dict[str, object]]:
    """The first has the reason for the whole answer, even when there is no candidate or only weak ones."""
    fields = ("id", "name", "type", "postcode", "score", "reason")
    first, *rest = [{field: getattr(each, field) for field in fields} for each in answer.candidates] or [{"score": 0.0}]
    return [first | {"reason": answer.reason}, *rest]
