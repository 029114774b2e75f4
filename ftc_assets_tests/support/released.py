"""The stores that earlier releases wrote. `storage/released/write_store.py` makes one."""

import json
import shutil
from pathlib import Path

from ftc_assets_tests.support.driver import Ftc

RELEASED = sorted((Path(__file__).parents[1] / "storage/released").glob("*.zip"))


def unpacked(release, folder, mirror=None):
    """A driver for a copy of the release's store, and the answers that the release gave, by query."""
    shutil.unpack_archive(release, folder)
    return Ftc(folder / "store", mirror), json.loads((folder / "answers.json").read_text())
