"""Puts a report's files in a user's folder, replacing none but an earlier report's."""

import codecs
import shutil
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from ftc_assets.errors import FtcError
from ftc_assets.report.content import PAGE

_OWN_PAGE = b"ftc-assets"


def save_files(files: Mapping[str, Path], output: Path) -> Path:
    """Returns the page. The tables go beside it, or in a folder of their own if other files there have their names."""
    is_named = output.suffix.lower() in (".html", ".htm")
    page = output if is_named else output / PAGE
    if not is_named and page.exists() and _OWN_PAGE not in page.read_bytes():
        raise FtcError(f"{page} is not an earlier report, so it was left alone. Give --output another name.")
    tables = {name: file for name, file in files.items() if name != PAGE}
    html, folder = files[PAGE].read_text("utf-8"), page.parent
    if _in_the_way(tables, folder):
        folder = page.with_name(f"{page.stem}-tables")
        for name in tables:
            html = html.replace(f'href="{name}"', f'href="{quote(folder.name)}/{name}"')
    if other := _in_the_way(tables, folder):
        raise FtcError(f"{other} is not an earlier report's, so it was left alone. Give --output another name.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, file in tables.items():
        shutil.copyfile(file, folder / name)
    page.write_text(html, "utf-8", newline="")
    return page


def _in_the_way(tables: Mapping[str, Path], folder: Path) -> Path | None:
    places = ((folder / name, file) for name, file in tables.items())
    return next((place for place, file in places if place.exists() and not _is_earlier_copy(place, file)), None)


def _is_earlier_copy(existing: Path, table: Path) -> bool:
    """Ours begin with a byte-order mark, have Unix line ends, and gain headings but never lose them."""
    if existing.is_symlink() or not existing.is_file():
        return False
    with existing.open("rb") as old, table.open("rb") as new:
        before, now = old.readline(), new.readline()
    return before.startswith(codecs.BOM_UTF8) and _headings(before) <= _headings(now)


def _headings(line: bytes) -> set[bytes]:
    return set(line.removeprefix(codecs.BOM_UTF8).removesuffix(b"\n").split(b","))
