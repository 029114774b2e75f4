"""Tells a source's files apart, by the publisher's names for them or else by their content."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ftc_assets.reading.files import InputFile
from ftc_assets.reading.layout import Layout
from ftc_assets.reading.tables import count_columns


@dataclass(frozen=True)
class Part:
    """One kind of file that a source has."""

    name: str
    file_name: str = ""
    """A pattern that is found in the publisher's name for it."""
    layout: Layout | None = None
    """Its columns, if it is a table. They identify a file that was renamed."""
    marker: str = ""
    """A pattern that is found in its first lines, to identify it where columns cannot."""
    members: str = ""
    """For a zip that is read as a whole: a pattern that is found in the path of one of its members."""
    replaces: str = ""
    """The name of a part that holds the same records in another form. Only the later of the two is used."""
    accumulates: bool = False
    """Its files join those of earlier loads. One replaces only a file with the same address, or the same bytes."""
    by_hand_only: bool = False
    """No download has it. Its files add to the publisher's, and never stand for them."""


def sort_into_parts(
    parts: Sequence[Part], files: Sequence[tuple[InputFile, str | None]]
) -> tuple[dict[str, list[InputFile]], list[InputFile]]:
    """Each part's files, unpacked, and those that fit no part. A file may come with the part that it was fetched as.

    If nothing is recognised as the main part, the strays are taken for it, so that reading them says what is wrong.
    """
    found: dict[str, list[InputFile]] = {}
    strays: list[InputFile] = []
    for file, fetched_as in files:
        members = file.unpacked()
        if whole := _by_members(parts, members):
            recognised = [(whole.name, file)]
        elif fetched_as and len(members) == 1:
            recognised = [(fetched_as, members[0])]
        else:
            recognised = [(part.name, member) for member in members if (part := _recognise(parts, member))]
        for name, member in recognised:
            found.setdefault(name, []).append(member)
        if not recognised:
            named = _by_name(parts, file)
            fallback = fetched_as or (named.name if named else None)
            largest = max(members, key=lambda member: member.size)
            (found.setdefault(fallback, []) if fallback else strays).append(largest)
    main = {part.name for part in parts if parts[0].name in (part.name, part.replaces)}
    if strays and not main & found.keys():
        return {**found, parts[0].name: strays}, []
    return found, strays


def is_recognised(parts: Sequence[Part], file: InputFile) -> bool:
    members = file.unpacked()
    return bool(_by_members(parts, members) or any(_recognise(parts, m) for m in members) or _by_name(parts, file))


def _recognise(parts: Sequence[Part], file: InputFile) -> Part | None:
    return _by_name(parts, file) or _by_marker(parts, file) or _by_columns(parts, file)


def _by_members(parts: Sequence[Part], members: Sequence[InputFile]) -> Part | None:
    paths = [file.member for file in members if file.member]
    return next((part for part in parts if part.members and any(re.search(part.members, p) for p in paths)), None)


def _by_name(parts: Sequence[Part], file: InputFile) -> Part | None:
    return next((part for part in parts if part.file_name and re.search(part.file_name, file.name, re.I)), None)


def _by_marker(parts: Sequence[Part], file: InputFile) -> Part | None:
    return next((part for part in parts if part.marker and re.search(part.marker, file.opening, re.I)), None)


def _by_columns(parts: Sequence[Part], file: InputFile) -> Part | None:
    counts = [count_columns(file, part.layout) if part.layout and not part.layout.positions else 0 for part in parts]
    return parts[counts.index(max(counts))] if any(counts) else None
