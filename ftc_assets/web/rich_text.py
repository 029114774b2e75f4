"""A publisher's HTML, made fit to stand in a page."""

import re

import nh3
from markupsafe import Markup

_TAGS = {
    *("p", "br", "h3", "blockquote", "ul", "ol", "li", "dl", "dt", "dd"),
    *("table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td"),
    *("a", "abbr", "b", "strong", "i", "em", "sub", "sup"),
}
_SPANS = {"colspan", "rowspan"}
_ATTRIBUTES = {"*": set(), "a": {"href"}, "abbr": {"title"}, "ol": {"start"}, "td": _SPANS, "th": _SPANS}
_HEADING = re.compile(r"(?i)(</?h)[1-6]\b")


def rich_text(html: str) -> Markup:
    """Only structure, emphasis and web links are kept. Its headings rank below the page's own."""
    cleaned = nh3.clean(
        _HEADING.sub(r"\g<1>3", html),
        tags=_TAGS,
        attributes=_ATTRIBUTES,
        url_schemes={"http", "https"},
        url_relative="deny",
        link_rel="nofollow noopener",
    )
    return Markup(cleaned)
