"""Reads the site's list pages and programme pages."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache, partial
from urllib.parse import unquote

from lxml import etree

from ftc_assets.sources.foerderdatenbank.categories import CATEGORIES, spelling_key
from ftc_assets.sources.foerderdatenbank.errors import UnreadableProgrammeError
from ftc_assets.sources.foerderdatenbank.markup import Element, absolute, clean_html, parse_html, text_of, wrapped
from ftc_assets.sources.foerderdatenbank.programme import Harvest, Record
from ftc_assets.sources.foerderdatenbank.site import ROOT, page_url

_CATEGORY_COLUMNS = {spelling_key(category.heading): category.column for category in CATEGORIES}
_TAB_COLUMNS = {"kurzzusammenfassung": "description", "zusatzinfos": "more_info", "rechtsgrundlage": "legal_basis"}

# Every link on the site is relative to its root, not to the page.
_on_site = partial(absolute, base=ROOT)


@dataclass(frozen=True)
class ListPage:
    total: int | None
    """How many programmes the site says that it has. None if this is not a list page."""
    urls: list[str]
    next_url: str | None


def read_list(html: str) -> ListPage:
    page = parse_html(html)
    digits = re.sub(r"\D", "", _text(page, "span[@id='hits--count']") or "")
    urls = _links(page, "div.card--fundingprogram p.card--title a")
    return ListPage(int(digits) if digits else None, list(map(page_url, urls)), _link(page, "a.forward.button"))


def read_programme(html: str, harvest: Harvest, url: str | None = None) -> None:
    """Add the page's programme to the harvest. A page that was saved by hand has to name its own URL."""
    page = parse_html(html)
    body = _first(page, "div.content--main div.content")
    if body is None or _first(page, "dl.document-info-fundingprogram") is None:
        raise UnreadableProgrammeError("is an HTML page, but not a programme's")
    if not re.search(r"(?i)</(main|body|html)>", html):
        raise UnreadableProgrammeError("is cut short")
    if not (url := url or _link(page, "link[@rel='canonical']")):
        raise UnreadableProgrammeError("has no canonical link, so its id is unknown")
    content = {"title": _text(page, "h1.title"), "status_note": _text(page, "p.subtitle--text")}
    harvest.add(url, content | _facts(page, harvest.oddities) | _long_texts(body, harvest.oddities))


def _facts(page: Element, oddities: Counter[str]) -> Record:
    facts: Record = {}
    for term in _all(page, "dl.document-info-fundingprogram dt"):
        heading, value = text_of(term) or "", next(term.itersiblings("dd"), None)
        match spelling_key(heading):
            case key if key in _CATEGORY_COLUMNS:
                facts[_CATEGORY_COLUMNS[key]] = (text_of(value) or "").split(",")
            case "foerdergeber":
                facts.setdefault("funding_body", _text(value, "p.card--title") or text_of(value))
            case "ansprechpunkt":
                facts = _contact(value) | facts
            case "weiterfuehrendelinks":
                facts["further_links"] = _links(value, "a")
            case _:
                oddities[f"unknown heading '{heading}' was not read"] += 1
    return facts


def _contact(card: Element) -> Record:
    """The first contact only, with nothing borrowed from a second on the same card."""
    for second in _all(card, "p.card--title")[1:2]:
        for later in [second, *second.xpath("following::*[ancestor::dd[count(. | $card) = 1]]", card=card)]:
            later.clear()
    email = _link(card, "p.email a")
    return {
        "contact_info_institution": _text(card, "p.card--title"),
        "contact_info_street": _text(card, "p.adr"),
        "contact_info_city": _text(card, "p.locality"),
        "contact_info_fax": (_text(card, "p.fax") or "").removeprefix("Fax:"),
        "contact_info_phone": (_text(card, "p.tel") or "").removeprefix("Tel:"),
        "contact_info_email": unquote(email).removeprefix("mailto:") if email else _text(card, "p.email"),
        "contact_info_website": _link(card, "p.website a"),
    }


def _long_texts(body: Element, oddities: Counter[str]) -> Record:
    tabs = _all(body, "h2.horizontal--tab-opener")
    if not tabs:
        return {"legal_basis": wrapped([clean_html(body, _on_site)])}
    texts = {}
    for tab in tabs:
        heading, article = text_of(tab) or "", next(tab.itersiblings("article"), None)
        if (column := _TAB_COLUMNS.get(spelling_key(heading))) and article is not None:
            texts[column] = wrapped([clean_html(article, _on_site)])
        else:
            oddities[f"unknown tab '{heading}' was not read"] += 1
    return texts


@cache
def _compiled(selector: str) -> etree.XPath:
    """Descendants as CSS names them, by tag and class. A test of an attribute is written as in XPath."""
    path = ".//" + selector.replace(" ", "//")
    return etree.XPath(re.sub(r"\.([\w-]+)", r"[contains(concat(' ', normalize-space(@class), ' '), ' \1 ')]", path))


def _all(element: Element | None, selector: str) -> list[Element]:
    return [] if element is None else list(_compiled(selector)(element))


def _first(element: Element | None, selector: str) -> Element | None:
    return next(iter(_all(element, selector)), None)


def _text(element: Element | None, selector: str) -> str | None:
    return text_of(_first(element, selector))


def _links(element: Element | None, selector: str) -> list[str]:
    return [url for link in _all(element, selector) if (url := _on_site(link.get("href")))]


def _link(element: Element | None, selector: str) -> str | None:
    return next(iter(_links(element, selector)), None)
