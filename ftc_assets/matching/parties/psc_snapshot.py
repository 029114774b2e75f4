"""What the report needs of the people in Companies House's snapshot, from the files that `ownership` keeps."""

from ftc_assets.pipeline.step import Run
from ftc_assets.schema.matching import REGISTER_CONTROLLER, REGISTER_CONTROLLER_COUNT
from ftc_assets.sources.ownership.reduction import REDUCED
from ftc_assets.sources.ownership.steps import SOURCE
from ftc_assets.storage.database import parquet_rows, save_for_look_ups
from ftc_assets.storage.draft import Draft, Piece

READS = (SOURCE.load_step,)

_COUNTS = """
    SELECT birth_year, nationality, country_of_residence, sum(number)::BIGINT AS people
    FROM reduced WHERE record = 'people' GROUP BY ALL ORDER BY ALL
"""
_CONTROLLERS = "FROM reduced WHERE record = 'controller'"


def count_controllers(run: Run) -> Draft | None:
    """Earlier counts stand until `ownership` is loaded, and earlier rows for people until it is loaded with some."""
    keys = run.manifest.dataset(SOURCE.load_step).files.values()
    if not keys:
        return None
    database = run.connect()
    database.execute(f"CREATE VIEW reduced AS {parquet_rows(REDUCED, [run.store.local(key) for key in keys])}")
    counts = database.sql(_COUNTS).to_arrow_table()
    controllers: list[Piece] = [*run.previous.files_of(REGISTER_CONTROLLER)]
    if database.sql(f"{_CONTROLLERS} LIMIT 1").fetchall():
        controllers = [save_for_look_ups(database, REGISTER_CONTROLLER, _CONTROLLERS, run.scratch)]
    return Draft(
        f"{sum(counts['people'].to_pylist()):,} individuals with significant control",
        tables={REGISTER_CONTROLLER: controllers, REGISTER_CONTROLLER_COUNT: [counts]},
    )
