"""The sentence that the coverage step leaves in the manifest. `ftc status` reads it without importing DuckDB."""

from ftc_assets.storage.manifest import Manifest

COVERAGE_STEP = "spending/coverage"


def coverage_summary(manifest: Manifest) -> str | None:
    summary = manifest.dataset(COVERAGE_STEP).state.get("summary")
    return f"Spending coverage. {summary}." if summary else None
