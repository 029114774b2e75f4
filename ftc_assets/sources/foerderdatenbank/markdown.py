"""Programmes' texts as Markdown. This imports little, so that a worker starts on it quickly."""

from collections.abc import Sequence
from typing import Any

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter


class _Tag(Tag):
    def find_parent(self, name: Any = None, *args: Any, **options: Any) -> Tag | None:
        """markdownify asks this of every tag, and the general search would take a quarter of its time."""
        if args or options or not isinstance(name, str):
            return super().find_parent(name, *args, **options)
        return next((parent for parent in self.parents if parent.name == name), None)


def as_markdown(texts: Sequence[str | None]) -> list[str | None]:
    convert = MarkdownConverter().convert_soup
    return [html and convert(BeautifulSoup(html, "lxml", element_classes={Tag: _Tag})) for html in texts]
