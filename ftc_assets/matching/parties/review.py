"""The queue of doubtful suppliers."""

from typing import Any

from ftc_assets.errors import FtcError
from ftc_assets.matching.decisions import SUPPLIERS, Case, Review, standing_in
from ftc_assets.matching.parties.steps import AFTER_A_DECISION
from ftc_assets.matching.stored import open_matcher
from ftc_assets.pipeline.attempt import rebuild
from ftc_assets.schema.matching import SECOND_OPINION, SUPPLIER, SUPPLIER_CANDIDATE, SUPPLIER_MATCH
from ftc_assets.settings import Settings
from ftc_assets.storage.database import connect, records
from ftc_assets.storage.store import Store
from ftc_assets.wording import counted

_TABLES = (SUPPLIER, SUPPLIER_CANDIDATE, SUPPLIER_MATCH, SECOND_OPINION)
_QUEUE = """
    WITH own AS (
        SELECT
            supplier, list(struct_pack(id, name, score, reason, postcode, types := [type]) ORDER BY rank) AS candidates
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


class SupplierReview(Review):
    def __init__(self, settings: Settings, reviewer: str) -> None:
        store = Store.open(settings)
        super().__init__(store, SUPPLIERS, open_matcher(store), reviewer)
        self._settings = settings

    def queue(self, unmatched_too: bool = False) -> list[dict[str, Any]]:
        """The suppliers that nobody has decided, with their candidates, those with most money at stake first."""
        decided = standing_in(self._store)
        rows = self._query(_QUEUE, statuses=["review", "none"] if unmatched_too else ["review"])
        return [row for row in rows if row["supplier"] not in decided]

    def find_supplier(self, typed: str) -> str:
        rows = self._query("SELECT supplier FROM supplier WHERE upper(supplier) = upper($typed)", typed=typed)
        names: list[str] = [row["supplier"] for row in rows]
        if typed in names or typed in standing_in(self._store):
            return typed
        if len(names) == 1:
            return names[0]
        raise FtcError(
            f"There is no supplier called '{typed}'. Give the name exactly as supplier_match has it. "
            "For a row of your own spreadsheet, use `ftc match` with --decide."
        )

    def publish(self) -> None:
        """Brings the tables into line with the decisions, as the next run would."""
        if error := rebuild(AFTER_A_DECISION, self._settings):
            raise FtcError(f"The decisions are saved, but {error}")

    def _meanings(self, typed_id: str) -> list[tuple[str, str]]:
        """A company that only OpenCorporates knows can be accepted too."""
        found = "FROM (SELECT unnest(results, recursive := true) FROM second_opinion) WHERE id = upper($id) LIMIT 1"
        return super()._meanings(typed_id) or [(row["id"], row["name"]) for row in self._query(found, id=typed_id)]

    def _query(self, query: str, **parameters: object) -> list[dict[str, Any]]:
        with connect(self._store, _TABLES) as database:
            return records(database, query, **parameters)


def as_case(queued: dict[str, Any]) -> Case:
    facts = [f"£{queued['value']:,.0f} in {counted(queued['payments'], 'payment')}"]
    facts += [f"{queued['first_paid']} to {queued['last_paid']}"] if queued["first_paid"] else []
    facts += [queued["postcode"]] if queued["postcode"] else []
    return Case(queued["supplier"], queued["supplier"], ", ".join(facts), queued["candidates"])
