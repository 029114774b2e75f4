"""Takes over the dates and the offline programmes from the `data.parquet` of CorrelAid's scraper."""

import io
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ftc_assets import clock
from ftc_assets.ingestion.new_snapshots import keep_copy
from ftc_assets.reading.files import InputFile
from ftc_assets.schema.funding import FUNDING_INHERITED, FUNDING_PROGRAMME, LONG_TEXTS
from ftc_assets.settings import Settings
from ftc_assets.sources.foerderdatenbank.errors import UnreadableProgrammeError
from ftc_assets.sources.foerderdatenbank.markup import absolute, clean_html, parse_html, wrapped
from ftc_assets.sources.foerderdatenbank.programme import Harvest, Record, credit
from ftc_assets.sources.foerderdatenbank.site import NAME, ROOT, id_hash_of
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import Dataset
from ftc_assets.storage.store import Store

_DATASET = f"{NAME}/inherited"
_REQUIRED = ("url", "title", "previous_update_dates", "on_website_from", "deleted")


def import_programmes(settings: Settings, path: Path) -> tuple[int, list[str]]:
    """How many programmes were taken over, and why any others were not. Those of earlier imports stay."""
    file = InputFile.at(path)
    records, problems = _inherit(_rows(file), settings)
    if not records:
        raise file.unreadable(f"gives no programmes{f' ({problems[0]})' if problems else ''}")
    store = Store.open(settings)
    store.prepare()
    keep_copy(store, NAME, path, clock.now())

    def extend(previous: Dataset) -> Draft:
        earlier = store.read(FUNDING_INHERITED, previous.files_of(FUNDING_INHERITED)).to_pylist()
        rows = [row for row in earlier if row["id_hash"] not in records] + list(records.values())
        table = pa.Table.from_pylist(rows, FUNDING_INHERITED.arrow)
        return Draft("imported", tables={FUNDING_INHERITED: [table]})

    store.update(_DATASET, extend)
    return len(records), problems


def _rows(file: InputFile) -> list[Record]:
    members = file.unpacked()
    chosen = next((member for member in members if member.name == "data.parquet"), members[0])
    try:
        table = pq.read_table(io.BytesIO(chosen.read_bytes()))
        if missing := [name for name in _REQUIRED if name not in table.column_names]:
            raise chosen.unreadable(f"is not CorrelAid's data.parquet: it lacks the column {', '.join(missing)}")
        known = table.select([name for name in table.column_names if name in FUNDING_PROGRAMME.names])
        return list(FUNDING_PROGRAMME.conform(known).to_pylist())
    except (pa.ArrowException, OSError) as error:
        raise chosen.unreadable(f"cannot be read as CorrelAid's data.parquet ({error})") from error


def _inherit(rows: list[Record], settings: Settings) -> tuple[dict[str, Record], list[str]]:
    harvest, records, problems = Harvest(), {}, []
    # Of two rows for one page, the live and later one stands.
    for row in sorted(rows, key=lambda row: (not row["deleted"], row["on_website_from"] or datetime.min)):
        try:
            if not (row["url"] and id_hash_of(row["url"]) and row["on_website_from"]):
                raise UnreadableProgrammeError("has no URL or no on_website_from")
            harvest.add(row["url"], row | {name: _cleaned(row[name]) for name in LONG_TEXTS})
        except UnreadableProgrammeError as problem:
            problems.append(f"{row['url'] or row['title']} {problem}")
            continue
        record = harvest.records[-1]
        licence = row["license_info"] or credit(record["title"], record["url"], settings)
        records[record["id_hash"]] = {**record, "license_info": licence, **_dates(row)}
    return records, problems


def _cleaned(html: str | None) -> str | None:
    text = parse_html(html or "")
    return None if text is None else wrapped([clean_html(text, lambda href: absolute(href, ROOT))])


def _dates(row: Record) -> Record:
    """A programme's dates. That scraper counts a departure as an update; our own files, with `offline`, do not."""
    updates = sorted(filter(None, {*(row["previous_update_dates"] or []), row["last_updated"]}))
    departure = row["offline"]
    if row["deleted"] and not departure:
        departure = updates.pop() if updates else row["on_website_from"]
    return {
        "previous_update_dates": updates,
        "on_website_from": min([row["on_website_from"], *updates]),
        "valid_from": max([row["on_website_from"], *updates]),
        "valid_to": departure,
    }
