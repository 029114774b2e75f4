"""What a source's `parse` function works with: its files going in, and its tables coming out."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from datetime import date
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

import pandas as pd
import pyarrow as pa

from ftc_assets import clock
from ftc_assets.errors import FtcError
from ftc_assets.ingestion.checks import Profile
from ftc_assets.ingestion.parts import Part
from ftc_assets.pipeline.about import About
from ftc_assets.pipeline.declared import only_declared
from ftc_assets.reading.files import InputFile
from ftc_assets.reading.rows import FILE, PROBLEM, ROW, Rows
from ftc_assets.reading.tables import read_rows
from ftc_assets.reading.values import Values, as_mask, matched
from ftc_assets.schema.provenance import REJECTED_ROW
from ftc_assets.schema.table import Table
from ftc_assets.settings import Settings
from ftc_assets.storage.bulk import BulkWriter, without_repeats


class Load(ExitStack):
    """One reading of a source's files. It measures what is read and emitted, for the checks."""

    def __init__(
        self, about: About, files: Mapping[str, list[InputFile]], settings: Settings, scratch: Path, scrape_id: str = ""
    ) -> None:
        super().__init__()
        self.about = about
        self.settings = only_declared(settings, getattr(about, "settings", ()), about.name)
        self.scratch = scratch
        self.scrape_id = scrape_id
        self.profiles: dict[str, Profile] = {}
        self.notes: list[str] = []
        self.doubts: list[str] = []
        """Reasons to hold the load back that `--force` may overrule."""
        self.gaps: list[str] = []
        """Reasons that nothing overrules, though the files can be parsed."""
        self.edition = ""
        """Set by a source that has several routes to the same records. Across a change, only `gist` is compared."""
        self.day = clock.now().date()
        """When the files were first seen. Parsers use it in place of today, so that they read the same every time."""
        self.data_date: date | None = None
        """The day that the files describe, if the parser can tell."""
        self._files = files
        self._emitted: dict[Table, list[pa.Table]] = {}
        self._streams: dict[Table, BulkWriter] = {}
        self._results: dict[Table, pa.Table] = {}
        self._result_files: dict[Table, Path] = {}
        self._incomplete: list[str] = []
        self._provisional: dict[Table, list[pa.Table]] = {}
        self._unread: dict[Table, list[pa.Table]] = {}
        self._cells_set_aside: set[str] = set()
        self._rejected: dict[tuple[str, str, int], dict[str, Any]] = {}

    def __enter__(self) -> Self:
        return self

    def files(self, part: Part) -> list[InputFile]:
        return self._files.get(part.name, [])

    def read(self, part: Part, wanted: Callable[[Rows], Rows] = lambda rows: rows) -> Rows:
        """All the part's rows, or those that `wanted` picks from each batch; none if it is absent."""
        pieces = list(map(wanted, self.batches(part)))
        return Rows.concat(pieces) if pieces else Rows.build("", part.layout.columns if part.layout else (), {}, [])

    def batches(self, part: Part) -> Iterator[Rows]:
        for file in self.files(part):
            for rows in self._batches_of(file, part):
                yield self.measured(part.name, file.name, rows)

    def each_file(self, part: Part) -> Iterator[tuple[str, Rows]]:
        """The name and rows of each of the part's files, for the caller to pass to `measured`."""
        return ((file.name, Rows.concat(list(self._batches_of(file, part)))) for file in self.files(part))

    def measured(self, name: str, file: str, rows: Rows) -> Rows:
        """Count rows towards the profile of that name. `read` and `batches` do so for the rows that they give."""
        profile = self.profiles.setdefault(name, Profile(file=file))
        if profile.file != file:
            profile.file = f"the {name} data"
        profile.records += len(rows)
        profile.columns.update({column: rows.count(column) for column in sorted(rows.present)})
        rows.part = name
        return rows

    def sound(self, rows: Rows, key: Values, ids: Values, keys: Values) -> Rows:
        """The sound rows of a file that adds to the records with these `ids`, joined where its `key` is in `keys`.

        The others are set aside, and the records that they add to stay as they were.
        """
        if rows.faulty.any():
            spoilt = key[rows.faulty].dropna()
            self._set_aside(rows, pd.DataFrame({"id": matched(ids, keys, spoilt)}, index=rows.index))
            self._incomplete += ids[as_mask(keys.isin(spoilt))].dropna().tolist()
        return rows.only(~rows.faulty)

    def emit(self, table: Table, columns: Mapping[str, Any], rows: Rows, provisional: "Values | None" = None) -> None:
        """Add a row to the table for each sound one of `rows`. A column is a Series, or one value for all.

        The first row for a key wins, so emit the more trusted part first. Where `provisional` is true, the row
        says less than one that is stored for its key would, and does not replace it.
        """
        if table not in getattr(self.about, "tables", [table]):
            raise FtcError(f"its parser emits {table.name}, which is not in its `tables`.")
        stamps = {"source": self.about.identifier, "spider": self.about.name, "scrape_id": self.scrape_id}
        stamps = {name: value for name, value in stamps.items() if name in table.names}
        frame = pd.DataFrame({**stamps, **columns}, index=rows.index, copy=False)
        for name in table.key:
            if name not in frame:
                raise FtcError(f"its parser emits {table.name} without {name}, which is in the key.")
            rows.reject(frame[name].isna(), f"has no valid {name}")
        if table.key and not table.bulk:
            _reject_conflicts(table, frame, rows)
        self._set_aside(rows, frame, *table.key[:1])
        if rows.faulty.any():
            self._unread.setdefault(table, []).extend(_known_keys(table, frame[as_mask(rows.faulty)]))
            frame = frame[~as_mask(rows.faulty)]
        if provisional is not None:
            marked = frame[as_mask(provisional[frame.index])]
            self._provisional.setdefault(table, []).extend(_known_keys(table, marked))
        conformed = table.conform(frame)
        if profile := self.profiles.get(rows.part):
            profile.active += int(frame["active"].sum()) if "active" in frame else 0
            profile.fields.update({name: len(frame) - conformed[name].null_count for name in columns})
        if table.bulk:
            self._stream(table).write(conformed)
        else:
            self._emitted.setdefault(table, []).append(conformed)
            self._results.pop(table, None)

    def result(self, table: Table) -> pa.Table:
        """What was emitted to a table that fits in memory, one row for each key."""
        if table not in self._results:
            rows = pa.concat_tables(self._emitted.get(table) or [table.arrow.empty_table()])
            if table.key:
                repeated = rows.select(table.key).to_pandas().duplicated().to_numpy()
                rows = rows.filter(~repeated) if repeated.any() else rows
            self._results[table] = rows
        return self._results[table]

    def result_file(self, table: Table) -> Path:
        """What was emitted to a bulk table, one row for each key."""
        if table not in self._result_files:
            stream = self._stream(table)
            stream.close()
            self._result_files[table] = without_repeats(table, stream.path) if table.key else stream.path
        return self._result_files[table]

    def count(self, table: Table) -> int:
        return self._stream(table).rows if table.bulk else sum(map(len, self._emitted.get(table, [])))

    def unread(self, table: Table) -> list[pa.Table]:
        """Clues to the records whose rows were set aside: what could be read of their keys, and their names."""
        clues = _joined(self._unread.get(table, []))
        if "name" in table.names:
            # Where a row's cells have shifted, any may be its record's name.
            names = {row["name"] for row in self._rejected.values() if row["name"]} | self._cells_set_aside
            clues.append(pa.table({"name": pa.array(names, pa.string())}))
        return clues

    def held(self, table: Table) -> list[pa.Table]:
        """Clues to the records that stay as they are stored, as their rows are provisional or lack another file's."""
        clues = _joined(self._provisional.get(table, []))
        if self._incomplete and table.key and table.arrow.field(table.key[0]).type == pa.string():
            clues.append(pa.table({table.key[0]: self._incomplete}))
        return clues

    @property
    def rejected(self) -> pa.Table:
        return pa.Table.from_pylist(list(self._rejected.values()), REJECTED_ROW.arrow)

    def _batches_of(self, file: InputFile, part: Part) -> Iterator[Rows]:
        if part.layout is None:
            raise ValueError(f"{part.name} has no layout")
        return read_rows(file, part.layout, self.scratch)

    def _stream(self, table: Table) -> BulkWriter:
        if table not in self._streams:
            self._streams[table] = BulkWriter(table, self.scratch / f"{table.name}-{uuid4().hex[:6]}.parquet")
            self.callback(self._streams[table].close)
        return self._streams[table]

    def _set_aside(self, rows: Rows, frame: pd.DataFrame, key: str = "id") -> None:
        faulty = as_mask(rows.faulty)
        if not faulty.any():
            return
        cells = rows.frame.loc[faulty, sorted(rows.present)].to_numpy().ravel()
        self._cells_set_aside.update(cell for cell in cells if isinstance(cell, str))
        labels = frame[faulty].reindex(columns=[key, "name"]).astype(object)
        details = pd.concat([rows.frame.loc[faulty, [FILE, ROW, PROBLEM]], labels.where(labels.notna(), None)], axis=1)
        for file, row, reason, record_id, name in details.itertuples(index=False):
            if (rows.part, file, row) in self._rejected:
                continue
            self._rejected[rows.part, file, row] = {
                "source": self.about.name,
                "file": file,
                "row": row,
                "id": None if record_id is None else str(record_id),
                "name": name,
                "reason": reason,
                "scrape_id": self.scrape_id,
            }
            if profile := self.profiles.get(rows.part):
                profile.set_aside += 1
                profile.first_reason = profile.first_reason or f"row {row}, {reason}"


def _known_keys(table: Table, frame: pd.DataFrame) -> Iterator[pa.Table]:
    """Each row's key, as far as its first column that is null."""
    keys = frame[list(table.key)]
    known = keys.notna().cummin(axis="columns").sum(axis="columns")
    for length in set(known) - {0}:
        yield table.conform(keys[known == length]).select(table.key[:length])


def _joined(clues: list[pa.Table]) -> list[pa.Table]:
    widths = {clue.num_columns for clue in clues}
    return [pa.concat_tables(clue for clue in clues if clue.num_columns == width) for width in widths]


def _reject_conflicts(table: Table, frame: pd.DataFrame, rows: Rows) -> None:
    sound = frame[~as_mask(rows.faulty)]
    sharing = sound[sound.duplicated(list(table.key), keep=False)]
    if len(sharing):
        conflicting = sharing.duplicated(list(table.key)) & ~sharing.map(repr).duplicated()
        reason = f"repeats an earlier row's {' and '.join(table.key)} with different values"
        rows.reject(conflicting.reindex(rows.index, fill_value=False), reason)
