"""People's decisions. Each is a file of its own that nothing rewrites or prunes; a later one overrules an earlier."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Protocol, TypeVar
from uuid import uuid4

from pydantic import BaseModel, ValidationError

from ftc_assets import clock
from ftc_assets.errors import SEE_DOCTOR, DamageError
from ftc_assets.storage.keys import SPARES, original_of
from ftc_assets.storage.store import Store

_STAMP = "%Y%m%dT%H%M%S.%f"
UNDO = "undo"
"""The verdict that only withdraws what was decided before."""


class _Ruling(Protocol):
    @property
    def verdict(self) -> str: ...


Decision = TypeVar("Decision", bound=BaseModel)
Ruling = TypeVar("Ruling", bound=_Ruling)
Subject = TypeVar("Subject", bound=Hashable)


def still_standing(decisions: Iterable[Ruling], subject_of: Callable[[Ruling], Subject]) -> dict[Subject, Ruling]:
    """The latest word on each subject, unless that was to undo it."""
    latest = {subject_of(decision): decision for decision in decisions}
    return {subject: decision for subject, decision in latest.items() if decision.verdict != UNDO}


def record_decision(store: Store, kind: str, decision: BaseModel) -> None:
    store.prepare()
    with store.scratch() as scratch:
        file = scratch / "decision.json"
        file.write_text(decision.model_dump_json(indent=2), encoding="utf-8")
        key = f"decisions/{kind}/{_next_time(store, kind):{_STAMP}}-{uuid4().hex[:8]}.json"
        store.folder.put(file, key)
    store.make_spare(store.local(key), key)


def _next_time(store: Store, kind: str) -> datetime:
    """A time after the last decision's, even if this machine's clock is behind the one that made it."""
    for key in decision_keys(store, kind)[-1:]:
        with suppress(ValueError):
            last = datetime.strptime(key.rpartition("/")[2].partition("-")[0], _STAMP)
            return max(clock.now(), last + timedelta(microseconds=1))
    return clock.now()


def decision_keys(store: Store, kind: str) -> list[str]:
    """The decisions' keys, oldest first. One of which only the spare is left is listed, so it is never passed over.

    The list changes whenever a decision is made, so it serves in a fingerprint.
    """
    keys = {*store.folder.keys(f"decisions/{kind}"), *map(original_of, store.folder.keys(f"{SPARES}/decisions/{kind}"))}
    return sorted(key for key in keys if key.endswith(".json"))


def read_decisions(store: Store, kind: str, model: type[Decision]) -> list[Decision]:
    decisions = []
    for key in decision_keys(store, kind):
        try:
            decisions.append(model.model_validate_json(store.local(key).read_bytes()))
        except ValidationError as error:
            fault = error.errors()[0]["msg"]
            raise DamageError(f"{store.url}/{key} is not a valid decision: {fault}. {SEE_DOCTOR}") from error
    return decisions
