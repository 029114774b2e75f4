"""Draws the charts as inline SVG. Each is narrow enough to be read on a phone, so labels sit above their bars."""

import io
import math
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
from markupsafe import Markup, escape
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D
from matplotlib.typing import ColorType

INK, MUTED, RULE, WASH = "#1c2529", "#59666c", "#e1dfd7", "#f1f3f1"
TEAL, AMBER, DARK_TEAL = "#3d8d94", "#d9a036", "#0b5d66"
SERIES_COLOURS = (DARK_TEAL, "#6fb7bd", AMBER)
_WIDTH = 400
_ROW, _LINE = 34, 22
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
_CHARACTERS_ACROSS = 57
_STYLE: dict[Any, Any] = {"svg.fonttype": "none", "text.parse_math": False, "font.size": 12.5, "text.color": INK}
# The page sets the font. Ids and styles would clash with other charts' once they share a page.
_FOR_A_FILE_OF_ITS_OWN = re.compile(
    r"<defs>\s*<style.*?</defs>|(?<=<g) id=\"\w+\"|(?<=px; )font-family: [^;\"]+;?", re.DOTALL
)


@dataclass(frozen=True)
class Bar:
    label: str
    size: float
    text: str
    colour: str = TEAL


class _Canvas:
    """Measured in points from the top left."""

    def __init__(self, height: float) -> None:
        self._figure = Figure(figsize=(_WIDTH / 72, height / 72), dpi=72)
        self._points = Affine2D().scale(1, -1).translate(0, height)
        self._boxes: list[list[tuple[float, float]]] = []
        self._colours: list[ColorType] = []
        self.svg = Markup()

    def text(self, x: float, y: float, words: str, align: str = "left", **style: Any) -> None:
        if words:
            self._figure.text(x, y, words, ha=align, transform=self._points, **style)

    def heading(self, y: float, label: str, value: str = "", colour: str = INK) -> None:
        label = " ".join(label.split())
        # Capitals are wider, and suppliers' names are often in capitals.
        room = int((_CHARACTERS_ACROSS - 1.2 * len(value)) * (0.85 if label.isupper() else 1))
        self.text(0, y, label if len(label) <= room else f"{label[: room - 1].rstrip()}…", color=colour)
        self.text(_WIDTH, y, value, "right", weight="bold", color=colour)

    def box(self, x: float, y: float, width: float, height: float, colour: ColorType) -> None:
        self._boxes.append([(x, y), (x + width, y), (x + width, y + height), (x, y + height)])
        self._colours.append(colour)

    def legend(self, entries: Mapping[str, str]) -> None:
        for line, (label, colour) in enumerate(entries.items()):
            self.box(0, 3 + 18 * line, 11, 11, colour)
            self.text(17, 13 + 18 * line, label, color=MUTED)

    def drawing(self) -> str:
        """What lies inside the `svg` element, and its closing tag."""
        boxes = PolyCollection(self._boxes, facecolors=self._colours, linewidths=0, transform=self._points)
        self._figure.add_artist(boxes)
        self._figure.patch.set_visible(False)
        self._figure.savefig(file := io.StringIO(), format="svg", metadata=_NO_METADATA)
        return _FOR_A_FILE_OF_ITS_OWN.sub("", file.getvalue().partition("<svg")[2].partition(">")[2])


@contextmanager
def _canvas(description: str, height: float) -> Iterator[_Canvas]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # The reader's browser draws the text, so it does not matter which letters matplotlib's own font has.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield (canvas := _Canvas(height))
        opening = f'<svg viewBox="0 0 {_WIDTH} {height}" role="img" aria-label="{escape(description)}">'
        canvas.svg = Markup(opening + canvas.drawing())


def bars(description: str, items: Sequence[Bar], full: float | None = None, below: Sequence[Bar] = ()) -> Markup | None:
    """`full` is the size that fills the width. Those `below` have a figure and no bar, as has a net credit."""
    if not items and not below:
        return None
    scale = _WIDTH / (full or max([1e-9, *(item.size for item in items)]))
    with _canvas(description, _ROW * len(items) + _LINE * len(below)) as canvas:
        for row, bar in enumerate(items):
            canvas.heading(_ROW * row + 13, bar.label, bar.text)
            canvas.box(0, _ROW * row + 18, _WIDTH, 9, WASH)
            canvas.box(0, _ROW * row + 18, min(max(bar.size, 0) * scale, _WIDTH), 9, bar.colour)
        for line, bar in enumerate(below):
            canvas.heading(_ROW * len(items) + _LINE * line + 16, bar.label, bar.text, MUTED)
    return canvas.svg


def compared_shares(
    description: str, labels: Sequence[str], series: Mapping[str, tuple[str, Sequence[float]]]
) -> Markup:
    """`series` gives each population's colour, and its share for each label."""
    top, row_height = 18 * len(series) + 10, 22 + 13 * len(series)
    scale = (_WIDTH - 46) / max(max(max(shares, default=0) for _, shares in series.values()), 1e-9)
    with _canvas(description, top + row_height * len(labels)) as canvas:
        canvas.legend({name: colour for name, (colour, _) in series.items()})
        for row, label in enumerate(labels):
            canvas.heading(top + row_height * row + 13, label)
            for line, (colour, shares) in enumerate(series.values()):
                y, width = top + row_height * row + 18 + 13 * line, shares[row] * scale
                canvas.box(0, y, width, 10, colour)
                canvas.text(width + 4, y + 9, percentage(shares[row]), size=11.5, color=MUTED)
    return canvas.svg


def columns(
    description: str, items: Sequence[Bar], legend: Mapping[str, str], tick_text: Callable[[float], str]
) -> Markup | None:
    """Sizes over time. A column may have no label, and no text."""
    if not items:
        return None
    left, top, bottom = 52, 18 * len(legend) + 22, 260 if len(items) <= 12 else 380
    sizes = [0, *(item.size for item in items)]
    ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(min(sizes), max(*sizes, 1))
    step = (_WIDTH - left) / max(len(items), 3)

    def height_of(size: float) -> float:
        return float(bottom - (size - ticks[0]) / (ticks[-1] - ticks[0]) * (bottom - top))

    with _canvas(description, bottom + 24) as canvas:
        canvas.legend(legend)
        for tick in ticks:
            canvas.box(left, height_of(tick), _WIDTH - left, 0.7, RULE if tick else MUTED)
            canvas.text(left - 6, height_of(tick) + 4, tick_text(tick), "right", color=MUTED, size=11.5)
        for at, item in enumerate(items):
            middle, base = left + step * (at + 0.5), height_of(0)
            canvas.box(middle - step * 0.38, base, step * 0.76, height_of(item.size) - base, item.colour)
            canvas.text(middle, bottom + 17, item.label, "center", color=MUTED, size=11.5)
            canvas.text(middle, height_of(max(item.size, 0)) - 5, item.text, "center", weight="bold")
    return canvas.svg


def shaded_rows(description: str, letters: Sequence[str], rows: Sequence[tuple[Bar, Sequence[float]]]) -> Markup | None:
    """A row of lettered cells for each heading, darker for a larger share."""
    if not rows:
        return None
    shade = LinearSegmentedColormap.from_list("share", [WASH, TEAL, DARK_TEAL])
    step, row_height = _WIDTH / len(letters), 44
    with _canvas(description, row_height * len(rows)) as canvas:
        for row, (heading, shares) in enumerate(rows):
            y = row_height * row + 18
            canvas.heading(y - 5, heading.label, heading.text)
            for at, share in enumerate(shares):
                depth = math.sqrt(min(max(share, 0), 1))
                canvas.box(step * at, y, step - 1.5, 19, shade(depth))
                letter, colour = letters[at] if depth else "", "white" if depth > 0.45 else INK
                canvas.text(step * (at + 0.5) - 0.75, y + 13.5, letter, "center", size=11, color=colour)
    return canvas.svg


def percentage(share: float | None) -> str:
    if share is None:
        return ""
    return "<0.1%" if 0 < share < 0.001 else f"{share:.1%}"
