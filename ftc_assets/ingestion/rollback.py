"""Undoes a source's last load, or its last rollback. Files never change, so either only names other ones."""

from ftc_assets import clock
from ftc_assets.errors import FtcError
from ftc_assets.ingestion.load_state import LoadState, RolledBack
from ftc_assets.ingestion.source import Source
from ftc_assets.storage.manifest import Dataset, LoadSummary
from ftc_assets.storage.store import LOADS_KEPT_FOR_ROLLBACK, Store
from ftc_assets.wording import counted

_MOST_REMEMBERED = 20


def roll_back(store: Store, source: Source) -> str:
    """Undoes the source's last load, and returns a sentence on what was done."""
    current = store.prepare().dataset(source.load_step)
    if current.load is None:
        raise FtcError(f"{source.name} has no load to roll back.")
    if not current.earlier:
        raise FtcError(
            f"{source.name} cannot be rolled back: what came before {_described(current.load)} is not kept. "
            f"The last {LOADS_KEPT_FOR_ROLLBACK} loads that this version made can be undone."
        )
    *earlier, restored = current.earlier
    state, before = LoadState.of(current), LoadState.of(restored).selection.content
    changed = {part: content for part, content in state.selection.content.items() if before.get(part) != content}
    # Side files often stay the same for months, so they must not keep a mended main file out.
    brought = {part: content for part, content in changed.items() if part == source.parts[0].name} or changed
    undone = [*state.rolled_back, RolledBack(seen_at=current.load.fetched_at, brought=brought)][-_MOST_REMEMBERED:]
    remembering = {**restored.state, "rolled_back": [load.model_dump(mode="json") for load in undone]}
    restored = restored.model_copy(update={"state": remembering})
    _restore(store, source, current, restored, earlier, [*current.undone, current.alone])
    now = f"It is back at {_described(restored.load)}" if restored.load else "That was its first, so it is empty"
    return f"Undid {_described(current.load)} of {source.name}. {now}."


def undo_rollback(store: Store, source: Source) -> str:
    current = store.prepare().dataset(source.load_step)
    if not current.undone or (load := current.undone[-1].load) is None:
        raise FtcError(f"{source.name} has not been rolled back since its last load.")
    *undone, restored = current.undone
    _restore(store, source, current, restored, [*current.earlier, current.alone], undone)
    return f"{source.name} is back at {_described(load)}."


def _restore(
    store: Store, source: Source, current: Dataset, restored: Dataset, earlier: list[Dataset], undone: list[Dataset]
) -> None:
    for key in restored.in_use:
        store.local(key)
    others = {"earlier": earlier, "undone": undone, "replaced": current.replaced, "published_at": clock.now()}
    store.replace(source.load_step, restored.model_copy(update=others), current)


def _described(load: LoadSummary) -> str:
    return f"the load of {load.changed_at:%Y-%m-%d %H:%M} UTC ({counted(load.records, 'record')})"
