"""A person's request for a page, and for one page of a list."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request, Response

from ftc_assets.queries.bodies import Record
from ftc_assets.web.parameters import MAX_PAGE, Current, Download, PageNumber
from ftc_assets.web.rendering import render
from ftc_assets.web.summaries import PUBLISHERS

PAGE_ROWS = 50

Rows = list[Record] | Callable[[int, int], list[Record]]
"""All of a list, or a function that gives some of it for a limit and an offset."""


@dataclass(frozen=True)
class PageOfRows:
    rows: list[Record]
    number: int
    has_more: bool

    @classmethod
    def of(cls, rows: Rows, number: int, size: int = PAGE_ROWS) -> "PageOfRows":
        offset = (number - 1) * size
        found = rows(size + 1, offset) if callable(rows) else rows[offset:]
        return cls(found[:size], number, len(found) > size)

    @staticmethod
    def last(total: int, size: int) -> int:
        """The number of the last page."""
        return max(1, math.ceil(total / size))

    @property
    def next(self) -> int | None:
        return self.number + 1 if self.has_more and self.number < MAX_PAGE else None


@dataclass
class Visit:
    request: Request
    edition: Current

    def render(self, template: str, status_code: int = 200, **context: Any) -> Response:
        return render(self.request, template, status_code, publishers=self.edition.summary(PUBLISHERS), **context)


@dataclass
class ListVisit(Visit):
    page: PageNumber = 1
    filetype: Download = None

    def page_of(self, rows: Rows) -> PageOfRows:
        return PageOfRows.of(rows, self.page)


ToAPage = Annotated[Visit, Depends()]
ToAList = Annotated[ListVisit, Depends()]
