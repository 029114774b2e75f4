"""Puts one publisher's files in order of age, and gives each line the file that supersedes it."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa

from ftc_assets.ingestion.collection.files import FileResult, HeldFile, ReadFiles
from ftc_assets.sources.spending.parsing import ReturnFacts
from ftc_assets.sources.spending.repeats.duplicates import COUNTS, Issue, Numbers, find_superseded, fingerprints
from ftc_assets.sources.spending.repeats.overlaps import Scope
from ftc_assets.sources.spending.titles import label_of

COMPARED = ["date", "month", "supplier", "amount", "currency", "transaction_number", "entity"]


def superseding_files(files: ReadFiles, lines: Iterator[pa.Table]) -> pa.Array:
    reduced = np.concatenate([fingerprints(group) for group in lines])
    shares = np.split(reduced, np.cumsum([result.records for _, result in files])[:-1])
    issues = {file.id: _issue(file, result, own) for (file, result), own in zip(files, shares, strict=True)}
    fetched = [(file.published, issues[file.id].scope) for file, _ in files if file.url]
    ages = {file.id: _age(file, issues[file.id], fetched) for file, _ in files}
    ids = sorted(ages, key=ages.__getitem__)
    verdicts = dict(zip(ids, find_superseded([issues[key] for key in ids]), strict=True))
    positions = np.concatenate([verdicts[file.id] for file, _ in files])
    return pa.array(ids).take(pa.array(positions, mask=positions == COUNTS))


def _age(file: HeldFile, issue: Issue, fetched: list[tuple[datetime, Scope]]) -> tuple[Any, ...]:
    """Sorts the oldest first. Files are added by hand in any order, so for them time only parts those of one period.

    Of files that appeared together, a correction is the later; then the one that reaches further or has more lines;
    and then a workbook, as a CSV may drop pence.
    """
    version, months = issue.label.version, issue.scope.months
    if file.url:
        moment = (1, file.published, False)
    else:
        follows = (time for time, scope in fetched if time <= file.published and scope.months & months)
        moment = (version, max(follows, default=datetime.min), True)
    is_workbook = not file.name.lower().endswith(".csv")
    content = len(issue.lines), is_workbook, file.url or file.name, file.sha256
    return *moment, version, max(months), -min(months), file.published, *content


def _issue(file: HeldFile, result: FileResult, lines: Numbers) -> Issue:
    return Issue(
        lines,
        url=file.url,
        checksum=file.sha256,
        label=label_of(file.title, file.name),
        dropped_for=file.dropped_for,
        name=file.name,
        titled=ReturnFacts.model_validate(result.facts).titled,
        added_at=None if file.url else file.published,
    )
