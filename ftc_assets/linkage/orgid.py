"""org-id.guide: the list of the schemes that org ids come from."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.ingestion.source import Source
from ftc_assets.pipeline.about import MONTHLY, ODBL
from ftc_assets.reading import values
from ftc_assets.reading.identifiers import digits
from ftc_assets.reading.json_rows import read_json
from ftc_assets.reading.layout import fold
from ftc_assets.reading.rows import Rows
from ftc_assets.reading.values import Values
from ftc_assets.schema.linkage import IDENTIFIER
from ftc_assets.schema.table import BOOLEAN, INTEGER, Column

SCHEMES = Part("schemes", r"\.json$", marker=r'^\{\s*"')
_COLUMNS = {fold(name): name for name in IDENTIFIER.names}


def download(downloader: Downloader) -> None:
    downloader.fetch("https://org-id.guide/download.json", SCHEMES)


def parse(load: Load) -> None:
    for file in load.files(SCHEMES):
        document = read_json(file)
        # The register's repository has a file for each scheme.
        schemes = document.get("lists", [document]) if isinstance(document, dict) else document
        if not isinstance(schemes, list) or not all(isinstance(scheme, dict) for scheme in schemes):
            raise file.unreadable("is not a list of identifier schemes")
        records = [{_COLUMNS.get(fold(path), ""): value for path, value in _flattened(one)} for one in schemes]
        if records and not any("code" in record for record in records):
            raise file.unreadable("is not in the expected format: it has no 'lists' of schemes with a 'code'")
        rows = load.measured(SCHEMES.name, file.name, Rows.from_records(file.name, IDENTIFIER.names, records))
        rows.reject(rows["name_en"].isna(), "has no name")
        load.emit(IDENTIFIER, {column.name: _typed(rows, column) for column in IDENTIFIER.columns}, rows)


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}_")
        else:
            yield prefix + key, ", ".join(map(str, value)) if isinstance(value, list) else value


def _typed(rows: Rows, column: Column) -> Values:
    text = rows[column.name]
    if column.type == BOOLEAN:
        flags = values.each_distinct(text, {"true": True, "false": False}.get, pa.bool_(), lower=True)
        return rows.checked(column.name, flags, "true or false")
    return rows.checked(column.name, digits(text), "a whole number") if column.type == INTEGER else text


SOURCE = Source(
    name="orgid",
    title="org-id.guide",
    description="The schemes of organisation identifiers, such as GB-CHC.",
    publisher="org-id.guide",
    website="https://org-id.guide/",
    licence=ODBL,
    cadence=MONTHLY,
    parts=(SCHEMES,),
    download=download,
    parse=parse,
    tables=(IDENTIFIER,),
)
