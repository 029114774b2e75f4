"""The bodies that each party may be, and which of the unmatched parties are spellings of one name."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from ftc_assets.matching.matcher.answers import CANDIDATES_SHOWN, MATCHED_FROM, Answer, Matcher
from ftc_assets.matching.matcher.spellings import Spelling, cluster
from ftc_assets.matching.rows import Row, answer_rows, evidence_for, stated_ids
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
    FROM (
        SELECT *, make_date(year(last_date), 12, 31) AS until,
            md5(concat_ws('|', $judge, name, ids, postcode, first_date, until)) AS basis
        FROM party
    )
    LEFT JOIN (SELECT role, party, basis, evidence FROM party_candidate WHERE rank = 1 AND NOT $fresh)
    USING (role, party, basis)
"""
_IN_DOUBT = """
    SELECT role, party, name, postcode, first_date, ids, until, basis, evidence FROM asked
    WHERE evidence IS NULL OR $names_changed ORDER BY party
"""
_KEPT = "FROM party_candidate SEMI JOIN asked USING (role, party) ANTI JOIN answered USING (role, party)"
_UNMATCHED = f"""
    SELECT party, coalesce(min(party.name), ''), coalesce(min(party.postcode), ''), array_to_string(min(ids), ' ')
    FROM party JOIN found USING (role, party) WHERE rank = 1 AND score < {MATCHED_FROM}
    GROUP BY party ORDER BY abs(sum(value)) DESC, party
"""


def build_candidates(run: Run) -> Draft | None:
    """Asks the matcher only about parties that are new or changed, or whose searches would read a changed name."""
    if not run.manifest.files_of(PARTY):
        return None
    index, database = run.manifest.dataset(INDEX_STEP), run.connect()
    matcher = open_matcher(run.store, run.manifest) if index.files else None
    judge = fingerprint(
        index.state.get("companies_sha256"), failed_registers(run.manifest), code_version(build_candidates)
    )
    database.execute(_ASKED, {"judge": judge, "fresh": run.options.fresh})
    # An index that was rebuilt with the same names has the same evidence.
    state = {"names_sha256": index.state.get("sha256")}
    in_doubt = records(database, _IN_DOUBT, names_changed=state != run.previous.state)
    questions = [
        Row(each["name"] or "", each["postcode"] or "", each["first_date"], stated_ids(each["ids"]), each["until"])
        for each in in_doubt
    ]
    evidence = evidence_for(matcher, questions) if matcher else dict.fromkeys(questions, "")
    pending = [(each, row) for each, row in zip(in_doubt, questions, strict=True) if each["evidence"] != evidence[row]]
    answers = _answers(matcher, [row for _, row in pending])
    rows = [
        {"role": each["role"], "party": each["party"], "basis": each["basis"], "evidence": evidence[row], "rank": rank}
        | candidate
        for each, row in pending
        for rank, candidate in enumerate(_rows(answers[row]), 1)
    ]
    database.register("answered", answered := pa.Table.from_pylist(rows, PARTY_CANDIDATE.arrow))
    kept = PARTY_CANDIDATE.conform(database.sql(_KEPT).to_arrow_table())
    found = pa.concat_tables([kept, answered])
    found = found.sort_by([(column, "ascending") for column in PARTY_CANDIDATE.key])
    database.register("found", found)
    return Draft(
        f"searched for {counted(len(pending), 'name')}",
        tables={PARTY_CANDIDATE: [found], PARTY_CLUSTER: [_clusters(database)]},
        state=state,
    )


def _answers(matcher: Matcher | None, questions: list[Row]) -> dict[Row, Answer]:
    if not matcher:
        return dict.fromkeys(questions, Answer(refusal="No register has been loaded to match against."))
    # A bare number in a ledger is the payer's own code for the supplier.
    return answer_rows(matcher, questions, CANDIDATES_SHOWN, look_up_ids=False)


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
