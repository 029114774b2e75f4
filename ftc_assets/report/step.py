"""The report as a step of the pipeline, and as files for a reader."""

from pathlib import Path
from tempfile import TemporaryDirectory

from ftc_assets import clock
from ftc_assets.catalogue import STEPS
from ftc_assets.errors import FtcError
from ftc_assets.persons.names import rules_version
from ftc_assets.pipeline.code import code_version
from ftc_assets.pipeline.order import in_order
from ftc_assets.pipeline.step import Run, Step
from ftc_assets.queries import spending
from ftc_assets.report.saving import save_files
from ftc_assets.schema import matching as matched
from ftc_assets.schema.groups import BODY_GROUP
from ftc_assets.schema.organisations import COMPANY, ORGANISATION
from ftc_assets.schema.postcodes import POSTCODE
from ftc_assets.schema.spending import PAYMENT, SPENDING_FILE
from ftc_assets.sources.warnings.tables import BODY_WARNING
from ftc_assets.storage.database import connect
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import Manifest, fingerprint
from ftc_assets.storage.store import Store

MOST_LINES_DRAWN_UNASKED = 250_000
"""Past this, drawing it would be most of a day's run, so it waits for `ftc report` or to be materialised."""

_READS = (
    *spending.SPENDING_TABLES,
    *(matched.MATCH_EVALUATION, matched.SUPPLIER_COMPANY, matched.COMPANY_OFFICER, matched.COMPANY_CONTROLLER),
    *(matched.REGISTER_CONTROLLER_COUNT, COMPANY, POSTCODE, ORGANISATION),
    *(BODY_WARNING, BODY_GROUP),
)


def save_report(store: Store, output: Path, include_personal: bool = False) -> Path:
    """Write the page and its CSV files, and return the page. The pipeline's copy is used if it is up to date."""
    manifest = store.manifest()
    if not manifest.files_of(SPENDING_FILE):
        how = "`ftc run --sample`" if store.sample else "`ftc run spending`, or add --sample to see an invented one"
        raise FtcError(f"There is no spending to report on. Run {how}.")
    stored = manifest.dataset(REPORT.name)
    with TemporaryDirectory() as scratch:
        if stored.state.get("basis") == _basis(manifest) and not include_personal:
            files = {name: store.local(key) for name, key in stored.files.items()}
        else:
            files = _write(store, manifest, Path(scratch), include_personal)
        return save_files(files, output)


def _basis(manifest: Manifest) -> str:
    """Everything that the report's content depends on. Ages move with the year."""
    return fingerprint(manifest.version_of(*_READS), clock.now().year, rules_version(), code_version(save_report))


def _write(store: Store, manifest: Manifest, folder: Path, include_personal: bool = False) -> dict[str, Path]:
    # Imported here, so that a run with no report to draw does not wait for matplotlib.
    from ftc_assets.report.page import write_report

    with connect(store, _READS, manifest, "1500MB", scratch=folder, include_personal=include_personal) as database:
        return {file.name: file for file in write_report(database, manifest, folder)}


def _build(run: Run) -> Draft | None:
    if not run.manifest.files_of(SPENDING_FILE):
        return None
    files = _write(run.store, run.manifest, run.scratch)
    summary = f"the page and {len(files) - 1} tables; `ftc report` saves a copy"
    return Draft(summary, files=files, state={"basis": _basis(run.manifest)})


_REPORT = Step(
    "analysis/report",
    "The spending report: one HTML page of charts, and the tables behind them as CSV.",
    _build,
    "analysis",
    reads=_READS,
    inputs=lambda _: clock.now().year,
    on_request=lambda manifest: manifest.rows(PAYMENT) > MOST_LINES_DRAWN_UNASKED,
)
REPORT = in_order([*STEPS, _REPORT])[-1]
