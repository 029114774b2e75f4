"""Whether a load that could be read may be published, and what the checks found in the last one."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time

from ftc_assets.errors import Cause, DamageError, HeldBackError
from ftc_assets.fetching.snapshot import Snapshot
from ftc_assets.ingestion import checks, turnover
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.load_state import LoadState
from ftc_assets.ingestion.retention import Retention
from ftc_assets.ingestion.selection import Selection
from ftc_assets.ingestion.source import Source
from ftc_assets.pipeline.attempt import way_forward
from ftc_assets.pipeline.step import Run
from ftc_assets.schema.table import Table
from ftc_assets.storage.manifest import Manifest

CHECK_GROUPS = {
    "set_aside": "Few enough of the rows could not be read.",
    "size": "No file has shrunk too far, at once or over the last month.",
    "columns": "No column is missing, or has lost many of its values.",
    "continuity": "The data is no older than the last, and few enough records are gone, new, renamed or mixed up.",
}
_GROUP_OF_CHECK = {
    "unreadable": "set_aside",
    **dict.fromkeys(["records", "active", "month", "cut"], "size"),
    **dict.fromkeys(["columns", "values"], "columns"),
}


@dataclass(frozen=True)
class CheckResult:
    group: str
    """One of `CHECK_GROUPS`."""
    passed: bool
    message: str
    figures: dict[str, int]


class Judgement:
    """The comparison of a load of new files with the last good load."""

    def __init__(
        self, source: Source, run: Run, snapshot: Snapshot, selection: Selection, load: Load, retention: Retention
    ) -> None:
        self._source, self._run, self._selection, self._load = source, run, selection, load
        self._retention, self._reread = retention, retention.reread
        self._last, self._at = LoadState.of(run.previous), snapshot.taken_at
        self._file = next((profile.file for profile in load.profiles.values()), source.name)
        self.turnover: turnover.Turnover | None = None
        """That of the source's first table with a key."""
        before = self._reread.profiles if self._reread else self._last.profiles
        checks.carry_peaks(before, load.profiles, self._at)
        losses = list(self._losses(before))
        has_shrunk = any(cause.check == "records" for cause in losses)
        self.causes = [
            *(Cause("doubt", doubt) for doubt in load.doubts),
            *losses,
            *self._cut_files(),
            *(cause for cause in self._changed_records() if not (has_shrunk and cause.check == "gone")),
        ]

    def _losses(self, before: Mapping[str, checks.Profile]) -> Iterator[Cause]:
        """Older data, and files that shrank. If loads are by year, only what the parser measures by year compares."""
        table, now = self._source.tables[0], self._load.profiles
        by_year = set() < set(table.accumulates_by) < set(table.key)
        unlike = {part.name for part in self._source.parts if by_year}
        yield from () if by_year else self._older_data()
        yield from checks.losses(before, {name: now[name] for name in now if name not in unlike})
        yield from checks.losses(before, {name: now[name] for name in now if name in unlike}, only="columns")

    def _older_data(self) -> Iterator[Cause]:
        now = self._load.data_date
        before = (self._reread.data_date if self._reread else None) or self._last.last_stated_date
        if now and before and now < before:
            yield Cause("date", f"{self._file} is dated {now}, so it is older than the data of {before} that is loaded")

    def _cut_files(self) -> Iterator[Cause]:
        store, before = self._run.store, self._last.selection
        for part, content in before.content.items():
            for file in self._selection.inputs_of(part, store) if self._selection.content.get(part) != content else ():
                with suppress(DamageError):
                    if checks.cut_short(file, before.inputs_of(part, store)):
                        text = f"{file.name} is cut short: it ends inside a row that the last good file had whole"
                        yield Cause("cut", text)

    def _changed_records(self) -> list[Cause]:
        """Too much turnover, in the first table that shows any, as a source's tables mostly hold the same records."""
        if (loaded := self._run.previous.load) is None:
            return []
        now = datetime.combine(self._load.data_date, time()) if self._load.data_date else self._at
        elapsed = now - datetime.combine(loaded.data_date, time())
        before, excused = self._last.selection, set()
        has_more_files = self._selection.parts.keys() - before.parts.keys() or self._selection.members > before.members
        if has_more_files or self._source.tables[0].accumulates_by:
            excused |= {"new"}
        if self._load.edition != self._last.edition:
            excused |= {"new", "renamed"}
        for table in self._source.tables:
            if table.key and self._run.previous.rows(table):
                measured = self._measure(table)
                self.turnover = self.turnover or measured
                if causes := [cause for cause in measured.causes(self._file, elapsed) if cause.check not in excused]:
                    return causes
        return []

    def _measure(self, table: Table) -> turnover.Turnover:
        run, set_aside = self._run, len(self._load.rejected)
        if differing := self._retention.differing(table):
            stored_rows, listed_rows, same = differing
            measured = turnover.measure(table, stored_rows, listed_rows, set_aside, run.scratch)
            return measured.model_copy(update={"before": measured.before + same})
        stored = [run.store.local(file.key) for file in run.previous.files_of(table)]
        before = _records(self._reread, table) if self._reread else stored
        return turnover.measure(table, before, _records(self._load, table), set_aside, run.scratch)


def _records(load: Load, table: Table) -> turnover.Records:
    return [load.result_file(table)] if table.bulk else load.result(table)


def require_accepted(source: Source, run: Run, snapshot: Snapshot, causes: list[Cause]) -> None:
    """Holds back a load that has causes, unless `--force` answers them. It answers only those that the user saw."""
    failure = run.manifest.failures.get(run.name)
    shown = [cause for cause in failure.causes if cause.check != "unreadable"] if failure else []
    unseen = snapshot.origin == "download" and shown and any(cause not in shown for cause in causes)
    if causes and (unseen or not run.options.force):
        refusal = " That is not what it was held back for before, so --force did not accept it." * run.options.force
        accept = f"If the change is real, accept it with `ftc run {source.name} --force`."
        found = "; ".join(cause.text for cause in causes)
        raise HeldBackError(f"{found}.{refusal} {way_forward(source.name)} {accept}", causes)


def check_results(manifest: Manifest, load_step: str) -> list[CheckResult]:
    """How the step's last attempt did in each group of checks that it reached."""
    dataset = manifest.dataset(load_step)
    if failure := manifest.failures.get(load_step):
        unreadable = any(cause.check == "unreadable" for cause in failure.causes)
        reached = ["set_aside"] if unreadable else list(CHECK_GROUPS) if failure.causes else []
        return [_result(group, failure.causes) for group in reached]
    state = LoadState.of(dataset)
    profiles = state.profiles.values()
    figures = {
        "set_aside": {"set_aside": sum(profile.set_aside for profile in profiles)},
        "size": {f"rows in {name}": profile.records for name, profile in state.profiles.items()},
        "columns": {"columns": sum(len(profile.columns) for profile in profiles)},
        "continuity": state.turnover.model_dump(exclude={"moved_column"}) if state.turnover else {},
    }
    return [CheckResult(group, True, "", figures[group]) for group in CHECK_GROUPS if dataset.load]


def _result(group: str, causes: list[Cause]) -> CheckResult:
    found = [cause for cause in causes if _GROUP_OF_CHECK.get(cause.check, "continuity") == group]
    figures = {cause.check: cause.count for cause in found if cause.count is not None}
    figures |= {f"{cause.check} out of": cause.of for cause in found if cause.of is not None}
    return CheckResult(group, not found, "; ".join(cause.text for cause in found), figures)
