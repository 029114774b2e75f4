"""The store's own matcher."""

from ftc_assets.errors import StoreError
from ftc_assets.matching.matcher.answers import Matcher
from ftc_assets.storage.manifest import Manifest
from ftc_assets.storage.store import Store

INDEX_STEP = "matching/name_index"
COMPANIES_FILE, INDEX_FILE, CHANGES_FILE = "companies.index", "names.index", "changes.index"


def open_matcher(store: Store, manifest: Manifest | None = None) -> Matcher:
    """The matcher over every organisation and company, as one manifest (by default the current one) has them."""
    manifest = manifest or store.manifest()
    files = manifest.dataset(INDEX_STEP).files
    if not files:
        command = "ftc run --sample" if store.sample else "ftc run registers"
        raise StoreError(f"The store at {store.url} has no names to match against. Run `{command}` first.")
    segments = (store.local(files[name]) for name in (COMPANIES_FILE, INDEX_FILE, CHANGES_FILE) if name in files)
    failed = ", ".join(failed_registers(manifest))
    caveat = failed and f"It may be in a register that failed to load: {failed}."
    return Matcher(*segments, caveat=caveat)


def failed_registers(manifest: Manifest) -> list[str]:
    """Those that have been tried and have never loaded."""
    if not manifest.failures:
        return []
    from ftc_assets.ingestion.status import Status
    from ftc_assets.sources.registers.listing import REGISTERS

    statuses = [Status.of(register, manifest) for register in REGISTERS]
    return [status.about.name for status in statuses if status.failure and not status.load]
