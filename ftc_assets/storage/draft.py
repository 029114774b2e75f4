"""What a step hands to the store to be published."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pyarrow as pa

from ftc_assets.schema.table import Table
from ftc_assets.storage.manifest import Basis, LoadSummary, TableFile

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Patched:
    """A file that is in the store, with a patch in scratch space in place of any that it has."""

    file: TableFile
    patch: Path
    rows: int


Piece: TypeAlias = "pa.Table | pd.DataFrame | Path | TableFile | Patched"
"""Rows in memory, a Parquet file in scratch space, or a file that is in the store already."""


@dataclass(frozen=True)
class Draft:
    """The whole of a dataset's next version: whatever it leaves out is dropped."""

    summary: str
    """A few words on what was done, for the log and the Dagster UI."""
    fingerprint: str = ""
    basis: Basis | None = None
    tables: Mapping[Table, Sequence[Piece]] = field(default_factory=dict)
    files: Mapping[str, Path | str] = field(default_factory=dict)
    """By name: a file in scratch space, or the key of one that is in the store already."""
    state: Mapping[str, Any] = field(default_factory=dict)
    """Whatever the step wants to remember, as JSON. It is kept in the manifest, so it must be small."""
    load: LoadSummary | None = None
    added_for: str | None = None
    failure: str | None = None
    """What went wrong with a part of the work. The rest is published, and the step still counts as failed."""
    publishers: Sequence[Mapping[str, str | int]] = ()
    """A row for each publisher whose files it covers, for the Dagster UI."""
    readers_linger: bool = True
    """Keep the files that this version drops for two more versions, for readers who have them open."""
    new_load: bool = False
    """It brings new data, so the version that it replaces is kept for `ftc rollback`."""
