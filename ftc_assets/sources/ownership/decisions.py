"""What people have said about which group a body is in."""

from enum import StrEnum

from pydantic import BaseModel

from ftc_assets.storage.decisions import UNDO, read_decisions, still_standing
from ftc_assets.storage.store import Store

KIND = "group"


class GroupVerdict(StrEnum):
    UNDER = "under"
    APART = "apart"
    UNDO = UNDO


class GroupDecision(BaseModel, frozen=True):
    org_id: str
    verdict: GroupVerdict
    parent_id: str | None = None
    parent_name: str | None = None
    note: str = ""


def standing_decisions(store: Store) -> list[GroupDecision]:
    return list(still_standing(read_decisions(store, KIND, GroupDecision), lambda one: one.org_id).values())
