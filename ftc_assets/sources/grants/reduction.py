"""Reduces a file of grants to what may be stored: a row for each grant, with the cells that are read and no people."""

from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ftc_assets.ingestion.collection.files import FileResult, HeldFile, ParsedFile
from ftc_assets.ingestion.collection.parsing import parse_alone
from ftc_assets.reading.files import InputFile
from ftc_assets.sources.grants.formats import Block, Columns, NotGrantsError, read_package
from ftc_assets.sources.grants.people import without_people
from ftc_assets.wording import counted

_RESULT = b"ftc_assets.grants"
_SIGNS_OF_A_GRANT = ["title", "awarded", "recipient_name", "recipient_id", "individual_id", "funder_name"]


def reduce_grants(file: InputFile, target: Path) -> None:
    """Write the file's grants as Parquet. Of a file that gives none, only the cause is kept."""
    result, stated = stated_grants(file)
    with pq.ParquetWriter(
        target, stated.schema, compression="lz4", use_dictionary=False, write_statistics=False, store_schema=False
    ) as writer:
        writer.write_table(stated)
        writer.add_key_value_metadata({_RESULT: result.model_dump_json(exclude_defaults=True)})


def stated_grants(file: InputFile) -> tuple[FileResult, pa.Table]:
    """How reading went, and the grants as text. The file may be as published, or reduced already."""
    if file.is_parquet:
        with pq.ParquetFile(file.path) as reduced:
            if result := (reduced.metadata.metadata or {}).get(_RESULT):
                return FileResult.model_validate_json(result), reduced.read(use_threads=False)
    found = parse_alone(_read, file)
    return found.result, found.rows.get("stated", pa.table({"id": pa.array([], pa.string())}))


def _read(file: InputFile, _: HeldFile | None) -> ParsedFile:
    try:
        package = read_package(file)
    except NotGrantsError as error:
        return ParsedFile(FileResult(outcome="foreign", cause=error.cause))
    stated, notes = _one_row_a_grant(package.blocks)
    if not len(stated["id"]):
        return ParsedFile(FileResult(cause="has no grant with an `Identifier`" if notes else "has no grants"))
    licence = package.licence_url.strip() if isinstance(package.licence_url, str) else ""
    result = FileResult(notes=notes, facts={"titles": package.titles, "licence_url": licence})
    return ParsedFile(result, {"stated": pa.table(without_people(stated))})


def _one_row_a_grant(blocks: list[Block]) -> tuple[Columns, list[str]]:
    """The grants, and notes. A row with a known id and no amount, or on a child sheet, fills that grant's gaps."""
    rows = pa.concat_tables(pa.table(block.columns) for block in blocks).combine_chunks()
    heights = [len(block.columns["id"]) for block in blocks]
    ids, unpriced = rows["id"], np.asarray(rows["amount"].is_null())
    has_id = _has_own_id(rows)
    is_later = np.asarray(pc.index_in(ids, ids)) < np.arange(len(rows))
    adds = has_id & (np.repeat([block.only_adds for block in blocks], heights) | (unpriced & is_later))
    kept = np.flatnonzero(has_id & ~adds)
    own = rows.take(kept) if len(kept) < len(rows) else rows
    grants = {name: column.combine_chunks() for name, column in zip(own.column_names, own.columns, strict=True)}
    additions = rows.filter(adds) if adds.any() else rows[:0]
    for name in grants if len(additions) else ():
        given = additions.filter(additions[name].is_valid())
        grants[name] = pc.coalesce(
            grants[name], given[name].combine_chunks().take(pc.index_in(grants["id"], given["id"]))
        )

    is_copy, notes = np.zeros(len(kept), bool), []
    if nameless := int(np.count_nonzero(~has_id & ~unpriced)):
        notes.append(f"Left out, with an amount but no grant's `Identifier`: {counted(nameless, 'row')}.")
    if repeats := np.count_nonzero(is_later[kept]):
        contents = [partial(block.content, row) for block, n in zip(blocks, heights, strict=True) for row in range(n)]
        seen: Counter[str] = Counter()
        for place in np.flatnonzero(pc.is_in(grants["id"], ids.take(kept[is_later[kept]]))):
            seen[content := contents[kept[place]]()] += 1
            is_copy[place] = seen[content] > 1
        copies = np.count_nonzero(is_copy)
        notes.append(f"Rows that repeat an id: {repeats - copies:,} that differ and count, and {copies:,} copies.")
    return grants | {"is_copy": pa.array(is_copy)}, notes


def _has_own_id(rows: pa.Table) -> NDArray[np.bool_]:
    """The rows with a grant's id. Titles that come again have none, nor has a total or a remark."""
    ids = pc.ascii_lower(rows["id"])
    is_label = pc.equal(ids, "identifier")
    if (is_bare := pc.coalesce(*rows.select(_SIGNS_OF_A_GRANT).columns).is_null().combine_chunks()).true_count:
        is_label = pc.or_(is_label, pc.and_(is_bare, pc.match_substring_regex(ids, r"total|^\D*$|\s\S+\s")))
    return np.asarray(pc.fill_null(pc.invert(is_label), False))
