"""Mends a store: from spares and users' copies, then by loading snapshots again, then by running steps again."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow.parquet as pq

from ftc_assets.errors import FtcError
from ftc_assets.ingestion.source import Source
from ftc_assets.ingestion.update import replay
from ftc_assets.pipeline.about import About
from ftc_assets.pipeline.followers import rebuild_from
from ftc_assets.pipeline.step import Options, Run, Step
from ftc_assets.schema.provenance import REJECTED_ROW, SOURCE
from ftc_assets.schema.table import Table
from ftc_assets.settings import Settings
from ftc_assets.storage.draft import Piece
from ftc_assets.storage.examination import Examination
from ftc_assets.storage.keys import checksum_in, promises_spare, spare_of
from ftc_assets.storage.manifest import Dataset, TableFile, is_irreplaceable, remembers
from ftc_assets.storage.mending import put_back, set_aside, without
from ftc_assets.storage.store import Store, write_parquet
from ftc_assets.wording import counted

_WHAT_A_TABLE_FORGETS = "records that had left the source are gone, and the rest count as first seen at the last load."


@dataclass
class Repair:
    store: Store
    settings: Settings
    sources: Mapping[str, About]
    steps: Sequence[Step]
    done: list[str] = field(default_factory=list)
    """A sentence on each thing that was mended, or given up at no cost to the tables."""
    lost: list[str] = field(default_factory=list)
    """A sentence on each thing that the tables have lost."""

    def mend(self, found: Examination, kept: Collection[str], offered: Iterable[Path] = ()) -> None:
        """Mends what was found. `kept` are the keys of collections' files, which only their user can give up."""
        damaged = set(found.flaws)
        for key, copy in put_back(self.store, found, offered):
            self.done.append(f"Restored {key} from {copy}.")
            damaged.remove(key)
        loaded_by = {source.load_step: source for source in self.sources.values() if isinstance(source, Source)}
        emptied, reloaded = [], []
        for name, dataset in self.store.prepare().datasets.items():
            if damaged.isdisjoint(dataset.needed):
                continue
            if dataset.fingerprint and not damaged.isdisjoint(dataset.in_use):
                self._give_up(name, dataset, _to_build_again(dataset, damaged), damaged)
                emptied.append(name)
            elif name in loaded_by and not damaged.isdisjoint(dataset.table_keys):
                self._give_up(name, dataset, self._loaded_again(loaded_by[name], dataset, damaged), damaged)
                reloaded.append(name)
            else:
                self._give_up(name, dataset, dataset, damaged)
        for key in sorted(key for key in damaged if key.startswith("kept/") and key not in kept):
            if aside := set_aside(self.store, key):
                self.store.folder.delete([key])
                self.done.append(f"Moved what is left of {key} to {aside}.")
        for step in [step for step, failure in self.store.manifest().failures.items() if failure.met_damage]:
            self.store.set_failure(step, None)
        self._build_again(emptied, reloaded)

    def _build_again(self, emptied: list[str], reloaded: list[str]) -> None:
        errors = rebuild_from([*emptied, *reloaded], self.steps, self.settings, including=emptied)
        manifest = self.store.manifest()
        for name in emptied:
            if manifest.dataset(name).fingerprint:
                self.done.append(f"Built {name} again.")
            else:
                errors.setdefault(name, "it has nothing to build from. Run `ftc run`.")
        self.lost += [f"Could not build {name} again: {error}" for name, error in errors.items()]

    def _loaded_again(self, source: Source, dataset: Dataset, damaged: set[str]) -> Dataset:
        """The dataset with its damaged tables made anew. Keys whose very bytes come back leave `damaged`."""
        spoilt = [table for table in _stored(source) if any(f.key in damaged for f in dataset.files_of(table))]
        exact_base = self._sound_base(source, dataset, damaged)
        with Run.open(source.load_step, self.settings, Options(offline=True)) as run:
            run.manifest.datasets[run.name] = without((exact_base or dataset).alone, damaged)
            try:
                draft = replay(source, run, without(dataset, damaged))
            except FtcError as error:
                self.lost.append(f"Could not read the files of {source.name} again: {error}")
                draft = None
            if draft is None:
                return self._load_before(source, dataset, damaged)
            made = {t.name: [self._filed(run, t, p, dataset, damaged) for p in draft.tables.get(t, [])] for t in spoilt}
        self.done += [f"Built {table.name} of {source.name} again from its snapshot." for table in spoilt]
        for table in filter(remembers, spoilt) if exact_base is None else ():
            loss = "some of its rows are gone." if is_irreplaceable(table.name) else _WHAT_A_TABLE_FORGETS
            self.lost.append(f"Could not restore the past of {table.name} in {source.name}, as no copy is left: {loss}")
        return dataset.model_copy(update={"tables": dataset.tables | made})

    def _sound_base(self, source: Source, dataset: Dataset, damaged: set[str]) -> Dataset | None:
        """What the dataset's load was made on top of, if all that the load took from that is still there."""
        for before in dataset.earlier[-1:]:
            past = (file.key for table in filter(remembers, _stored(source)) for file in before.files_of(table))
            return before if damaged.isdisjoint(past) else None
        # Format 1 kept no earlier loads, but a source's first needs none.
        described = self.store.read(SOURCE, without(dataset, damaged).files_of(SOURCE)).to_pylist()
        return Dataset() if any(row["issued"] == row["modified"] for row in described) else None

    def _load_before(self, source: Source, dataset: Dataset, damaged: set[str]) -> Dataset:
        """The load before this one, if that is sound, or else the dataset as it is."""
        *earlier, before = without(dataset, damaged).earlier or [Dataset()]
        if before.load is None:
            return dataset
        self.lost.append(
            f"Could not restore the last load of {source.name}, as its snapshot is lost too. "
            f"It is back at the load of {before.load.changed_at:%Y-%m-%d %H:%M} UTC; fetch or add it again."
        )
        return before.model_copy(update={"earlier": earlier})

    def _filed(self, run: Run, table: Table, piece: Piece, dataset: Dataset, damaged: set[str]) -> TableFile:
        if isinstance(piece, TableFile):
            return piece
        file = piece if isinstance(piece, Path) else write_parquet(table, piece, run.scratch)
        for stored in dataset.files_of(table):
            if (checksum := checksum_in(stored.key)) and checksum.fits(file):
                copies = [stored.key, spare_of(stored.key)] if promises_spare(stored.key) else [stored.key]
                for key in damaged.intersection(copies):
                    self.store.copy_in(file, key)
                    damaged.remove(key)
                return stored
        rows, spared = pq.read_metadata(file).num_rows, any(promises_spare(f.key) for f in dataset.files_of(table))
        return TableFile(rows=rows, key=self.store.stage(run.name, file, spared=spared))

    def _give_up(self, name: str, dataset: Dataset, mended: Dataset, damaged: Collection[str]) -> None:
        """Publish `mended` without the files that are still damaged, and say what that costs."""
        left = without(mended, damaged)
        for table, files in mended.tables.items():
            if gone := [file for file in files if file.key in damaged]:
                rows = counted(sum(file.rows for file in gone), "row")
                self.lost.append(f"Could not restore {gone[0].key}, so {table} has lost {rows} from {name}.")
                # Otherwise the next run would take the same download for one that is loaded already.
                left = left if is_irreplaceable(table) else left.model_copy(update={"state": {}, "load": None})
        for key in sorted(key for key in mended.files.values() if key in damaged):
            if "snapshots" in mended.state:
                self.done.append(f"Could not restore {key}. No table has lost anything; fetch or add it again.")
            elif mended.load is None:
                self.lost.append(f"Could not restore {key}, so {name} forgets what it held. Fetch or add that again.")
        if fewer := len(mended.earlier) + len(mended.undone) - len(left.earlier) - len(left.undone):
            loads = counted(fewer, "other load")
            self.done.append(f"Could not restore {loads} of {name} for `ftc rollback`. No table has lost anything.")
        unused = sorted(key for key in dataset.needed - dataset.in_use if key in damaged)
        self.done += [f"Dropped {key}, which no table uses." for key in unused]
        self.store.replace(name, left, dataset, mending=True)


def _to_build_again(dataset: Dataset, damaged: Collection[str]) -> Dataset:
    """What a step's dataset keeps meanwhile: its sound tables, some of which may be its memory."""
    kept = {
        name: files
        for name, files in dataset.tables.items()
        if is_irreplaceable(name) or not any(key in damaged for file in files for key in file.keys)
    }
    return Dataset(tables=kept, published_at=dataset.published_at, load=dataset.load)


def _stored(source: Source) -> list[Table]:
    return [*source.tables, *(table.earlier for table in source.tables), SOURCE, REJECTED_ROW]
