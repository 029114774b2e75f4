"""A body's income and spending, drawn for a terminal."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

_WIDTH = 30
_BARS = {"income": "█", "spending": "░"}


def text_chart(years: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    most = max(1, *(year[figure] or 0 for year in years for figure in _BARS))
    for year in years:
        given = [figure for figure in _BARS if year[figure] is not None]
        if not given:
            yield f"{year['year_end']}  no figures"
        for figure in given:
            label = str(year["year_end"]) if figure == given[0] else ""
            bar, pounds = _BARS[figure] * round(_WIDTH * year[figure] / most), f"£{year[figure]:,}"
            remarks = _remarks(year) if figure == given[0] else ""
            yield f"{label:10}  {figure:8}  {bar:{_WIDTH}}  {pounds:>{len(f'£{most:,}')}}  {remarks}".rstrip()


def _remarks(year: Mapping[str, Any]) -> str:
    share = year["government_share"]
    return ", ".join(filter(None, [None if share is None else f"{share:g}% from government", year["remark"]]))
