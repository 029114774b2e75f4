"""The bodies that each party may be."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from ftc_assets.matching.matcher.answers import Answer, Matcher, MatchStatus
from ftc_assets.matching.matcher.evidence import Footprint
from ftc_assets.matching.matcher.spellings import links
from ftc_assets.matching.parties.clusters import save_clusters
from ftc_assets.matching.parties.handovers import answer_parties
from ftc_assets.matching.rows import Row, evidence_for, stated_ids
from ftc_assets.matching.stored import INDEX_STEP, failed_registers, open_matcher
from ftc_assets.pipeline.code import code_version
from ftc_assets.pipeline.cores import on_every_core
from ftc_assets.pipeline.revision import TOUCHED, Revision
from ftc_assets.pipeline.step import Run
from ftc_assets.schema.matching import PARTY, PARTY_CANDIDATE
from ftc_assets.schema.name_index import INDEXED_RECORD
from ftc_assets.storage.database import parquet_rows
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import fingerprint
from ftc_assets.wording import counted

_PARTIES_IN_A_SHARE = 8000
_PARTIES_IN_MEMORY = 2000
_NO_FOOTPRINT = Footprint(b"", [])

# A party that is paid every month is searched for again only once a year.
_IN_DOUBT = """
    SELECT role, party, name, postcode, first_date, ids, until, basis, evidence
    FROM (
        SELECT *, make_date(year(last_date), 12, 31) AS until,
            md5(concat_ws('|', $judge, name, ids, postcode, first_date, until)) AS basis
        FROM party WHERE {asked}
    )
    LEFT JOIN (SELECT role, party, basis, evidence FROM party_candidate WHERE rank = 1 AND NOT $fresh AND {asked})
    USING (role, party, basis)
    WHERE evidence IS NULL OR $names_changed ORDER BY party
"""
_TRIGGERED = """
    SELECT party FROM (SELECT party, unnest(triggers) AS trigger FROM party_candidate)
    SEMI JOIN changed_trigger USING (trigger)
"""
_FOUND = """
    FROM answered UNION ALL BY NAME
    FROM (FROM party_candidate WHERE {touched})
    SEMI JOIN (FROM party WHERE {touched}) USING (role, party) ANTI JOIN answered USING (role, party)
    ORDER BY role, party, rank
"""


def build_candidates(run: Run) -> Draft | None:
    """Asks the matcher only about parties that are new or changed, or whose searches would read a changed name."""
    if not run.manifest.files_of(PARTY):
        return None
    index, last, database = run.manifest.dataset(INDEX_STEP), run.previous.state, run.connect()
    basis = index.state.get("companies_sha256"), failed_registers(run.manifest), code_version(build_candidates)
    matcher = open_matcher(run.store, run.manifest) if index.files else None
    state = {
        "judge": fingerprint(*basis),
        "scale": fingerprint(index.state.get("companies"), matcher and matcher.rough_size),
        # An index that was rebuilt with the same names has the same evidence.
        "names_sha256": index.state.get("sha256"),
    }
    revision = Revision(run, database, whole=state["judge"] != last.get("judge"))
    asked = "true"
    if revision.is_partial:
        revision.touch("FROM changed_party")
        if state["scale"] == last.get("scale"):
            asked = _within_reach(revision, matcher, database)
    facts = {"judge": state["judge"], "fresh": run.options.fresh, "names_changed": state != last}
    in_doubt = database.sql(_IN_DOUBT.format(asked=asked), params=facts).to_arrow_table()
    searched = _answer_all(matcher, in_doubt, database, run.scratch)
    if revision.is_partial:
        revision.touch("SELECT party FROM answered")
    revision.save(PARTY_CANDIDATE, _FOUND.format(touched=revision.among("party")))
    save_clusters(revision, database)
    return revision.draft(f"searched for {counted(searched, 'name')}", state)


def _within_reach(revision: Revision, matcher: Matcher | None, database: DuckDBPyConnection) -> str:
    """SQL for whether a party has changed, or looks up a key of a record that has."""
    if not (triggers := matcher and matcher.triggers_of(INDEXED_RECORD.conform(revision.changes[INDEXED_RECORD]))):
        return revision.among("party")
    database.register("changed_trigger", pa.table({"trigger": pa.array(triggers, pa.int32())}))
    database.execute(f"CREATE TEMP TABLE within_reach AS {_TRIGGERED} UNION {TOUCHED}")
    return revision.among("party", "FROM within_reach")


def _answer_all(matcher: Matcher | None, parties: pa.Table, database: DuckDBPyConnection, folder: Path) -> int:
    """Makes the view `answered`, on all cores if there is enough to do. Returns the number of parties in it."""
    count = len(parties) and max(len(parties) // _PARTIES_IN_A_SHARE, 1)
    files = [folder / f"answers-{number}.parquet" for number in range(count)]
    shares = [(parties.take(np.arange(number, len(parties), count)), file) for number, file in enumerate(files)]
    searched = sum(on_every_core(partial(_answer, matcher), shares, "matching names"))
    database.execute(f"CREATE TEMP VIEW answered AS {parquet_rows(PARTY_CANDIDATE, files)}")
    return searched


def _answer(matcher: Matcher | None, share: tuple[pa.Table, Path]) -> int:
    """Writes the candidates of those parties whose evidence has changed, and returns how many parties that is."""
    parties, target = share
    searched = 0
    with pq.ParquetWriter(target, PARTY_CANDIDATE.arrow) as writer:
        for batch in parties.to_batches(_PARTIES_IN_MEMORY):
            asked = [(party, _question(party)) for party in batch.to_pylist()]
            evidence = evidence_for(matcher, [question for _, question in asked]) if matcher else {}
            pending = [
                (party | {"evidence": found.digest.hex(), "triggers": found.triggers}, question)
                for party, question in asked
                if party["evidence"] != (found := evidence.get(question, _NO_FOOTPRINT)).digest.hex()
            ]
            writer.write_table(pa.Table.from_pylist(list(_candidates(matcher, pending)), PARTY_CANDIDATE.arrow))
            searched += len(pending)
    return searched


def _question(party: dict[str, Any]) -> Row:
    return Row(
        party["name"] or "", party["postcode"] or "", party["first_date"], stated_ids(party["ids"]), party["until"]
    )


def _candidates(matcher: Matcher | None, asked: Sequence[tuple[dict[str, Any], Row]]) -> Iterator[dict[str, Any]]:
    """A party's first row has the reason for the whole answer, even when there is no candidate or only weak ones."""
    answers = answer_parties(matcher, [row for _, row in asked]) if matcher else {}
    for party, question in asked:
        answer = answers.get(question) or Answer(refusal="No register has been loaded to match against.")
        fields = ("id", "name", "type", "postcode", "score", "reason")
        first, *rest = [{name: getattr(one, name) for name in fields} for one in answer.candidates] or [{"score": 0.0}]
        first["reason"] = answer.reason
        first["triggers"] = party["triggers"]
        first["links"] = None if answer.status is MatchStatus.MATCHED else links(question.name)
        whose = {name: party[name] for name in ("role", "party", "basis", "evidence")}
        yield from (whose | candidate | {"rank": rank} for rank, candidate in enumerate([first, *rest], 1))
