"""The bodies that each party may be, and which of the unmatched parties are spellings of one name."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from ftc_assets.matching.matcher.answers import CANDIDATES_SHOWN, MATCHED_FROM, Answer
from ftc_assets.matching.matcher.spellings import Spelling, cluster
from ftc_assets.matching.rows import Row, answer_rows, stated_ids
from ftc_assets.matching.stored import INDEX_STEP, failed_registers, open_matcher
from ftc_assets.pipeline.code import code_version
from ftc_assets.pipeline.step import Run
from ftc_assets.schema.matching import PARTY, PARTY_CANDIDATE, PARTY_CLUSTER
from ftc_assets.storage.database import records
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import fingerprint
from ftc_assets.wording import counted

# A party that is paid every month is searched for again only once a year.
_ASKED = """
    CREATE TEMP TABLE asked AS
    SELECT *, make_date(year(last_date), 12, 31) AS until,
        md5(concat_ws('|', $judge, postcode, first_date, until)) AS basis
    FROM party
"""
_KEPT = "CREATE TEMP TABLE kept AS FROM party_candidate SEMI JOIN asked USING (role, party, basis) WHERE NOT $fresh"
_UNMATCHED = f"""
    SELECT party, coalesce(min(party.name), ''), coalesce(min(party.postcode), ''), array_to_string(min(ids), ' ')
    FROM party JOIN found USING (role, party) WHERE rank = 1 AND score < {MATCHED_FROM}
    GROUP BY party ORDER BY abs(sum(value)) DESC, party
"""


def build_candidates(run: Run) -> Draft | None:
    """Asks the matcher only about parties that are new or changed, unless the index or the matcher has changed."""
    if not run.manifest.files_of(PARTY):
        return None
    # An index that was rebuilt with the same names need not be searched again.
    names = [run.manifest.dataset(INDEX_STEP).state.get(checksum) for checksum in ("sha256", "companies_sha256")]
    database = run.connect()
    judge = fingerprint(names, failed_registers(run.manifest), code_version(build_candidates))
    database.execute(_ASKED, {"judge": judge})
    database.execute(_KEPT, {"fresh": run.options.fresh})
    pending = records(database, "FROM asked ANTI JOIN kept USING (role, party) ORDER BY party")
    questions = [
        Row(each["name"] or "", each["postcode"] or "", each["first_date"], stated_ids(each["ids"]), each["until"])
        for each in pending
    ]
    rows = [
        {"role": asked["role"], "party": asked["party"], "basis": asked["basis"], "rank": rank, **candidate}
        for asked, answer in zip(pending, _answers(run, questions), strict=True)
        for rank, candidate in enumerate(_rows(answer), 1)
    ]
    kept = PARTY_CANDIDATE.conform(database.table("kept").to_arrow_table())
    found = pa.concat_tables([kept, pa.Table.from_pylist(rows, PARTY_CANDIDATE.arrow)])
    found = found.sort_by([(column, "ascending") for column in PARTY_CANDIDATE.key])
    database.register("found", found)
    return Draft(
        f"searched for {counted(len(pending), 'name')}",
        tables={PARTY_CANDIDATE: [found], PARTY_CLUSTER: [_clusters(database)]},
    )


def _answers(run: Run, questions: list[Row]) -> list[Answer]:
    if not run.manifest.dataset(INDEX_STEP).files:
        return [Answer(refusal="No register has been loaded to match against.")] * len(questions)
    # A bare number in a ledger is the payer's own code for the supplier.
    answers = answer_rows(open_matcher(run.store, run.manifest), questions, CANDIDATES_SHOWN, look_up_ids=False)
    return [answers[question] for question in questions]


def _rows(answer: Answer) -> list[dict[str, object]]:
    """The first has the reason for the whole answer, even when there is no candidate or only weak ones."""
    fields = ("id", "name", "type", "postcode", "score", "reason")
    first, *rest = [{field: getattr(each, field) for field in fields} for each in answer.candidates] or [{"score": 0.0}]
    return [first | {"reason": answer.reason}, *rest]


def _clusters(database: DuckDBPyConnection) -> pa.Table:
    unmatched = database.execute(_UNMATCHED).fetchall()
    rows = [
        {"party": unmatched[member][0], "cluster": unmatched[members[0]][0]}
        for members in cluster([Spelling(*details) for _, *details in unmatched])
        for member in members
    ]
    return pa.Table.from_pylist(rows, PARTY_CLUSTER.arrow)
