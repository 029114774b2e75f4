"""Which of a page's links are returns, and which may lead to some."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from ftc_assets import clock
from ftc_assets.fetching.hosts import host_of
from ftc_assets.sources.spending.discovery import govuk, portals
from ftc_assets.sources.spending.discovery.anchors import Anchor, WebPage
from ftc_assets.sources.spending.discovery.links import Link, file_name
from ftc_assets.sources.spending.discovery.topics import (
    Topic,
    last_year_in,
    names_threshold,
    names_time,
    telling_words,
    topic_of,
)
from ftc_assets.sources.spending.periods import first_named_period, named_period
from ftc_assets.sources.spending.titles import is_another_kind, speaks_of_spending

_DEEPEST = 2
"""Links from the listed page. A month's page, or a file's own, may lie one further."""
_NAMES_A_SPREADSHEET = re.compile(r"\b(csv|xlsx?|ods|excel|spreadsheet)\b", re.IGNORECASE)
_NAMES_A_DOCUMENT = re.compile(r"\b(pdf|docx?|xml)\b", re.IGNORECASE)
_DOWNLOAD = re.compile(r"download|/media/|/files?/|attachment|getfile|\.ashx", re.IGNORECASE)


class Stop(NamedTuple):
    """A page on the walk."""

    url: str
    page: WebPage
    depth: int
    is_about_spending: bool


def listed_spreadsheet(url: str, anchor: Anchor, words: str, stop: Stop) -> Link | None:
    """A spreadsheet, if it seems to be a return. A card statement is listed too, with a title that says what it is."""
    topic = _topic(words, anchor)
    if topic is Topic.OTHER:
        title = anchor.text if is_another_kind(words) else f"{anchor.section}: {anchor.text}"
        return Link(url=url, title=title) if is_another_kind(title, file_name(url)) else None
    is_placed = stop.is_about_spending and (names_time(words) or not telling_words(anchor.text))
    is_return = topic or is_placed or (speaks_of_spending(words) and (stop.is_about_spending or names_time(words)))
    return Link(url=url, title=anchor.text, revision=revision_of(anchor.text, file_name(url))) if is_return else None


def _topic(words: str, anchor: Anchor) -> Topic | None:
    """The link's topic. Under a heading about cards, `Spend in May` is about cards."""
    own, section = topic_of(words), topic_of(anchor.section)
    return section if not own or (section is Topic.OTHER and not names_threshold(words)) else own


def is_worth_trying(anchor: Anchor, stop: Stop, is_shared: bool) -> bool:
    """Whether to follow a link whose address does not say what is behind it."""
    text, path = anchor.text, urlsplit(anchor.url).path.rstrip("/")
    slug = re.sub(r"/(file|download)$", "", path).rpartition("/")[2]
    topic = _topic(text if topic_of(text) or not topic_of(slug) else slug, anchor)
    if topic is Topic.OTHER or stop.depth > _DEEPEST + 1:
        return False
    says_spending = Topic.SPENDING in (topic_of(text), topic_of(slug))
    is_placed = (stop.is_about_spending or topic is Topic.SPENDING) and not anchor.in_frame
    is_download = is_shared or bool(_NAMES_A_SPREADSHEET.search(text) or _DOWNLOAD.search(path))
    is_bare = not telling_words(text)
    if govuk.is_page(anchor.url) or portals.is_portal(anchor.url):
        is_guidance = govuk.is_page(anchor.url) and ("code" in telling_words(text) or not is_placed)
        return not is_guidance and (says_spending or (is_placed and is_bare and names_time(text)))
    if is_download and (says_spending or (is_placed and (is_bare or named_period(text)))):
        return True
    if host_of(anchor.url) != host_of(stop.page.url):
        return is_placed and bool(named_period(text)) and (is_bare or says_spending)
    if stop.depth >= _DEEPEST:
        is_next = stop.depth == _DEEPEST and is_placed and (is_bare or says_spending)
        return is_next and bool(named_period(text) or urlsplit(anchor.url).query) and bool(text)
    is_below = path.startswith(urlsplit(stop.page.url).path.rstrip("/"))
    is_dated = names_time(text) and (is_bare or is_below or bool(named_period(text)))
    return says_spending or (is_placed and (is_dated or (is_below and is_bare and bool(text))))


def seems_a_file(anchor: Anchor) -> bool:
    """Whether a link that could not be tried looks like a file's."""
    period = named_period(anchor.text)
    is_months_download = period and period.sole_month and _DOWNLOAD.search(urlsplit(anchor.url).path)
    return bool(is_months_download or _NAMES_A_SPREADSHEET.search(anchor.text))


def names_only_a_document(text: str) -> bool:
    return bool(_NAMES_A_DOCUMENT.search(text)) and not _NAMES_A_SPREADSHEET.search(text)


def revision_of(*labels: str) -> str:
    """The week, for a file that may still grow: one for the current year or quarter, or for no stated time."""
    today = clock.now().date()
    if period := first_named_period(*labels):
        may_grow = not period.sole_month and (today - period.last).days < 120
    else:
        may_grow = (last_year_in(" ".join(labels)) or today.year) >= today.year and not any(
            re.search(r"(?i)\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", label) for label in labels
        )
    return f"{today:%G week %V}" if may_grow else ""
