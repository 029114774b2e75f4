"""Reads a web page into its links, each with what the page around it says."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlsplit

from bs4 import BeautifulSoup, Tag

from ftc_assets.sources.spending.discovery.links import web_address
from ftc_assets.sources.spending.discovery.topics import Topic, names_time, telling_words, topic_of
from ftc_assets.sources.spending.periods import named_period

_LEVELS = {f"h{level}": level for level in range(2, 7)} | dict.fromkeys(("summary", "caption", "dt", "button"), 7)
_BOLD = ("strong", "b")
_BOLD_LEVEL = 8
_LONGEST_LABEL = 200
_PARENTS_SEARCHED = 3
_YEAR = re.compile(r"(?<!\d)20\d\d(?:\s*(?:[-/\u2013]|to)\s*(?:20)?\d\d)?(?!\d)")


@dataclass(frozen=True)
class Anchor:
    """A link on a web page."""

    url: str
    text: str
    """Its own words, with those of its row or heading where it would otherwise name no month."""
    section: str
    """The nearest heading above it that names a topic."""
    in_frame: bool
    """It is in the header or footer that all the site's pages share."""


@dataclass(frozen=True)
class WebPage:
    url: str
    """Where any redirects led."""
    title: str
    topic: Topic | None
    anchors: list[Anchor]

    @classmethod
    def parse(cls, url: str, content: bytes) -> "WebPage":
        page = BeautifulSoup(content, "lxml")
        base = web_address(str(tag["href"]), url) if (tag := page.select_one("base[href]")) else None
        title = _text(page.title)
        labels = *map(_text, page.select("h1")), title, urlsplit(url).path.rstrip("/").rpartition("/")[2]
        return cls(url, title, next(filter(None, map(topic_of, labels)), None), list(_anchors(page, base or url)))


def _anchors(page: BeautifulSoup, base: str) -> Iterator[Anchor]:
    headings: dict[int, str] = {}
    for tag in page.find_all(["a", "h1", *_LEVELS, *_BOLD]):
        if tag.name == "h1":
            headings = {}
        elif level := _heading_level(tag):
            headings = {above: text for above, text in headings.items() if above < level} | {level: _text(tag)}
        elif tag.name == "a" and (url := web_address(str(tag.get("href") or ""), base)):
            around = [*_labels_beside(tag), *reversed(headings.values())]
            names = [parent.name for parent in tag.parents]
            yield Anchor(
                url,
                _dated(_text(tag) or str(tag.get("aria-label") or tag.get("title") or ""), around),
                next((label for label in around if topic_of(label)), ""),
                bool({"header", "footer"}.intersection(names)) and not {"main", "article"}.intersection(names),
            )


def _heading_level(tag: Tag) -> int | None:
    """Its level, if it heads what follows. A paragraph that is all bold does, and a heading with a link does not."""
    if tag.name == "a" or tag.find("a", href=re.compile("^[^#]")):
        return None
    if tag.name in _BOLD:
        is_whole = tag.parent and tag.parent.name == "p" and _text(tag.parent) == _text(tag)
        return _BOLD_LEVEL if is_whole else None
    # A button inside a heading opens that heading's section, and most others say nothing of what follows.
    if tag.name == "button" and (not tag.has_attr("aria-expanded") or tag.find_parent(list(_LEVELS))):
        return None
    return _LEVELS[tag.name]


def _labels_beside(anchor: Tag) -> Iterator[str]:
    """For a link that says little itself: its column's heading, and the other words in its row or list item."""
    if topic_of(_text(anchor)) and named_period(_text(anchor)):
        return
    if (cell := anchor.find_parent("td")) and (table := cell.find_parent("table")) and (top := table.find("tr")):
        column = len(cell.find_previous_siblings(["td", "th"]))
        if not top.find("a"):
            yield from map(_text, top.find_all(["th", "td"])[column : column + 1])
    for parent in list(anchor.parents)[:_PARENTS_SEARCHED]:
        if len(parent.find_all("a", limit=5)) > 4:
            return
        words = [text for text in parent.find_all(string=True) if text.strip() and not text.find_parent("a")]
        if parent.name in ("li", "tr", "p") and 0 < len(label := " ".join(" ".join(words).split())) < _LONGEST_LABEL:
            yield label
            return


def _dated(text: str, around: list[str]) -> str:
    if named_period(text) or _YEAR.search(text):
        return text
    if not names_time(text):
        dated = "" if telling_words(text) else next(filter(names_time, around), "")
        text = f"{dated} {text}".strip()
    year = next(filter(None, map(_YEAR.search, around)), None)
    return with_year if year and not named_period(text) and named_period(with_year := f"{text} {year[0]}") else text


def _text(tag: Tag | None) -> str:
    return " ".join(tag.get_text(" ").split())[:_LONGEST_LABEL] if tag else ""
