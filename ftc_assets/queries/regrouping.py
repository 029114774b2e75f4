"""Records a person's decision about which group bodies are in, and regroups at once."""

from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from ftc_assets.errors import FtcError
from ftc_assets.ids import possible_ids
from ftc_assets.pipeline.attempt import rebuild
from ftc_assets.queries.groups import GROUP_TABLES, Group, find_group, own_group_id
from ftc_assets.schema.groups import OWN_GROUP
from ftc_assets.settings import Settings
from ftc_assets.sources.ownership.decisions import KIND, GroupDecision, GroupVerdict, standing_decisions
from ftc_assets.sources.ownership.steps import GROUPS
from ftc_assets.storage.database import connect
from ftc_assets.storage.decisions import record_decision
from ftc_assets.storage.store import Store


def decide(
    settings: Settings, typed: Sequence[str], verdict: GroupVerdict, under: str = "", name: str = "", note: str = ""
) -> int:
    """Decide for every one of the bodies, or for none. The parent is the body `under`, or a group of that `name`."""
    store = Store.open(settings)
    with connect(store, GROUP_TABLES) as database:
        if verdict is GroupVerdict.UNDO:
            standing = standing_decisions(store)
            ids = [org_id for one in typed for org_id in _decided(database, standing, one)]
            parent_id = parent_name = None
        else:
            moved = [find_group(database, one) for one in typed]
            ids = [group.head_id for group in moved]
            parent_id, parent_name = _parent(database, moved, under, name) if under or name else (None, None)
    for org_id in dict.fromkeys(ids):
        decision = GroupDecision(
            org_id=org_id, verdict=verdict, parent_id=parent_id, parent_name=parent_name, note=note
        )
        record_decision(store, KIND, decision)
    if error := rebuild([GROUPS], settings):
        raise FtcError(f"The decision is recorded, but {error}")
    return len(set(ids))


def _parent(database: DuckDBPyConnection, moved: Sequence[Group], under: str, name: str) -> tuple[str, str]:
    if under:
        parent = find_group(database, under)
        parent_id, name = parent.head_id, parent.name
    elif (parent_id := own_group_id(name)) == OWN_GROUP:
        raise FtcError("A group's name needs a letter or a digit.")
    if above := next((group for group in moved if parent_id in group.member_of), None):
        raise FtcError(f"{name} is {above.name}, or is below it, so it cannot be its parent. Nothing was recorded.")
    return parent_id, " ".join(name.split())


def _decided(database: DuckDBPyConnection, standing: Sequence[GroupDecision], typed: str) -> list[str]:
    """The ids that were put in a group of that name, or else the body's own, if anything was decided about it."""
    ids = [one.org_id for one in standing if one.parent_id == own_group_id(typed) or one.org_id in possible_ids(typed)]
    if not ids:
        group = find_group(database, typed)
        ids = [one.org_id for one in standing if group.member_of.get(one.org_id) == group.members[0]["id"]]
    if not ids:
        raise FtcError(f"Nothing has been decided about '{typed}'. `ftc group` lists the decisions.")
    return ids
