"""What people have said about whether two ids are one body's."""

from enum import StrEnum

from pydantic import BaseModel

from ftc_assets.storage.decisions import UNDO, read_decisions, still_standing
from ftc_assets.storage.store import Store

KIND = "identity"


class LinkVerdict(StrEnum):
    SAME = "same"
    DIFFERENT = "not-same"
    UNDO = UNDO


class IdentityDecision(BaseModel, frozen=True):
    a: str
    b: str
    verdict: LinkVerdict
    note: str = ""


def standing_decisions(store: Store) -> list[IdentityDecision]:
    decisions = read_decisions(store, KIND, IdentityDecision)
    return list(still_standing(decisions, lambda one: frozenset((one.a, one.b))).values())
