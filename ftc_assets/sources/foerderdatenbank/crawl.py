"""A polite crawl of the list and programme pages, stored as one zip of visits."""

import logging
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pydantic import ValidationError

from ftc_assets.errors import ChallengeError, FetchError, NotFoundError
from ftc_assets.fetching.client import USER_AGENT, Client
from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.parts import Part
from ftc_assets.reading.files import InputFile, decode
from ftc_assets.sources.foerderdatenbank.errors import UnreadableProgrammeError
from ftc_assets.sources.foerderdatenbank.journal import Journal, Visit, open_journal
from ftc_assets.sources.foerderdatenbank.pages import read_list, read_programme
from ftc_assets.sources.foerderdatenbank.programme import Harvest
from ftc_assets.sources.foerderdatenbank.site import LIST_URL, ROOT, id_url_of, is_on_site, page_url

log = logging.getLogger(__name__)

VISITS_FOLDER = "visits/"
_SHORTFALL_ALLOWED = 4
_FAILURES_ALLOWED = 20
_MOST_LIST_PAGES = 5000
_PAGES_BETWEEN_REPORTS = 50


def crawl(downloader: Downloader, part: Part) -> None:
    run, http = downloader.run, downloader.http
    live = run.connect().sql("SELECT url FROM funding_programme WHERE NOT deleted").fetchall()
    target = run.scratch / "crawl.zip"
    with open_journal(run) as journal, zipfile.ZipFile(target, "w") as archive:
        if delay := max(float(http.robots(ROOT).crawl_delay(USER_AGENT) or 0), run.settings.funding_crawl_delay):
            http.pace(ROOT, 1, delay)
        for number, visit in enumerate(_Crawler(http, journal).programmes(url for (url,) in live)):
            member = zipfile.ZipInfo(f"{VISITS_FOLDER}{number}.json")
            archive.writestr(member, visit.model_dump_json(), zipfile.ZIP_DEFLATED)
        if not archive.namelist():
            raise FetchError(f"{LIST_URL} lists no programmes.")
    downloader.attach(target, LIST_URL, part)


def read_crawl(file: InputFile, harvest: Harvest) -> None:
    with file.archive() as archive:
        for member in archive.namelist():
            try:
                visit = Visit.model_validate_json(archive.read(member))
            except ValidationError as error:
                raise file.unreadable(f"is not a stored crawl: {member} is no record of a visit") from error
            try:
                if visit.problem:
                    raise UnreadableProgrammeError(visit.problem)
                read_programme(visit.html, harvest, visit.final_url)
            except UnreadableProgrammeError as problem:
                harvest.set_aside(visit.url, problem)


@dataclass
class _Crawler:
    http: Client
    journal: Journal
    failures: int = 0

    def programmes(self, live: Iterable[str]) -> Iterator[Visit]:
        """A visit to each programme. The list skips some as it shifts, so a live one goes only if its page has."""
        listed = {url for url in self._listed() if is_on_site(url)}
        unlisted = {id_url_of(url): url for url in live if is_on_site(url)}
        for url in listed:
            unlisted.pop(id_url_of(url), None)
        urls = sorted([*listed, *unlisted.values()])
        for number, url in enumerate(urls):
            if not number % _PAGES_BETWEEN_REPORTS:
                log.info("The crawl is at programme %d of %d", number + 1, len(urls))
            visit = self._visit_programme(url)
            moved = visit.final_url and id_url_of(visit.final_url) != id_url_of(url)
            if url in listed or not (visit.not_found or moved):
                yield visit

    def _listed(self) -> set[str]:
        listed: set[str] = set()
        totals: dict[str, int] = {}
        url: str | None = LIST_URL
        while url and url not in totals and is_on_site(url) and len(totals) < _MOST_LIST_PAGES:
            visit = self.journal.get(url) or self._fetch(url)
            page = read_list(visit.html)
            if page.total is None:
                raise FetchError(f"{url} is not the list of programmes that was expected: it states no total.")
            self.journal.put(visit)
            listed.update(page.urls)
            totals[url] = page.total
            url = page.next_url if page.urls else None
        # The total itself flips between two values during a walk.
        total = min(filter(None, totals.values()), default=0)
        if not listed or len(listed) < total - _SHORTFALL_ALLOWED:
            self.journal.forget(totals)
            raise FetchError(f"the crawl is incomplete: the list gave {len(listed):,} of its {total:,} programmes.")
        return listed

    def _visit_programme(self, url: str) -> Visit:
        if visit := self.journal.get(url):
            return visit
        try:
            visit = self._fetch(url)
        except ChallengeError:
            raise
        except NotFoundError:
            visit = Visit(url=url, problem="is listed, but has no page", not_found=True)
        except FetchError as error:
            self.failures += 1
            if self.failures > _FAILURES_ALLOWED:
                raise FetchError(f"{self.failures} pages failed, so the crawl has paused. The last: {error}") from error
            return Visit(url=url, problem=str(error).removeprefix(url).strip(" ."))
        self.journal.put(visit)
        return visit

    def _fetch(self, url: str) -> Visit:
        if not self.http.robots(url).can_fetch(url, USER_AGENT):
            raise FetchError(f"{url} is disallowed by the site's robots.txt.")
        reply = self.http.get(url)
        return Visit(url=url, final_url=page_url(reply.url), html=decode(reply.content))
