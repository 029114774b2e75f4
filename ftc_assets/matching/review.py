"""The queue of doubtful suppliers, and what a person does with it."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from ftc_assets.errors import FtcError
from ftc_assets.ingestion.attempt import rebuild
from ftc_assets.matching import decisions
from ftc_assets.matching.decisions import Decision, Verdict
from ftc_assets.matching.steps import AFTER_A_DECISION
from ftc_assets.matching.stored import open_matcher
from ftc_assets.schema.matching import SECOND_OPINION, SUPPLIER, SUPPLIER_CANDIDATE, SUPPLIER_MATCH
from ftc_assets.settings import Settings
from ftc_assets.storage.database import connect, records
from ftc_assets.storage.store import Store

_TABLES = (SUPPLIER, SUPPLIER_CANDIDATE, SUPPLIER_MATCH, SECOND_OPINION)
_QUEUE = """
    WITH own AS (
        SELECT supplier, list({'id': id, 'name': name, 'score': score, 'reason': reason} ORDER BY rank) AS candidates
        FROM supplier_candidate WHERE id IS NOT NULL GROUP BY supplier
    )
    SELECT supplier.*, list_concat(candidates, [
        {'id': found.id, 'name': found.name, 'score': found.score / 100, 'reason': 'Suggested by OpenCorporates.'}
        FOR found IN results
    ]) AS candidates
    FROM supplier JOIN supplier_match USING (supplier)
    LEFT JOIN own USING (supplier) LEFT JOIN second_opinion USING (supplier)
    WHERE match_status IN $statuses
    ORDER BY abs(value) DESC, supplier
"""


@dataclass(frozen=True)
class Case:
    supplier: str
    postcode: str | None
    payments: int
    value: Decimal
    first_paid: date | None
    last_paid: date | None
    candidates: list[dict[str, Any]]


class Review:
    """Each decision is saved as it is made, so a review can stop at any point."""

    def __init__(self, settings: Settings, reviewer: str) -> None:
        self._settings = settings
        self._reviewer = reviewer
        self._store = Store.open(settings)
        self._matcher = open_matcher(self._store)

    def queue(self, unmatched_too: bool = False) -> list[Case]:
        """The suppliers that nobody has decided, those with most money at stake first."""
        decided = decisions.standing_in(self._store)
        rows = self._query(_QUEUE, statuses=["review", "none"] if unmatched_too else ["review"])
        return [Case(**row) for row in rows if row["supplier"] not in decided]

    def find_supplier(self, typed: str) -> str:
        rows = self._query("SELECT supplier FROM supplier WHERE upper(supplier) = upper($typed)", typed=typed)
        names: list[str] = [row["supplier"] for row in rows]
        if typed in names or typed in decisions.standing_in(self._store):
            return typed
        if len(names) == 1:
            return names[0]
        raise FtcError(f"There is no supplier called '{typed}'. Give the name exactly as supplier_match has it.")

    def accept(self, supplier: str, typed_id: str) -> str:
        """Returns the body's id and name. Any of its ids will do, or one that OpenCorporates suggested."""
        bodies = [(body.id, body.name) for body in self._matcher.bodies_with(typed_id)] or self._suggested(typed_id)
        if len(bodies) != 1:
            meanings = " or ".join(f"{org_id} ({name})" for org_id, name in bodies)
            raise FtcError(f"'{typed_id}' could be {meanings}." if bodies else f"No body has the id '{typed_id}'.")
        self._record(supplier, Verdict.ACCEPT, bodies[0][0])
        return " ".join(bodies[0])

    def reject(self, supplier: str) -> None:
        self._record(supplier, Verdict.REJECT)

    def undo(self, supplier: str) -> None:
        if supplier not in decisions.standing_in(self._store):
            raise FtcError(f"There is no decision about '{supplier}' to undo.")
        self._record(supplier, Verdict.UNDO)

    def publish(self) -> None:
        """Brings the tables into line with the decisions, as the next run would."""
        if error := rebuild(AFTER_A_DECISION, self._settings):
            raise FtcError(f"The decisions are saved, but {error}")

    def _suggested(self, org_id: str) -> list[tuple[str, str]]:
        found = "SELECT unnest(results, recursive := true) FROM second_opinion"
        rows = self._query(f"FROM ({found}) WHERE id = upper($id) LIMIT 1", id=org_id)
        return [(row["id"], row["name"]) for row in rows]

    def _record(self, supplier: str, verdict: Verdict, org_id: str | None = None) -> None:
        decision = Decision(supplier=supplier, verdict=verdict, org_id=org_id, decided_by=self._reviewer)
        decisions.record(self._store, decision)

    def _query(self, query: str, **parameters: object) -> list[dict[str, Any]]:
        with connect(self._store, _TABLES) as database:
            return records(database, query, **parameters)
