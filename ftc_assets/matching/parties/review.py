"""The one queue of doubtful parties, whatever their tables."""

from typing import Any

from ftc_assets.errors import FtcError
from ftc_assets.matching.decisions import PARTIES, Case, Review, standing_in
from ftc_assets.matching.parties.steps import AFTER_A_DECISION, CANDIDATES, MATCHES, SUPPLIERS
from ftc_assets.matching.stored import open_matcher
from ftc_assets.pipeline.attempt import rebuild
from ftc_assets.schema.matching import PARTY_CANDIDATE, PARTY_MATCH, SECOND_OPINION, SUPPLIER_ROLE
from ftc_assets.settings import Settings
from ftc_assets.storage.database import connect, records
from ftc_assets.storage.store import Store
from ftc_assets.wording import counted

_TABLES = (PARTY_CANDIDATE, PARTY_MATCH, SECOND_OPINION)
_MOST_NAMED = 5
_QUEUE = """
    WITH open AS (
        FROM party_match WHERE match_status <> 'matched' AND match_method <> 'person' AND role = coalesce($role, role)
    ),
    question AS (
        SELECT
            coalesce(cluster, party) AS subject,
            arg_max((role, party), (match_score, abs(value), party, role)) AS likeliest,
            list_sort(list(DISTINCT role)) AS roles,
            list_sort(list(DISTINCT party) FILTER (party <> cluster)) AS spellings,
            max(postcode) AS postcode,
            sum(records)::BIGINT AS records,
            sum(value) AS value,
            min(first_date) AS first_date,
            max(last_date) AS last_date
        FROM open GROUP BY subject HAVING $unmatched OR bool_or(match_status = 'review')
        ORDER BY abs(sum(value)) DESC, subject LIMIT $most
    ),
    own AS (
        SELECT
            subject, party,
            list(struct_pack(id, name, score, reason, postcode := found.postcode, types := [type]) ORDER BY rank)
                AS candidates
        FROM question JOIN party_candidate AS found ON role = likeliest[1] AND party = likeliest[2]
        WHERE id IS NOT NULL GROUP BY subject, party
    )
    SELECT question.* EXCLUDE (likeliest), list_concat(candidates, [
        {'id': found.id, 'name': found.name, 'score': found.score / 100, 'reason': 'Suggested by OpenCorporates.'}
        FOR found IN results
    ]) AS candidates
    FROM question LEFT JOIN own USING (subject) LEFT JOIN second_opinion ON supplier = likeliest[2]
    ORDER BY abs(value) DESC, subject
"""
_CALLED = """
    SELECT DISTINCT party, coalesce(cluster, party) AS question FROM party_match
    WHERE upper(trim($typed)) IN (upper(party), upper(name)) ORDER BY party
"""
_DECIDED_ALIKE = """
    SELECT DISTINCT party FROM party_match WHERE list_contains($decided::VARCHAR[], party)
        AND cluster IN (SELECT cluster FROM party_match WHERE party = $party AND match_method = 'person')
    ORDER BY party
"""


class PartyReview(Review):
    def __init__(self, settings: Settings, reviewer: str) -> None:
        store = Store.open(settings)
        super().__init__(store, PARTIES, open_matcher(store), reviewer)
        self._settings = settings
        # A store of the first release has payments, but no parties until it is next run.
        missing = () if store.manifest().files_of(PARTY_MATCH) else (SUPPLIERS, CANDIDATES, MATCHES)
        if error := rebuild(missing, settings):
            raise FtcError(error)

    def queue(
        self, unmatched_too: bool = False, role: str | None = None, most: int | None = None
    ) -> list[dict[str, Any]]:
        """The parties that nobody has decided, most money first. The spellings of one name are one question."""
        roles = [row["role"] for row in self._query("SELECT DISTINCT role FROM party_match ORDER BY role")]
        if role and role not in roles:
            raise FtcError(f"No party has the role '{role}'. The roles are: {', '.join(roles) or 'none yet'}.")
        return self._query(_QUEUE, unmatched=unmatched_too, role=role, most=most)

    def find_party(self, typed: str) -> str:
        if self._query("SELECT party FROM party_match WHERE party = $typed", typed=typed):
            return typed
        if typed in (decided := standing_in(self._store)):
            return typed
        called = self._query(_CALLED, typed=typed)
        parties: list[str] = [row["party"] for row in called]
        if len({row["question"] for row in called}) == 1 and len(own := decided.keys() & parties) <= 1:
            return min(own or parties)
        if parties:
            some = ", ".join(f"'{party}'" for party in parties[:_MOST_NAMED])
            raise FtcError(f"{len(parties)} parties are called '{typed}'. Give one as party_match has it: {some}.")
        raise FtcError(
            f"There is no supplier called '{typed}', nor any other party. Give the name exactly as party_match has it. "
            "For a row of your own spreadsheet, use `ftc match` with --decide."
        )

    def undo(self, subject: str) -> None:
        decided = list(standing_in(self._store))
        if subject not in decided and (alike := self._query(_DECIDED_ALIKE, party=subject, decided=decided)):
            spelt = " or ".join(f"'{row['party']}'" for row in alike)
            raise FtcError(f"'{subject}' follows the decision about {spelt}. Undo that, or give it one of its own.")
        super().undo(subject)

    def publish(self) -> None:
        """Brings the tables into line with the decisions, as the next run would."""
        if error := rebuild(AFTER_A_DECISION, self._settings):
            raise FtcError(f"The decisions are saved, but {error}")

    def _meanings(self, typed_id: str) -> list[tuple[str, str]]:
        """A company that only OpenCorporates knows can be accepted too."""
        found = "FROM (SELECT unnest(results, recursive := true) FROM second_opinion) WHERE id = upper($id) LIMIT 1"
        return super()._meanings(typed_id) or [(row["id"], row["name"]) for row in self._query(found, id=typed_id)]

    def _query(self, query: str, **parameters: object) -> list[dict[str, Any]]:
        with connect(self._store, _TABLES, include_personal=True) as database:
            return records(database, query, **parameters)


def as_case(queued: dict[str, Any]) -> Case:
    roles, count = queued["roles"], queued["records"]
    is_paid = roles == [SUPPLIER_ROLE.name]
    rows = counted(count, "payment") if is_paid else f"{counted(count, 'row')} as {' and '.join(roles)}"
    facts = [f"£{queued['value']:,.0f} in {rows}"]
    facts += [f"{queued['first_date']} to {queued['last_date']}"] if queued["first_date"] else []
    facts += [queued["postcode"]] if queued["postcode"] else []
    facts += [f"also spelt {'; '.join(queued['spellings'])}"] if queued["spellings"] else []
    return Case(queued["subject"], queued["subject"], ", ".join(facts), queued["candidates"])
