"""The sample's stand-in for the publishers: invented files, and the URLs that they answer."""

import io
import re
import tomllib
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from ftc_assets.subject import installed_subjects

SAMPLE_FOLDER = Path(__file__).parent.parent / "sample"


@dataclass(frozen=True)
class SampleReply:
    """One `[[reply]]` of a `replies.toml`."""

    url: str
    """With its query, if that matters. `*` stands for any text."""
    file: Path
    zip: bool = False
    """Send the file, or the folder's content, zipped."""
    method: str = "GET"
    main: bool = False
    """This is the source's main data file."""

    def answers(self, method: str, url: str) -> bool:
        pattern = ".*".join(map(re.escape, unquote(self.url).partition("://")[2].split("*")))
        address = unquote(url).partition("://")[2]
        return method == self.method and re.fullmatch(rf"{pattern}(\?.*)?", address) is not None

    def body(self) -> bytes:
        if not self.zip:
            return self.file.read_bytes()
        if self.file.is_file():
            return zipped({self.file.name: self.file.read_bytes()})
        files = sorted(path for path in self.file.rglob("*") if path.is_file())
        return zipped({path.relative_to(self.file).as_posix(): path.read_bytes() for path in files})


def zipped(members: dict[str, bytes]) -> bytes:
    """A zip of the members, with the same bytes each time."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


@cache
def replies() -> dict[str, list[SampleReply]]:
    """Each source's replies, by its name: those in the shared folder, and those in a subject's own."""
    own = [*SAMPLE_FOLDER.parent.glob("sources/*/sample"), *(each.path("sample") for each in installed_subjects())]
    listings = {listing.parent.name: listing for listing in sorted(SAMPLE_FOLDER.glob("*/replies.toml"))}
    listings |= {listing.stem: listing for folder in own for listing in sorted(folder.glob("*.toml"))}
    return {
        name: [
            SampleReply(**{**entry, "file": listing.parent / entry["file"]})
            for entry in tomllib.loads(listing.read_text("utf-8"))["reply"]
        ]
        for name, listing in listings.items()
    }


def find_reply(method: str, url: str) -> SampleReply | None:
    return next((reply for listed in replies().values() for reply in listed if reply.answers(method, url)), None)
