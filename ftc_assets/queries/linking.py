"""Records a person's decision about two ids, and relinks at once."""

from duckdb import DuckDBPyConnection

from ftc_assets.errors import FtcError
from ftc_assets.ids import possible_ids
from ftc_assets.linkage.decisions import KIND, IdentityDecision, LinkVerdict, standing_decisions
from ftc_assets.linkage.identity import IDENTITY
from ftc_assets.linkage.search_step import BODIES, COMPANY_SEARCH, SEARCH
from ftc_assets.pipeline.attempt import rebuild
from ftc_assets.queries.bodies import BODY_TABLES, bodies_by_id
from ftc_assets.queries.unloaded import unknown_id
from ftc_assets.settings import Settings
from ftc_assets.sources.finances.summary import SUMMARY
from ftc_assets.storage.database import connect
from ftc_assets.storage.decisions import record_decision
from ftc_assets.storage.store import Store


def decide(settings: Settings, typed_a: str, typed_b: str, verdict: LinkVerdict, note: str = "") -> str:
    """Returns a sentence on how the two ids now stand."""
    store = Store.open(settings)
    decided = [{one.a, one.b} for one in standing_decisions(store)]
    with connect(store, BODY_TABLES) as database:
        a, b = (_one_id(store, database, typed, set().union(*decided)) for typed in (typed_a, typed_b))
    if a == b:
        raise FtcError(f"Both ids are {a}. Give two different ones.")
    if verdict is LinkVerdict.UNDO and {a, b} not in decided:
        raise FtcError(f"Nothing has been decided about {a} and {b}. `ftc link` lists the decisions.")

    record_decision(store, KIND, IdentityDecision(a=a, b=b, verdict=verdict, note=note))
    if error := rebuild((IDENTITY, BODIES, COMPANY_SEARCH, SEARCH, SUMMARY), settings):
        raise FtcError(f"The decision is recorded, but {error}")
    with connect(store, BODY_TABLES) as database:
        body = bodies_by_id(database, [a]).get(a)
    if body and b in body.ids:
        return f"{a} and {b} are one body, {body.id}."
    if verdict is LinkVerdict.SAME:
        raise FtcError(
            f"The decision is recorded, but {a} and {b} stay apart, because joining them would overrule a decision "
            "that two of their ids are not the same. `ftc link` lists the decisions."
        )
    return f"{a} and {b} are different bodies."


def _one_id(store: Store, database: DuckDBPyConnection, typed: str, decided: set[str]) -> str:
    candidates = possible_ids(typed)
    known = sorted(bodies_by_id(database, candidates).keys() | decided.intersection(candidates))
    if len(known) > 1:
        raise FtcError(f"'{typed}' could be {' or '.join(known)}. Give the whole id.")
    if not known:
        raise unknown_id(f"No organisation has the id '{typed}', so nothing was recorded.", typed, store.manifest())
    return known[0]
