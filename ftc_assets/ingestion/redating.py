"""Mends the dates that a source was given while the machine's clock was far ahead.

Left alone, they would date all later history as far ahead, since each observation must follow the last.
"""

import logging
import re
from collections.abc import Callable
from datetime import datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets import clock
from ftc_assets.ingestion.source import Source
from ftc_assets.schema import provenance
from ftc_assets.schema.table import TIMESTAMP, Table
from ftc_assets.storage.keys import promises_spare
from ftc_assets.storage.manifest import Dataset, Manifest, TableFile
from ftc_assets.storage.store import Store, write_parquet

log = logging.getLogger(__name__)

_STAMP = re.compile(r'(?<=")\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?=")')
_WEEK = timedelta(days=7)
_FIRST_RELEASE = datetime(2026, 1, 1)


def set_dates_right(source: Source, store: Store, manifest: Manifest) -> bool:
    """Move dates that are far ahead back to now, in the store and in `manifest`. Returns whether there were any."""
    names = (source.load_step, source.download_step)
    if not any(clock.is_ahead(manifest.dataset(name).published_at) for name in names):
        return False
    texts = {name: manifest.dataset(name).model_dump_json() for name in names}
    stamps = [datetime.fromisoformat(text) for name in names for text in _STAMP.findall(texts[name])]
    scrapes = store.read(provenance.SCRAPE, manifest.dataset(source.load_step).files_of(provenance.SCRAPE))
    stamps += scrapes["start_time"].to_pylist()
    ahead = sorted(filter(clock.is_ahead, stamps))
    first, last, error = ahead[0], ahead[-1], ahead[-1] - clock.now()
    latest_sound = max([_FIRST_RELEASE, *(stamp for stamp in stamps if stamp < first)])
    # Otherwise it is more likely that the clock is wrong now, and the dates are right.
    if error < _WEEK or last - first > _WEEK or first - error <= latest_sound:
        return False

    def moved(found: re.Match[str]) -> str:
        return (stamp - error).isoformat() if (stamp := datetime.fromisoformat(found[0])) >= first else found[0]

    for name in filter(manifest.datasets.__contains__, names):
        dataset = manifest.dataset(name)
        mended = Dataset.model_validate_json(_STAMP.sub(moved, texts[name]))
        rewrite = _rewriter(store, name, first - timedelta(days=1), last, error)
        for table in (*source.tables, *(table.earlier for table in source.tables), *provenance.TABLES):
            for version in (mended, *mended.earlier, *mended.undone):
                if table.name in version.tables:
                    version.tables[table.name] = [rewrite(table, file) for file in version.files_of(table)]
        manifest.datasets[name] = store.replace(name, mended, dataset, mending=True)
    log.info("%s: a run dated it %s, so the clock was wrong; those dates are now today's", source.name, last.date())
    return True


def _rewriter(
    store: Store, dataset: str, first: datetime, last: datetime, error: timedelta
) -> Callable[[Table, TableFile], TableFile]:
    rewritten: dict[TableFile, TableFile] = {}

    def wrong(stamps: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.and_(pc.greater_equal(stamps, first), pc.less_equal(stamps, last))

    def rewrite(table: Table, file: TableFile) -> TableFile:
        names = [column.name for column in table.columns if column.type == TIMESTAMP]
        if file not in rewritten and any(pc.any(wrong(c)).as_py() for c in store.read(table, [file], names).columns):
            rows = store.read(table, [file])
            for name in names:
                stamps = pc.if_else(wrong(rows[name]), pc.subtract(rows[name], error), rows[name])
                rows = rows.set_column(table.names.index(name), name, stamps)
            with store.scratch() as scratch:
                key = store.stage(dataset, write_parquet(table, rows, scratch), spared=promises_spare(file.key))
            rewritten[file] = TableFile(key=key, rows=file.rows)
        return rewritten.get(file, file)

    return rewrite
