"""The two zips that CorrelAid's scraper published, with the same members, columns and types."""

import io
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from ftc_assets.errors import FtcError
from ftc_assets.exports.files import csv_bytes
from ftc_assets.pipeline.code import code_version
from ftc_assets.pipeline.cores import in_shares
from ftc_assets.pipeline.step import Run
from ftc_assets.schema.funding import FUNDING_MARKDOWN, FUNDING_PROGRAMME, LONG_TEXTS
from ftc_assets.settings import Settings
from ftc_assets.sources.foerderdatenbank.categories import CATEGORIES
from ftc_assets.sources.foerderdatenbank.markdown import as_markdown
from ftc_assets.sources.foerderdatenbank.site import NAME, PUBLISHER, ROOT
from ftc_assets.sources.foerderdatenbank.source import FOERDERDATENBANK
from ftc_assets.storage.database import column_list
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import COPIES

ZIPS_STEP = f"{NAME}/zips"
PUBLISHED_FOLDER = "published"

_TEXTS_WORTH_A_PROCESS = 900
_FULL_COLUMNS = FUNDING_PROGRAMME.names[: FUNDING_PROGRAMME.names.index("offline") + 1]
_SMALL_ROWS = f"""
    SELECT
        id_hash, deleted, on_website_from, url, title, {", ".join(f"markdown.{name}" for name in LONG_TEXTS)},
        {", ".join(f"array_to_string({c.column}, ', ') AS {c.column}" for c in CATEGORIES)}, funding_body
    FROM programme JOIN markdown USING (checksum) ORDER BY id_url
"""
_LICENCE = """\
Die Daten stammen aus der Förderdatenbank ({root}).
Rechteinhaber: {publisher}
Lizenz: {settings.funding_licence} ({settings.funding_licence_url})
Abgerufen am {at:%d.%m.%Y %H:%M} UTC.

Geändert wurde nur das Format. Die Quelle jedes Programms steht in der Spalte "url".
Der Rechteinhaber hat diese Zusammenstellung weder erstellt noch geprüft.
"""


def build_zips(run: Run) -> Draft | None:
    load = run.manifest.dataset(FOERDERDATENBANK.load_step).load
    if load is None:
        return None
    database = run.connect()
    rows = database.sql(f"SELECT {column_list(_FULL_COLUMNS)} FROM funding_programme ORDER BY id_url").to_arrow_table()
    programmes = rows.cast(pa.schema([FUNDING_PROGRAMME.arrow.field(name) for name in _FULL_COLUMNS]))
    database.register("programme", programmes)
    converter = f"{version('markdownify')} {code_version(build_zips)}"
    reusable = run.previous.state.get("converter") == converter and not run.options.fresh
    stored = run.store.read(FUNDING_MARKDOWN, run.previous.files_of(FUNDING_MARKDOWN) if reusable else [])
    markdown, converted = _markdown(database, stored)
    database.register("markdown", markdown)

    licence = {"LICENSE-DATA": _licence(run.settings, load.fetched_at).encode()}
    small = database.sql(_SMALL_ROWS).to_arrow_table()
    contents = {
        "parquet_data.zip": {"data.parquet": _parquet(programmes), "min_data_format.parquet": _parquet(small)},
        "csv_data.zip": {"min_data_format.csv": b"".join(csv_bytes(small.to_reader(), for_excel=False))},
    }
    return Draft(
        f"{len(programmes):,} programmes in two zips; {converted:,} converted to Markdown",
        tables={FUNDING_MARKDOWN: [markdown]},
        files={name: _zip(run.scratch / name, files | licence, load.fetched_at) for name, files in contents.items()},
        state={"converter": converter},
    )


def deliver_zips(run: Run) -> Draft | None:
    """Copy the zips to names that never change. The sample stays out of the bucket."""
    zips = {f"data/{name}": run.store.local(key) for name, key in run.manifest.dataset(ZIPS_STEP).files.items()}
    if not zips:
        return None
    places = [f"{run.store.url}/{PUBLISHED_FOLDER}"]
    copies = {f"{PUBLISHED_FOLDER}/data/{name}": key for name, key in run.manifest.dataset(ZIPS_STEP).files.items()}
    for copy, key in copies.items():
        if not run.previous.version and _is_anothers(run.store.folder.read(copy)):
            raise FtcError(f"{run.store.url}/{copy} was not made by ftc-assets, so it is left alone. Move it away.")
        run.store.copy_in(run.store.local(key), copy)
    if run.settings.funding_bucket and not run.settings.sample:
        from ftc_assets.storage.s3 import S3Folder

        bucket = S3Folder(f"s3://{run.settings.funding_bucket.removeprefix('s3://')}", run.settings)
        for key, file in zips.items():
            bucket.upload(file, key)
        places.append(bucket.url)
    return Draft(f"the zips are in {' and '.join(f'{place}/data' for place in places)}", state={COPIES: copies})


def _is_anothers(content: bytes | None) -> bool:
    """Whether there is a file, and it lacks the licence that all our zips hold. A killed run may leave one of ours."""
    if content is None:
        return False
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(io.BytesIO(content)) as archive:
        return not archive.read("LICENSE-DATA").decode(errors="replace").startswith(_LICENCE.partition("{")[0])
    return True


def _markdown(database: DuckDBPyConnection, stored: pa.Table) -> tuple[pa.Table, int]:
    """Every programme's texts as Markdown, and how many had to be converted."""
    database.register("stored", stored)
    kept = database.sql("FROM stored SEMI JOIN programme USING (checksum)").to_arrow_table()
    missing = database.sql(
        f"SELECT DISTINCT {column_list(FUNDING_MARKDOWN.names)} FROM programme ANTI JOIN stored USING (checksum)"
    ).to_arrow_table()
    html = [text for row in missing.select(LONG_TEXTS).to_pylist() for text in row.values()]
    converted = in_shares(as_markdown, html, "converting programmes", _TEXTS_WORTH_A_PROCESS)
    texts = {name: converted[position :: len(LONG_TEXTS)] for position, name in enumerate(LONG_TEXTS)}
    fresh = pa.table({"checksum": missing["checksum"], **texts})
    return pa.concat_tables(map(FUNDING_MARKDOWN.conform, (kept, fresh))), len(missing)


def _parquet(rows: pa.Table) -> bytes:
    buffer = io.BytesIO()
    pq.write_table(rows, buffer, compression="zstd")
    return buffer.getvalue()


def _zip(target: Path, members: Mapping[str, bytes], at: datetime) -> Path:
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in members.items():
            member = zipfile.ZipInfo(name, (at.year, at.month, at.day, at.hour, at.minute, at.second))
            member.external_attr = 0o644 << 16
            method = zipfile.ZIP_STORED if name.endswith(".parquet") else zipfile.ZIP_DEFLATED
            archive.writestr(member, content, method, compresslevel=3)
    return target


def _licence(settings: Settings, at: datetime) -> str:
    return _LICENCE.format(root=ROOT, publisher=PUBLISHER, settings=settings, at=at)
