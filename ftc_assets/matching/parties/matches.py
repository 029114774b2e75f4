"""One verdict for each supplier: a person's if there is one, or else the matcher's, or else OpenCorporates'."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa

from ftc_assets.matching import decisions
from ftc_assets.matching.columns import Match
from ftc_assets.matching.matcher.answers import Candidate, MatchStatus
from ftc_assets.matching.parties import opencorporates
from ftc_assets.matching.stored import INDEX_STEP, open_matcher
from ftc_assets.pipeline.step import Run
from ftc_assets.schema.matching import MATCH_DECISION, SECOND_OPINION, SUPPLIER, SUPPLIER_CANDIDATE, SUPPLIER_MATCH
from ftc_assets.storage.database import records
from ftc_assets.storage.decisions import decision_keys
from ftc_assets.storage.draft import Draft

READS = (SUPPLIER, SUPPLIER_CANDIDATE, SECOND_OPINION, INDEX_STEP)
_EVIDENCE = """
    SELECT supplier, first_paid, id, name, type, score, reason, results
    FROM supplier JOIN supplier_candidate USING (supplier) LEFT JOIN second_opinion USING (supplier)
    WHERE rank = 1 ORDER BY supplier
"""


def match_inputs(run: Run) -> object:
    return decision_keys(run.store, decisions.SUPPLIERS)


def build_matches(run: Run) -> Draft | None:
    if not run.manifest.files_of(SUPPLIER_CANDIDATE):
        return None
    history = decisions.history(run.store)
    standing = decisions.standing(history)
    has_index = bool(run.manifest.dataset(INDEX_STEP).files)
    body_of = open_matcher(run.store, run.manifest).body if has_index else lambda _: None
    rows = []
    for evidence in records(run.connect(), _EVIDENCE):
        if decision := standing.get(evidence["supplier"]):
            match, method = decisions.as_match(decision, body_of), "person"
        else:
            match, method = _automatic(evidence, run.settings.match_mode, body_of)
        kind = evidence["type"] if match.match_id == evidence["id"] else _type_of(match.match_id, body_of)
        rows.append({"supplier": evidence["supplier"], **match._asdict(), "match_type": kind, "match_method": method})
    decided = [{"supplier": each.subject, **each.model_dump()} for each in history]
    statuses = [row["match_status"] for row in rows]
    return Draft(
        ", ".join(f"{statuses.count(status):,} {status}" for status in MatchStatus),
        tables={
            SUPPLIER_MATCH: [pa.Table.from_pylist(rows, SUPPLIER_MATCH.arrow)],
            MATCH_DECISION: [pa.Table.from_pylist(decided, MATCH_DECISION.arrow)],
        },
    )


def _automatic(evidence: dict[str, Any], mode: str, body_of: Callable[[str], Candidate | None]) -> tuple[Match, str]:
    status = MatchStatus.of(evidence["score"])
    if status is not MatchStatus.MATCHED and evidence["results"]:
        opinion = opencorporates.verdict(evidence["results"], mode, evidence["first_paid"], body_of)
        if opinion and (opinion.match_status == MatchStatus.MATCHED or status is MatchStatus.NONE):
            return opinion, "opencorporates"
    if status is MatchStatus.NONE:
        return Match(None, None, 0.0, status.value, evidence["reason"]), "matcher"
    return Match(evidence["id"], evidence["name"], evidence["score"], status.value, evidence["reason"]), "matcher"


def _type_of(org_id: str | None, body_of: Callable[[str], Candidate | None]) -> str | None:
    body = body_of(org_id) if org_id else None
    return body.type if body else None
