"""Writes every public table as it stands, without personal data, as a version that can be cited."""

import json
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ftc_assets import clock
from ftc_assets.catalogue import PUBLIC_TABLES, SOURCES
from ftc_assets.errors import FtcError
from ftc_assets.exports.frozen import PACKAGE, resource
from ftc_assets.queries.tables import shareable_rows
from ftc_assets.schema.table import Table
from ftc_assets.storage.database import connect
from ftc_assets.storage.manifest import Manifest, fingerprint
from ftc_assets.storage.store import Store


def freeze(store: Store, folder: Path, include_personal: bool = False) -> str:
    """Returns the citation. The folder appears whole or not at all, and is never written over."""
    manifest, folder = store.manifest(), folder.resolve()
    if not _sources(manifest):
        raise FtcError("There is nothing to freeze, as no source is loaded.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FtcError(f"{folder} is not an empty folder, and a frozen version replaces nothing. Give another name.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent, prefix=".freezing-") as scratch:
        (unfinished := Path(scratch, "tables")).mkdir()
        resources = [_write(store, manifest, table, unfinished, include_personal) for table in PUBLIC_TABLES.values()]
        package = _package(manifest, resources)
        (unfinished / PACKAGE).write_text(json.dumps(package, ensure_ascii=False, indent=2), "utf-8")
        if folder.exists():
            # It may be the working folder, which cannot be replaced. The package, without which nothing opens, is last.
            for name in (*(each["path"] for each in resources), PACKAGE):
                (unfinished / name).rename(folder / name)
        else:
            unfinished.rename(folder)
    return str(package["citation"])


def _write(store: Store, manifest: Manifest, table: Table, folder: Path, include_personal: bool) -> dict[str, Any]:
    file = folder / f"{table.name}.parquet"
    with connect(store, [table], manifest, "2GB", scratch=folder.parent, include_personal=include_personal) as database:
        # A company and a year of birth are enough to tell who an unnamed officer is.
        where = "NOT is_person" if "is_person" in table.names and not include_personal else None
        rows = shareable_rows(database, table, where, include_personal)
        rows.to_parquet(str(file), compression="zstd")
    return resource(table, file)


def _package(manifest: Manifest, resources: list[dict[str, Any]]) -> dict[str, Any]:
    now, software, sources = clock.now(), f"ftc-assets {version('ftc-assets')}", _sources(manifest)
    edition = f"{now:%Y.%m.%d}+{fingerprint([each['hash'] for each in resources])[:12]}"
    title = "UK organisations, public money and funding" + " (an invented sample)" * manifest.sample
    publishers = "; ".join(dict.fromkeys(source["publisher"] for source in sources))
    licences = {licence["path"]: licence for source in sources for licence in source["licenses"]}
    return {
        "name": "ftc-assets-data",
        "title": title,
        "description": "Each source keeps its own licence and conditions, which are under `sources`.",
        "version": edition,
        "created": f"{now:%Y-%m-%dT%H:%M:%SZ}",
        "software": software,
        "citation": f"{title}, version {edition} [data set]. Compiled with {software} from the data of: {publishers}.",
        "licenses": list(licences.values()),
        "sources": sources,
        "resources": resources,
    }


def _sources(manifest: Manifest) -> list[dict[str, Any]]:
    loads = {dataset.load.source: dataset.load for dataset in manifest.datasets.values() if dataset.load}
    failing = {failure.source for failure in manifest.failures.values()}
    return [
        {
            "name": name,
            "title": about.title,
            "path": about.website,
            "publisher": about.publisher,
            "licenses": [{"title": about.licence.name, "path": about.licence.url}],
            "credit": " ".join(about.credit.split()),
            "version": f"{loads[name].changed_at:%Y-%m-%dT%H:%M:%SZ}",
            "fetched": f"{loads[name].fetched_at:%Y-%m-%dT%H:%M:%SZ}",
            "records": loads[name].records,
            "last_update_failed": name in failing,
        }
        for name, about in SOURCES.items()
        if name in loads
    ]
