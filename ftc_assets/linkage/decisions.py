"""What people have said about whether two ids are one body's."""

from enum import StrEnum

from pydantic import BaseModel

from ftc_assets.storage.decisions import read_decisions
from ftc_assets.storage.store import Store

KIND = "identity"


class Verdict(StrEnum):
    SAME = "same"
    DIFFERENT = "not-same"
    UNDO = "undo"


class IdentityDecision(BaseModel, frozen=True):
    a: str
    b: str
    verdict: Verdict
    note: str = ""


def standing_decisions(store: Store) -> list[IdentityDecision]:
    """The latest word on each pair, unless that was to undo it."""
    latest = {frozenset((one.a, one.b)): one for one in read_decisions(store, KIND, IdentityDecision)}
    return [decision for decision in latest.values() if decision.verdict is not Verdict.UNDO]
