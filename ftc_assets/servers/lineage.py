"""The versions that a store has sent to servers. A copy of the store has the same id, but lacks the later ones."""

from collections.abc import Iterable

from ftc_assets.storage.store import Store

_KEY = "server-versions.txt"
_RECORDED = "r"
"""Begins each version that is recorded. Those that ftc-assets 0.1 wrote are plain hexadecimal, and any copy's."""


def recordable(version: str) -> str:
    return _RECORDED + version


def record(store: Store, versions: Iterable[str]) -> None:
    """Notes versions before they are sent, so that a kill cannot leave a server with one that we do not know."""
    lines = "".join(f"{version}\n" for version in versions).encode()
    store.folder.swap(_KEY, lambda recorded: (recorded or b"") + lines)


def unknown(store: Store, versions: Iterable[str]) -> set[str]:
    recorded = (store.folder.read(_KEY) or b"").decode(errors="replace").split()
    return {version for version in versions if version.startswith(_RECORDED)}.difference(recorded)
