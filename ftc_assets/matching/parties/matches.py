"""One verdict for each party: a person's if there is one, or else the matcher's, or else OpenCorporates'."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import permutations
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from ftc_assets.matching import decisions
from ftc_assets.matching.columns import Match
from ftc_assets.matching.decisions import Decision
from ftc_assets.matching.matcher.answers import MATCHED_FROM, REVIEW_FROM, Candidate, MatchStatus
from ftc_assets.matching.parties import opencorporates
from ftc_assets.matching.parties.classes import with_classes
from ftc_assets.matching.stored import INDEX_STEP, open_matcher
from ftc_assets.pipeline.revision import Revision
from ftc_assets.pipeline.step import Run
from ftc_assets.pipeline.touched import Traces, changed_ids
from ftc_assets.schema import matching as tables
from ftc_assets.storage.database import column_list, records
from ftc_assets.storage.decisions import decision_keys
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.screening import Screen

READS = (tables.PARTY, tables.PARTY_CANDIDATE, tables.PARTY_CLUSTER, tables.SECOND_OPINION, INDEX_STEP)
TRACES: Traces = {
    tables.PARTY: ("party",),
    tables.PARTY_CANDIDATE: ("party",),
    tables.PARTY_CLUSTER: ("party",),
    tables.SECOND_OPINION.only("supplier", "results"): ("supplier",),
}

BodyOf = Callable[[str], Candidate | None]

_VERDICT = [name for name in tables.SUPPLIER_MATCH.names if name.startswith("match_")]
_OVERRULING = pa.schema(map(tables.PARTY_MATCH.arrow.field, ["role", "party", *_VERDICT]))
_AUTOMATIC = f"""
    CREATE TEMP TABLE automatic AS
    SELECT
        role,
        party,
        CASE WHEN score >= {MATCHED_FROM} THEN 'matched' WHEN score >= {REVIEW_FROM} THEN 'review' ELSE 'none' END
            AS match_status,
        if(match_status = 'none', NULL, id) AS match_id,
        if(match_status = 'none', NULL, name) AS match_name,
        if(match_status = 'none', 0, score) AS match_score,
        reason AS match_reason,
        if(match_status = 'none', NULL, type) AS match_type,
        'matcher' AS match_method
    FROM party_candidate WHERE rank = 1 AND {{touched}}
"""
# The decision about a cluster's own spelling covers the rest; failing that, the first. Others are exceptions to it.
_DECIDED = """
    WITH standing AS (SELECT unnest($subjects::VARCHAR[]) AS subject, unnest(range(len($subjects))) AS turn),
    covering AS (
        SELECT cluster, arg_min(subject, (subject <> cluster, turn)) AS subject
        FROM standing JOIN party_cluster ON party = subject GROUP BY cluster
    )
    SELECT role, party, coalesce(standing.subject, covering.subject) AS subject
    FROM automatic
    LEFT JOIN standing ON standing.subject = party
    LEFT JOIN party_cluster USING (party) LEFT JOIN covering USING (cluster)
    WHERE standing.subject IS NOT NULL OR (covering.subject IS NOT NULL AND match_status <> 'matched')
"""
_OPINIONS = f"""
    SELECT role, party, first_date, match_status, results
    FROM automatic JOIN second_opinion ON supplier = party JOIN party USING (role, party)
    WHERE role = '{tables.SUPPLIER_ROLE.name}' AND match_status <> 'matched' AND len(results) > 0
"""
_VERDICTS = f"""
    SELECT {column_list(tables.PARTY_MATCH.names)}
    FROM (FROM overruling UNION ALL BY NAME FROM automatic ANTI JOIN overruling USING (role, party))
    JOIN (FROM party WHERE {{touched}}) USING (role, party) LEFT JOIN party_cluster USING (party)
    ORDER BY role, party
"""
_SUPPLIERS = f"""
    SELECT party AS supplier, {column_list(_VERDICT)}
    FROM verdicts WHERE role = '{tables.SUPPLIER_ROLE.name}'
"""
# A decision covers the other spellings of its party: those that it has now, and those that it had.
_COVERED = """
    WITH member AS (SELECT party, cluster FROM party_cluster UNION ALL SELECT party, cluster FROM ({last}))
    SELECT party FROM member
    WHERE cluster IN (SELECT cluster FROM member WHERE party IN (FROM touched INTERSECT SELECT supplier FROM history))
"""


def match_inputs(run: Run) -> object:
    return decision_keys(run.store, decisions.PARTIES)


def build_matches(run: Run) -> Draft | None:
    if not run.manifest.files_of(tables.PARTY_CANDIDATE):
        return None
    history = decisions.history(run.store)
    has_index = bool(run.manifest.dataset(INDEX_STEP).files)
    body_of = open_matcher(run.store, run.manifest).body if has_index else lambda _: None
    database = run.connect()
    decided = [{"supplier": each.subject, **each.model_dump()} for each in history]
    database.register("history", decided_rows := pa.Table.from_pylist(decided, tables.MATCH_DECISION.arrow))
    if (revision := Revision(run, database)).is_partial:
        _touch(revision)
    database.execute(_AUTOMATIC.format(touched=revision.among("party")))
    rulings = [*_opinions(database, run.settings.match_mode, body_of), *_decided(database, history, body_of)]
    latest = {(ruling["role"], ruling["party"]): ruling for ruling in rulings}
    database.register("overruling", pa.Table.from_pylist(list(latest.values()), _OVERRULING))
    database.execute(f"CREATE TEMP TABLE verdicts AS {_VERDICTS.format(touched=revision.among('party'))}")
    revision.save(tables.PARTY_MATCH, "FROM verdicts")
    unmatched = f"SELECT supplier FROM ({_SUPPLIERS}) WHERE match_status <> 'matched'"
    persons = Screen(run.store, run.manifest, database).verdicts_on(unmatched)
    revision.save(tables.SUPPLIER_MATCH, f"{with_classes(_SUPPLIERS, persons)} ORDER BY supplier")
    statuses = f"SELECT match_status, count(*) FROM ({revision.saved(tables.PARTY_MATCH)}) GROUP BY ALL"
    counts = dict(database.sql(statuses).fetchall())
    draft = revision.draft(", ".join(f"{counts.get(status, 0):,} {status}" for status in MatchStatus))
    return replace(draft, tables={**draft.tables, tables.MATCH_DECISION: [decided_rows]})


def _touch(revision: Revision) -> None:
    """Finds the parties whose verdict may have changed."""
    before = f"SELECT * FROM ({revision.last(tables.MATCH_DECISION)})"
    changes = [changed_ids(TRACES)]
    changes += [f"SELECT supplier FROM ({a} EXCEPT {b})" for a, b in permutations([before, "FROM history"])]
    if revision.has_changed(INDEX_STEP):
        # The body that a person or OpenCorporates named may have a new name or preferred id.
        changes += ["SELECT supplier FROM history", "SELECT supplier FROM second_opinion"]
    revision.touch(" UNION ALL ".join(changes))
    revision.touch(_COVERED.format(last=revision.last(tables.PARTY_MATCH)))


def _decided(database: DuckDBPyConnection, history: list[Decision], body_of: BodyOf) -> Iterator[dict[str, Any]]:
    standing = decisions.standing(history)
    subjects = sorted(standing, key=lambda subject: standing[subject].decided_at)
    for row in records(database, _DECIDED, subjects=subjects):
        match = decisions.as_match(standing[row["subject"]], body_of)
        if row["subject"] != row["party"]:
            match = match._replace(match_reason=f'{match.match_reason} It was spelt "{row["subject"]}".')
        yield _ruling(row, match, "person", body_of)


def _opinions(database: DuckDBPyConnection, mode: str, body_of: BodyOf) -> Iterator[dict[str, Any]]:
    for row in records(database, _OPINIONS):
        opinion = opencorporates.verdict(row["results"], mode, row["first_date"], body_of)
        if opinion and (opinion.match_status == MatchStatus.MATCHED or row["match_status"] == MatchStatus.NONE):
            yield _ruling(row, opinion, "opencorporates", body_of)


def _ruling(row: dict[str, Any], match: Match, method: str, body_of: BodyOf) -> dict[str, Any]:
    body = body_of(match.match_id) if match.match_id else None
    return row | match._asdict() | {"match_type": body and body.type, "match_method": method}
