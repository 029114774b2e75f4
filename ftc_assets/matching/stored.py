"""The store's own matcher."""

from ftc_assets.errors import StoreError
from ftc_assets.matching.matcher import Matcher
from ftc_assets.storage.manifest import Manifest
from ftc_assets.storage.store import Store

INDEX_STEP = "matching/name_index"
INDEX_FILE = "names.index"


def open_matcher(store: Store, manifest: Manifest | None = None) -> Matcher:
    """The matcher over every organisation and company, as one manifest (by default the current one) has them."""
    key = (manifest or store.manifest()).dataset(INDEX_STEP).files.get(INDEX_FILE)
    if key is None:
        command = "ftc run --sample" if store.sample else "ftc run registers"
        raise StoreError(f"The store at {store.url} has no names to match against. Run `{command}` first.")
    return Matcher(store.local(key))
