"""The store's own matcher."""

from ftc_assets.errors import StoreError
from ftc_assets.matching.matcher.answers import Matcher
from ftc_assets.storage.manifest import Manifest
from ftc_assets.storage.store import Store

INDEX_STEP = "matching/name_index"
INDEX_FILE, COMPANIES_FILE = "names.index", "companies.index"


def open_matcher(store: Store, manifest: Manifest | None = None) -> Matcher:
    """The matcher over every organisation and company, as one manifest (by default the current one) has them."""
    files = (manifest or store.manifest()).dataset(INDEX_STEP).files
    if not files:
        command = "ftc run --sample" if store.sample else "ftc run registers"
        raise StoreError(f"The store at {store.url} has no names to match against. Run `{command}` first.")
    base = files.get(COMPANIES_FILE)
    return Matcher(store.local(files[INDEX_FILE]), base=store.local(base) if base else None)
