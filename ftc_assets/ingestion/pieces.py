"""A file that its publisher cuts into numbered pieces. Their names fit a pattern with `day`, `number` and `of`."""

import re
from collections.abc import Iterable

from ftc_assets.ingestion.checks import Profile
from ftc_assets.ingestion.load import Load


def lack(pattern: re.Pattern[str], names: Iterable[str]) -> str | None:
    """What keeps these from being parts 1 to n of one day's data."""
    pieces = [found for name in names if (found := pattern.search(name))]
    if len({(piece["day"], piece["of"]) for piece in pieces}) > 1:
        return "mixes parts of different dates"
    missing = set(range(1, int(pieces[0]["of"]) + 1)) - {int(piece["number"]) for piece in pieces} if pieces else ()
    return f"is missing part {', '.join(map(str, sorted(missing)))} of {pieces[0]['of']}" if missing else None


def measure_piece(load: Load, pattern: re.Pattern[str], name: str, records: int) -> None:
    """Judge each part apart too, except the last, which holds whatever is left over."""
    if (piece := pattern.search(name)) and piece["number"] != piece["of"]:
        load.profiles.setdefault(f"part {piece['number']} of {piece['of']}", Profile(file=name)).records += records
