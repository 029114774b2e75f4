"""Times how long `ftc run` waits on slow publishers, beside the least that the hosts' pacing allows.

One loopback server stands for every host. It adds a delay to each reply and sends each connection a limited number of
bytes a second. The registers are the sample's, but for GOV.UK's 64 pages of organisations. Each spend file has a page
of its own on GOV.UK, and publishers are of uneven size.
"""

import argparse
import contextlib
import hashlib
import json
import os
import tempfile
import time
from collections import Counter
from datetime import date
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from benchmarks.timing import ftc
from ftc_assets.fetching.hosts import PUBLISHED_PACES, host_of
from ftc_assets.fetching.sample import SAMPLE_FOLDER
from ftc_assets.settings import Settings
from ftc_assets.sources.registers import gor
from ftc_assets_tests.support.govuk import GovUk
from ftc_assets_tests.support.publishers import Answer, Publishers, Request

ORGANISATION_PAGES = 64


class SlowPublishers(Publishers):
    def __init__(self, delay: float, bytes_a_second: float) -> None:
        super().__init__()
        self._delay, self._bytes_a_second = delay, bytes_a_second
        self.spans: list[tuple[str, float, float]] = []
        self._exact: dict[str, bytes] = {}

    def serve(self, url: str, content: Any = b"", *arguments: Any) -> None:
        """Trying a thousand patterns for each request would make the server the slow part."""
        if isinstance(content, str):
            self._exact[url] = content.encode()
        else:
            super().serve(url, content, *arguments)

    def answer(self, request: Request) -> Answer:
        asked = time.monotonic()
        answer = Answer(self._exact[request.url]) if request.url in self._exact else super().answer(request)
        tag = f'"{hashlib.sha256(answer.body).hexdigest()}"'
        unchanged = request.headers["If-None-Match"] == tag
        answer = Answer(status=304) if unchanged else Answer(answer.body, answer.status, {"ETag": tag})
        time.sleep(self._delay + len(answer.body) / self._bytes_a_second)
        self.spans.append((host_of(request.url), asked, time.monotonic()))
        return answer


class WholeSearches(GovUk):
    def _search(self, request: Request) -> Answer:
        results = list(self.results.get(parse_qs(urlsplit(request.url).query)["filter_organisations"][0], {}).values())
        return Answer(json.dumps({"results": results, "total": len(results)}).encode())


def offer_organisations(server: Publishers) -> None:
    first = json.loads((SAMPLE_FOLDER / "gor/organisations.json").read_bytes()) | {"pages": ORGANISATION_PAGES}
    for number in range(1, ORGANISATION_PAGES + 1):
        following = {"next_page_url": f"{gor.API}?page={number + 1}"} if number < ORGANISATION_PAGES else {}
        server.serve(f"{gor.API}?page={number}", json.dumps(first | following))


def offer_spending(server: Publishers, files: int, publishers: int, lines: int) -> list[str]:
    """Returns the options that choose those publishers."""
    govuk, names = WholeSearches(server), [f"office-{number}" for number in range(publishers)]
    shares = [name for rank, name in enumerate(names, 1) for _ in range(1 + publishers // rank)]
    published: Counter[str] = Counter()
    for number in range(files):
        name = shares[number % len(shares)]
        month = date(2025 - published[name] // 12, 12 - published[name] % 12, 1)
        published[name] += 1
        rows = (f"{month},Supplier {line % 50} Ltd,{number}-{line},{25_000 + line}.00\n" for line in range(lines))
        content = "Date,Supplier,Transaction number,Amount\n" + "".join(rows)
        govuk.publish(f"{name}-{month}", {f"{name}-{month:%B-%Y}.csv": content}, organisation=name)
    Path("publishers.toml").write_text("".join(f'[{name}]\norganisations = ["{name}"]\n' for name in names), "utf-8")
    return [word for name in names for word in ("--publisher", name)]


def measure(label: str, server: SlowPublishers, options: list[str]) -> None:
    server.spans.clear()
    settings = {"FTC_MIRROR": server.url, "FTC_CACHE_HOURS": 0, "FTC_SPENDING_PUBLISHERS": "publishers.toml"}
    whole = ftc(Path("store"), "run", *options, **settings)
    hosts, asked, answered = zip(*server.spans, strict=True)
    pace = Settings().requests_per_second
    floor = max(count / min(pace, PUBLISHED_PACES.get(host, pace)) for host, count in Counter(hosts).items())
    waited = max(answered) - min(asked)
    print(f"{label}: {len(hosts)} requests to {len(set(hosts))} hosts; load average {os.getloadavg()[0]:.1f}")
    print(f"  first request to last reply {waited:.1f} s; pacing alone {floor:.1f} s; {waited / floor:.2f} x floor")
    print(f"  the whole command {whole}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=600)
    parser.add_argument("--publishers", type=int, default=20)
    parser.add_argument("--lines", type=int, default=300, help="in each spend file")
    parser.add_argument("--delay", type=float, default=0.25, help="seconds added to each reply")
    parser.add_argument("--megabytes-a-second", type=float, default=5, help="for each connection")
    arguments = parser.parse_args()
    server = SlowPublishers(arguments.delay, arguments.megabytes_a_second * 1e6)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        server.serve_sample()
        offer_organisations(server)
        options = offer_spending(server, arguments.files, arguments.publishers, arguments.lines)
        measure("A first run", server, options)
        measure("A day with nothing new", server, options)


if __name__ == "__main__":
    main()
