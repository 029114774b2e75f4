"""Draws the charts as inline SVG. Each is narrow enough to be read on a phone, so labels sit above their bars."""

import io
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
from markupsafe import Markup, escape
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

INK, MUTED, RULE, WASH = "#1c2529", "#59666c", "#e1dfd7", "#f1f3f1"
TEAL, AMBER, GREY, DARK_TEAL = "#3d8d94", "#d9a036", "#b4bcbe", "#0b5d66"
SERIES_COLOURS = (DARK_TEAL, "#6fb7bd", AMBER)
_WIDTH = 440
_ROW = 34
_CHARACTERS_ACROSS = 62
_STYLE: dict[Any, Any] = {"svg.fonttype": "none", "text.parse_math": False, "font.size": 12.5, "text.color": INK}
# The page sets the font. Ids and styles would clash with other charts' once they share a page.
_FOR_A_FILE_OF_ITS_OWN = re.compile(r"<defs>.*?</defs>|(?<=<g) id=\"\w+\"|(?<=px; )font-family: [^;\"]+;?", re.DOTALL)


@dataclass(frozen=True)
class Bar:
    label: str
    size: float
    text: str
    colour: str = TEAL


class _Canvas:
    """Measured in points from the top left."""

    def __init__(self, height: float) -> None:
        self.figure = Figure(figsize=(_WIDTH / 72, height / 72), dpi=72)
        self.axes: Axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, _WIDTH), ylim=(height, 0))
        self.axes.set_axis_off()
        self.svg = Markup()

    def text(self, x: float, y: float, words: str, align: str = "left", **style: Any) -> None:
        self.axes.text(x, y, words, ha=align, **style)

    def heading(self, y: float, label: str, value: str = "") -> None:
        label = " ".join(label.split())
        # Capitals are wider, and suppliers' names are often in capitals.
        room = int((_CHARACTERS_ACROSS - len(value)) * (0.8 if label.isupper() else 1))
        self.text(0, y, label if len(label) <= room else f"{label[: room - 1].rstrip()}…")
        self.text(_WIDTH, y, value, "right", weight="bold")

    def boxes(self, boxes: Sequence[tuple[float, float, float, float, Any]]) -> None:
        """Each is its left, top, width, height and colour."""
        corners = [[(x, y), (x + w, y), (x + w, y + h), (x, y + h)] for x, y, w, h, _ in boxes]
        colours = [box[-1] for box in boxes]
        self.axes.add_collection(
            PolyCollection(corners, facecolors=colours, linewidths=0, clip_on=False), autolim=False
        )

    def legend(self, entries: Mapping[str, str]) -> None:
        for line, (label, colour) in enumerate(entries.items()):
            self.boxes([(0, 3 + 18 * line, 11, 11, colour)])
            self.text(17, 13 + 18 * line, label, color=MUTED)


@contextmanager
def _canvas(description: str, height: float) -> Iterator[_Canvas]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # The reader's browser draws the text, so it does not matter which letters matplotlib's own font has.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        canvas, file = _Canvas(height), io.StringIO()
        yield canvas
        canvas.figure.savefig(
            file, format="svg", transparent=True, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
        )
    drawing = _FOR_A_FILE_OF_ITS_OWN.sub("", file.getvalue().partition("<svg")[2].partition(">")[2])
    canvas.svg = Markup(f'<svg viewBox="0 0 {_WIDTH} {height}" role="img" aria-label="{escape(description)}">{drawing}')


def bars(description: str, items: Sequence[Bar], full: float | None = None) -> Markup | None:
    """`full` is the size that fills the width. A net credit has its figure and no bar."""
    if not items:
        return None
    scale = _WIDTH / (full or max(max(item.size for item in items), 1e-9))
    with _canvas(description, _ROW * len(items)) as canvas:
        canvas.boxes([(0, _ROW * row + 18, _WIDTH, 9, WASH) for row in range(len(items))])
        canvas.boxes(
            [
                (0, _ROW * row + 18, min(max(bar.size, 0) * scale, _WIDTH), 9, bar.colour)
                for row, bar in enumerate(items)
            ]
        )
        for row, bar in enumerate(items):
            canvas.heading(_ROW * row + 13, bar.label, bar.text)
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
            tops = [top + row_height * row + 18 + 13 * line for row in range(len(labels))]
            canvas.boxes([(0, y, share * scale, 10, colour) for y, share in zip(tops, shares, strict=True)])
            for y, share in zip(tops, shares, strict=True):
                canvas.text(share * scale + 4, y + 9, percentage(share), size=11, color=MUTED)
    return canvas.svg


def columns(
    description: str, items: Sequence[Bar], legend: Mapping[str, str], tick_text: Callable[[float], str]
) -> Markup | None:
    """Sizes over time. Only some columns are labelled when there are many."""
    if not items:
        return None
    left, top, bottom = 52, 18 * len(legend) + 18, 300
    sizes = [0, *(item.size for item in items)]
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(min(sizes), max(*sizes, 1))
    step = (_WIDTH - left) / max(len(items), 4)

    def height_of(size: float) -> float:
        return float(bottom - (size - ticks[0]) / (ticks[-1] - ticks[0]) * (bottom - top))

    with _canvas(description, bottom + 24) as canvas:
        canvas.legend(legend)
        canvas.boxes([(left, height_of(tick), _WIDTH - left, 0.7, RULE if tick else MUTED) for tick in ticks])
        for tick in ticks:
            canvas.text(left - 6, height_of(tick) + 4, tick_text(tick), "right", color=MUTED, size=11.5)
        base = height_of(0)
        canvas.boxes(
            [
                (left + step * (at + 0.12), base, step * 0.76, height_of(item.size) - base, item.colour)
                for at, item in enumerate(items)
            ]
        )
        every = -(-len(items) // 6)
        for at in range(0, len(items), every if every < 3 else -(-every // 4) * 4):
            if (middle := left + step * (at + 0.5)) < _WIDTH - 24:
                canvas.text(middle, bottom + 17, items[at].label, "center", color=MUTED, size=11.5)
        for at, item in enumerate(items if len(items) <= 8 else []):
            canvas.text(left + step * (at + 0.5), height_of(max(item.size, 0)) - 5, item.text, "center", weight="bold")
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
            depths = [min(max(share, 0), 1) ** 0.5 for share in shares]
            canvas.boxes([(step * at, y, step - 1.5, 19, shade(float(depth))) for at, depth in enumerate(depths)])
            for at, depth in enumerate(depths):
                if depth:
                    colour = "white" if depth > 0.45 else INK
                    canvas.text(step * (at + 0.5) - 0.75, y + 13.5, letters[at], "center", size=11, color=colour)
    return canvas.svg


def percentage(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"
