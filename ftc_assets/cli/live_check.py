"""`ftc doctor --live`: asks every publisher side by side, and prints a report that can be pasted into a bug."""

import platform
import threading
import time
from collections.abc import Sequence
from contextlib import closing
from importlib.metadata import version
from tempfile import TemporaryDirectory
from urllib.request import getproxies

from ftc_assets import catalogue, clock
from ftc_assets.cli.common import printable, tell
from ftc_assets.errors import FtcError
from ftc_assets.fetching.client import Client
from ftc_assets.fetching.findings import Finding
from ftc_assets.fetching.network import find_outage
from ftc_assets.ingestion.probe import probe_source
from ftc_assets.ingestion.source import Source
from ftc_assets.pipeline.about import About
from ftc_assets.pipeline.step import Options, Run
from ftc_assets.settings import Settings
from ftc_assets.wording import counted

PATIENCE_SECONDS = 75
# A crawl, and a page for each removed charity, are far more than a check needs.
_LIGHTLY = {"funding_reader": "export", "ccni_removal_dates": False}


def check_live(settings: Settings) -> bool:
    """Print the report. Returns whether a run could load every source that has no known wall."""
    sources = [about for about in catalogue.SOURCES.values() if about.is_used(settings)]
    if outage := find_outage(settings, [about.website for about in sources]):
        raise FtcError(outage.message)
    tell(f"Asking the publishers of {counted(len(sources), 'source')}, which takes up to about a minute.")
    findings = _ask(sources, settings)
    broken = [about.name for about in sources if any(_breaks(about, finding) for finding in findings[about.name])]
    lines = [*_heading(settings), "", "| source | file | state | detail |", "|---|---|---|---|"]
    lines += [_row(about.name, finding) for about in sources for finding in _condensed(findings[about.name])]
    lines += ["", f"A run would fail for: {', '.join(broken)}." if broken else "Nothing here would fail a run."]
    print(printable(settings.redact("\n".join(lines))))
    return not broken


def _ask(sources: Sequence[About], settings: Settings) -> dict[str, list[Finding]]:
    late = Finding("download", "failed", f"no answer within {PATIENCE_SECONDS} seconds", costs_source=True)
    findings = {about.name: [late] for about in sources}
    with TemporaryDirectory(ignore_cleanup_errors=True) as home:
        trial = settings.model_copy(update={**_LIGHTLY, "home": home, "http_retries": min(1, settings.http_retries)})

        def ask(about: About, http: Client) -> None:
            try:
                findings[about.name] = _probe(about, http, trial)
            except Exception as error:
                findings[about.name] = [Finding("download", "failed", f"unexpected {error!r}", costs_source=True)]

        with closing(Client(trial)) as http:
            deadline = time.monotonic() + PATIENCE_SECONDS
            threads = [threading.Thread(target=ask, args=(about, http), daemon=True) for about in sources]
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join(max(0, deadline - time.monotonic()))
            return dict(findings)


def _probe(about: About, http: Client, settings: Settings) -> list[Finding]:
    if about.probe:
        return list(about.probe(http, settings))
    if not isinstance(about, Source):
        return [Finding("download", "absent", "it declares no check")]
    with Run.open(about.download_step, settings, Options()) as run:
        run.http = http
        return probe_source(about, run)


def _breaks(about: About, finding: Finding) -> bool:
    return finding.costs_source and not (about.known_wall and finding.state == "blocked")


def _condensed(findings: list[Finding]) -> list[Finding]:
    """Many that went alike make one row."""
    alike: dict[tuple[str, str], list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: finding.subject):
        alike.setdefault((finding.state, finding.detail), []).append(finding)
    return [
        Finding(same[0].subject + f" and {len(same) - 1} more" * (len(same) > 1), same[0].state, same[0].detail)
        for same in alike.values()
    ]


def _heading(settings: Settings) -> list[str]:
    has_proxy = settings.https_proxy or "https" in getproxies()
    route = "the sample" if settings.sample else "a mirror" if settings.mirror else "a proxy" if has_proxy else "none"
    return [
        f"ftc-assets {version('ftc-assets')}, Python {platform.python_version()}, {platform.platform(terse=True)}",
        f"Checked at {clock.now():%Y-%m-%d %H:%M} UTC. Between here and the publishers: {route}.",
    ]


def _row(source: str, finding: Finding) -> str:
    cells = (source, finding.subject, finding.state, finding.detail)
    return f"| {' | '.join(' '.join(cell.replace('|', '/').split()) for cell in cells)} |"
