"""Cleans the publisher's text and HTML, so that a change of layout alone is no change of content."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from html import escape, unescape
from typing import Any, TypeAlias
from urllib.parse import urljoin

from lxml import etree

from ftc_assets.sources.foerderdatenbank.errors import UnreadableProgrammeError

Element: TypeAlias = Any

_BLOCKS = "blockquote|br|caption|d[dlt]|div|h[1-6r]|li|[ou]l|p|table|t[dhr]|tbody|tfoot|thead"
_CONTAINERS = {"address", "article", "aside", "div", "figcaption", "figure", "footer", "header", "pre", "section"}
_KEPT_TAG = re.compile(f"{_BLOCKS}|a|abbr|b|em|i|img|strong|su[bp]|u")
_KEPT_ATTRIBUTES = {"abbr": ("title",), "img": ("alt",), "ol": ("start",)} | dict.fromkeys(
    ("td", "th"), ("colspan", "rowspan")
)
_BLOCK_TAG = re.compile(rf"(</?(?:{_BLOCKS})\b[^>]*>)")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\ufeff]")
_TAG = re.compile(r"<[^>]*>")
_HEADING, _ITEM = re.compile(r"<h[1-6]>"), re.compile(r"<li>(<p>)?")
_PARSER = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
_SESSION_ID = re.compile(r";jsessionid=[^?#]*")
_FOLLOWABLE = re.compile(r"(?i)(https?|ftp|mailto|tel):")


def one_line(text: str | None) -> str | None:
    if not text:
        return None
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split()) or None


def parse_html(html: str) -> Element | None:
    root = etree.fromstring(html.encode(), _PARSER)
    # At its limits on depth and size, lxml drops the rest and raises nothing.
    if any(error.type_name in ("ERR_RESOURCE_LIMIT", "ERR_NO_MEMORY") for error in _PARSER.error_log):
        raise UnreadableProgrammeError("has HTML that is too deeply nested or too large to read")
    return root


def text_of(element: Element | None) -> str | None:
    """Its text on one line. Paragraphs and line breaks part words, and inline tags do not."""
    if element is None:
        return None
    return one_line(plain_text(etree.tostring(element, encoding="unicode", method="html", with_tail=False)))


def plain_text(html: str) -> str:
    """The text, with a line for each paragraph."""
    lines = unescape(_TAG.sub("", _BLOCK_TAG.sub("\n", html))).split("\n")
    return "\n".join(filter(None, map(str.strip, lines)))


def outline(html: str) -> str:
    """Plain text in which a heading begins with `#`, and a list's item with a bullet."""
    marked = _HEADING.sub("<p># ", _ITEM.sub("<li>• ", html))
    return "\n".join(line for line in plain_text(marked).split("\n") if line not in ("#", "•"))


def absolute(href: str | None, base: str) -> str | None:
    """The whole URL, or None for what is no address, such as a script."""
    if not href:
        return None
    try:
        url = href if href.startswith(("https://", "http://")) else urljoin(base, href.strip())
    except ValueError:
        return None
    return one_line(_SESSION_ID.sub("", url)) if _FOLLOWABLE.match(url) else None


def clean_html(container: Element, resolve: Callable[[str], str | None]) -> str | None:
    """What the element holds, with nothing but structure, emphasis and links. None if it has no text."""
    etree.strip_elements(container, "script", "style", "svg", with_tail=False)
    for element in container.iterdescendants():
        if element.tag in _CONTAINERS and _is_paragraph(element):
            element.tag = "p"
        elif element.tag in _CONTAINERS or not _KEPT_TAG.fullmatch(element.tag):
            element.tag = "span"
        if element.attrib:
            _keep_attributes(element, resolve)
    etree.strip_tags(container, "span")
    if not any(map(one_line, container.itertext())):
        return None
    children = (etree.tostring(child, encoding="unicode", method="html") for child in container)
    html = one_line(escape(container.text or "", quote=False) + "".join(children)) or ""
    pieces = _BLOCK_TAG.split(html)
    pieces[1::2] = [f"{tag}\n" if tag.startswith(("</", "<br")) else tag for tag in pieces[1::2]]
    return "".join(piece.strip(" ") for piece in pieces)


def wrapped(sections: Iterable[str | None]) -> str | None:
    html = "".join(filter(None, sections))
    return f'<div class="rich--text">{html}</div>' if html else None


def _is_paragraph(container: Element) -> bool:
    tags = (child.tag for child in container.iterdescendants() if child.tag != "br")
    return not any(tag in _CONTAINERS or re.fullmatch(_BLOCKS, tag) for tag in tags)


def _keep_attributes(element: Element, resolve: Callable[[str], str | None]) -> None:
    kept = {name: element.get(name) for name in _KEPT_ATTRIBUTES.get(element.tag, ())}
    if address := {"a": "href", "img": "src"}.get(element.tag):
        target = element.get(address) or element.get("xlink:href")
        kept[address] = target and resolve(target)
    element.attrib.clear()
    element.attrib.update({name: value for name, given in kept.items() if (value := one_line(given))})
