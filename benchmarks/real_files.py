"""Fetches the publishers' real files on which tests and figures rest. They are not ours to commit.

`real_files.tsv` pins each to a public repository's commit and a checksum. A second run fetches only what is missing.
"""

import argparse
import csv
import os
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from ftc_assets.errors import FetchError, FtcError
from ftc_assets.fetching.client import Client
from ftc_assets.settings import Settings
from ftc_assets.storage.store import sha256_of

_ROOT = Path(__file__).parents[1]
FETCHED = _ROOT / "real-files"
_BESIDE_THE_CLONE = _ROOT.parent / "shared"
SHARED = Path(os.environ.get("FTC_TEST_SHARED") or (_BESIDE_THE_CLONE if _BESIDE_THE_CLONE.is_dir() else FETCHED))
CORPUS = SHARED.absolute() / "corpus"

WHY_NOT_FETCHED = {
    "altered": "differ from the repository's copies, mostly in that people's names and contact details were taken out",
    "cut": "are extracts of a repository's file",
    "derived": "were put together from several files, as the matcher's register and labelled names were",
    "labels": "hold the model-labelled values that the other files should give",
}


@dataclass(frozen=True)
class RealFile:
    """A row of `real_files.tsv`."""

    file: str
    """Its place in the corpus."""
    form: str
    """`whole` if it is the repository's copy, byte for byte. Otherwise a key of `WHY_NOT_FETCHED`."""
    sha256: str
    repository: str
    commit: str
    path: str
    publisher: str = ""
    licence: str = ""

    @property
    def url(self) -> str:
        return f"https://raw.githubusercontent.com/{self.repository}/{self.commit}/{quote(self.path)}"

    def is_in(self, corpus: Path) -> bool:
        return (corpus / self.file).is_file() and sha256_of(corpus / self.file) == self.sha256


@cache
def listing() -> list[RealFile]:
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8", newline="") as file:
        return [RealFile(**row) for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)]


def listed(*patterns: str) -> list[str]:
    """The files whose place matches a pattern, whether or not they are here."""
    return [one.file for one in listing() if any(PurePosixPath("/", one.file).match(f"/{each}") for each in patterns)]


def fetch(client: Client, wanted: RealFile, corpus: Path) -> None:
    """The file takes its place only once its checksum is right."""
    (unfinished := corpus / ".unfinished").mkdir(parents=True, exist_ok=True)
    arriving, target = unfinished / f"download{Path(wanted.file).suffix}", corpus / wanted.file
    try:
        download = client.download(wanted.url, arriving, shelf=unfinished / wanted.sha256)
        if not download or download.sha256 != wanted.sha256:
            raise FetchError(f"{wanted.url} does not have the listed checksum, so it was not kept.")
        target.parent.mkdir(parents=True, exist_ok=True)
        arriving.replace(target)
    finally:
        arriving.unlink(missing_ok=True)


def fetch_all(files: list[RealFile], corpus: Path) -> bool:
    """Says what it does, and what is still missing. False if a download failed."""
    missing = [one for one in files if not one.is_in(corpus)]
    wanted, failures = [one for one in missing if one.form == "whole"], 0
    with closing(Client(Settings.load())) as client:
        for number, one in enumerate(wanted, 1):
            try:
                fetch(client, one, corpus)
                print(f"{number} of {len(wanted)}: {one.file}", flush=True)
            except FetchError as error:
                failures += 1
                print(f"{number} of {len(wanted)}: {one.file} FAILED. {error}", flush=True)
    here = len(files) - len(missing) + len(wanted) - failures
    print(f"{here} of {len(files)} files are in {corpus}, with the right checksums.")
    if failures:
        print(f"{failures} could not be downloaded. Run this again to try only those.")
    _explain([one for one in missing if one.form != "whole"])
    return not failures


def _explain(unobtainable: list[RealFile]) -> None:
    if not unobtainable:
        return
    print(f"{len(unobtainable)} cannot be fetched, as no repository has their bytes. real_files.tsv names each.")
    for form, reason in WHY_NOT_FETCHED.items():
        if folders := Counter(one.file.partition("/")[0] for one in unobtainable if one.form == form):
            where = ", ".join(f"{folder} ({count})" for folder, count in folders.items())
            print(f"- {folders.total()} {reason}: {where}")
    print("Tests that need those are skipped, and the figures for accuracy cannot be made. See docs/reproducing.md.")


def main(arguments: list[str] | None = None) -> None:
    folders = sorted({one.file.partition("/")[0] for one in listing()})
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"They go into {CORPUS}, where the tests look.")
    parser.add_argument("folders", nargs="*", metavar="FOLDER", help=f"only these: {', '.join(folders)}")
    chosen = parser.parse_args(arguments).folders or folders
    if unknown := set(chosen) - set(folders):
        parser.error(f"there is no folder {min(unknown)!r}. Choose from: {', '.join(folders)}")
    try:
        is_done = fetch_all([one for one in listing() if one.file.partition("/")[0] in chosen], CORPUS)
    except (FtcError, OSError) as error:
        raise SystemExit(str(error)) from None
    raise SystemExit(not is_done)


if __name__ == "__main__":
    main()
