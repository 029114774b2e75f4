"""Says which sources an answer could not draw on."""

from collections.abc import Collection

from ftc_assets.errors import UnknownIdError
from ftc_assets.ids import possible_ids
from ftc_assets.schema.organisations import COMPANY
from ftc_assets.sources.warnings.tables import BODY_WARNING
from ftc_assets.storage.manifest import Manifest

_MOST_NAMED = 6


def unloaded_registers(manifest: Manifest, found: bool, among: Collection[str] = ()) -> str | None:
    """A sentence on those that failed to load or, if nothing was `found` or they were asked for, were never run."""
    if found and not among and not manifest.failures:
        return None
    from ftc_assets.ingestion.status import Status
    from ftc_assets.queries.outlines import outlines

    statuses = [Status.of(source, manifest) for source in outlines().values() if source.is_register]
    absent = [status for status in statuses if not status.load and (not among or status.about.name in among)]
    failed = [status.about.name for status in absent if status.failure]
    not_run = [status.about.name for status in absent if not status.failure and (among or not found)]
    parts = [
        f"{_listed(names)} {state}" for names, state in ((failed, "failed to load"), (not_run, "not loaded")) if names
    ]
    return f"Some registers' bodies cannot be found: {'; '.join(parts)}. See `ftc status`." if parts else None


def unknown_id(sentence: str, typed: str, manifest: Manifest) -> UnknownIdError:
    """The error for an id that was not found, with the registers that might have had it."""
    caveat = unloaded_registers(manifest, found=False) if possible_ids(typed) else None
    return UnknownIdError(f"{sentence} {caveat}" if caveat else sentence)


def unloaded_warnings(manifest: Manifest) -> str | None:
    """A sentence on the sources of warnings that are not loaded, as an empty cell would pass for a clean record."""
    from ftc_assets.catalogue import STEPS

    giving = [step for step in STEPS if step.source and {BODY_WARNING, COMPANY} & set(step.writes)]
    absent = [str(step.source) for step in giving if not manifest.dataset(step.name).load]
    return f"Warnings may be missing, as these are not loaded: {_listed(absent)}. See `ftc status`." if absent else None


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
