"""Programmes' texts as Markdown. This imports little, so that a worker starts on it quickly."""

from collections.abc import Sequence

from markdownify import MarkdownConverter


def as_markdown(texts: Sequence[str | None]) -> list[str | None]:
    convert = MarkdownConverter(bs4_options="lxml").convert
    return [html and convert(html) for html in texts]
