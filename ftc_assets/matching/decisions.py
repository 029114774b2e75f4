"""What people have decided about suppliers. A decision beats the matcher until another undoes it."""

from collections.abc import Callable
from datetime import datetime
from enum import StrEnum

from pydantic import BaseModel, Field

from ftc_assets import clock
from ftc_assets.matching.columns import Match
from ftc_assets.matching.matcher import Candidate, Matcher, Status
from ftc_assets.storage.decisions import read_decisions, record_decision
from ftc_assets.storage.store import Store

KIND = "matches"


class Verdict(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    UNDO = "undo"


class Decision(BaseModel, frozen=True):
    supplier: str
    verdict: Verdict
    org_id: str | None = None
    decided_by: str
    decided_at: datetime = Field(default_factory=clock.now)


def record(store: Store, decision: Decision) -> None:
    record_decision(store, KIND, decision)


def history(store: Store) -> list[Decision]:
    return read_decisions(store, KIND, Decision)


def standing(decisions: list[Decision]) -> dict[str, Decision]:
    """The latest word on each supplier, unless that was to undo it."""
    latest = {decision.supplier: decision for decision in decisions}
    return {supplier: decision for supplier, decision in latest.items() if decision.verdict is not Verdict.UNDO}


def standing_in(store: Store) -> dict[str, Decision]:
    return standing(history(store))


def decided_matches(store: Store, matcher: Matcher) -> dict[str, Match]:
    return {supplier: as_match(decision, matcher.body) for supplier, decision in standing_in(store).items()}


def as_match(decision: Decision, body_of: Callable[[str], Candidate | None]) -> Match:
    """An accepted id stands for its body, whose preferred id may have changed since. Who decided is not published."""
    when = f"{decision.decided_at:%Y-%m-%d}"
    if decision.verdict is Verdict.REJECT or decision.org_id is None:
        return Match(None, None, 0.0, Status.NONE.value, f"Rejected in review on {when}.")
    body = body_of(decision.org_id)
    org_id, name = (body.id, body.name) if body else (decision.org_id, None)
    return Match(org_id, name, 1.0, Status.MATCHED.value, f"Accepted in review on {when}.")
