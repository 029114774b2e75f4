"""What a file's page and its neighbours say of it: whose it is, what replaced it, and which month its name means."""

import re
from collections import defaultdict
from datetime import date

from ftc_assets.ingestion.collection.files import HeldFile
from ftc_assets.ingestion.collection.holdings import Holdings
from ftc_assets.pipeline.step import Run
from ftc_assets.sources.spending.listing import Listings
from ftc_assets.sources.spending.periods import listed_period

_YEAR_AND_MONTH = re.compile(r"(?<!\d)(20\d\d)[-_. ]?(0[1-9]|1[0-2])(?!\d)")


def place_files(run: Run, holdings: Holdings) -> list[list[HeldFile]]:
    links = Listings.of(run).links(holdings.names)
    by_publisher: dict[str, list[HeldFile]] = defaultdict(list)
    for file in holdings.files.values():
        if listed := links.get(file.url or ""):
            file = file.model_copy(update={"publisher": listed.publisher, "dropped_for": listed.link.dropped_for or ()})
        by_publisher[file.publisher].append(file)
    return [[file] for files in by_publisher.values() for file in _with_months(files)]


def _with_months(files: list[HeldFile]) -> list[HeldFile]:
    """Alone, `2011-12` may be a financial year. Beside a `2011-10` that is named in the same way, it is December."""
    numbered = {file.id: match for file in files if (match := _YEAR_AND_MONTH.search(file.name))}
    doubtful = {key: match for key, match in numbered.items() if int(match[1]) % 100 + 1 == int(match[2])}
    if not doubtful:
        return files
    patterns = {
        key: _YEAR_AND_MONTH.sub("#", match.string.lower()).rpartition(".")[0] for key, match in numbered.items()
    }
    monthly = {pattern for key, pattern in patterns.items() if key not in doubtful}

    def placed(file: HeldFile) -> HeldFile:
        match = doubtful.get(file.id)
        if not match or patterns[file.id] not in monthly or listed_period(file.title, file.name, file.page_title):
            return file
        return file.model_copy(update={"hints": {"month": f"{date(int(match[1]), int(match[2]), 1):%B %Y}"}})

    return list(map(placed, files))
