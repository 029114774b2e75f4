"""The rows of `source` and `scrape`."""

import json
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from ftc_assets import clock
from ftc_assets.pipeline.about import About
from ftc_assets.pipeline.step import Run
from ftc_assets.schema.provenance import SCRAPE, SOURCE
from ftc_assets.schema.table import Table
from ftc_assets.storage.draft import Draft, Piece
from ftc_assets.storage.manifest import Dataset, LoadSummary


def provenance(
    run: Run,
    about: About,
    load: LoadSummary,
    files: Sequence[tuple[str, str | None]] | None = None,
    set_aside: int = 0,
    notes: Sequence[str] = (),
) -> dict[Table, Sequence[Piece]]:
    """To publish with a source's load. `files` are the names and URLs of its files; None if they are unchanged."""
    scrapes = _with_scrape(
        run,
        run.previous,
        spider=about.name,
        finish_reason="unchanged" if files is None else "finished",
        items=load.records,
        errors=set_aside,
        stats=json.dumps({"records": load.records, "set_aside": set_aside, "origin": load.origin}),
        log=run.settings.redact("\n".join(notes)) or None,
    )
    described = run.previous.files_of(SOURCE)
    if files is None:
        return {SOURCE: described, SCRAPE: [scrapes]}
    row = {
        "identifier": about.identifier,
        "spider": about.name,
        "title": about.title,
        "description": about.description,
        "license": about.licence.url,
        "license_name": about.licence.name,
        "issued": min([load.changed_at, *run.store.read(SOURCE, described)["issued"].to_pylist()]),
        "modified": load.changed_at,
        "publisher_name": about.publisher,
        "publisher_website": about.website,
        "distribution": [{"downloadURL": url, "accessURL": about.website, "title": name} for name, url in files],
    }
    return {SOURCE: [pa.Table.from_pylist([row], SOURCE.arrow)], SCRAPE: [scrapes]}


def record_failed_scrape(run: Run, source: str, reason: str, message: str) -> None:
    def extended(previous: Dataset) -> Draft:
        scrapes = _with_scrape(run, previous, spider=source, finish_reason=reason, items=0, errors=1, log=message)
        return Draft(reason, tables={SCRAPE: [scrapes]})

    run.store.update(f"{source}/failed", extended)


def _with_scrape(run: Run, dataset: Dataset, **fields: Any) -> pa.Table:
    row = {"id": run.id, "start_time": run.started_at, "finish_time": clock.now(), **fields}
    earlier = run.store.read(SCRAPE, dataset.files_of(SCRAPE))
    return pa.concat_tables([earlier, pa.Table.from_pylist([row], SCRAPE.arrow)])
