"""Addresses, and the ONS's list of postcodes (NSPL) in its layout of 2026."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.invented.dice import Dice, joined, padded, where
from benchmarks.invented.names import proper_nouns
from benchmarks.invented.sizes import Size
from benchmarks.invented.writing import Columns, delimited, in_batches, write_zip

_AREAS = pa.array(first + second for first in "BCDEGHKLMNPS" for second in "ABDEFGHLNR")
_UNITS = pa.array(first + second for first in "ABDEFGHJLNPQRSTUWXYZ" for second in "ABDEFGHJLNPQRSTUWXYZ")
_IN_A_STREET, _IN_A_SECTOR, _IN_A_DISTRICT, _IN_AN_AREA = 60, 250, 1000, 23_000
# For each kind of area: its codes' prefix, how many there are, and how many postcodes in a row lie in one.
_NAMED_AREAS = {
    "cty26": ("E10", 30, _IN_AN_AREA),
    "ced25": ("E58", 1400, _IN_A_DISTRICT),
    "lad26": ("E07", 360, _IN_A_DISTRICT),
    "wd26": ("E05", 8400, _IN_A_SECTOR),
    "nhser24": ("E40", 7, _IN_AN_AREA),
    "pcon24": ("E14", 650, _IN_A_DISTRICT),
    "ttwa15": ("E30", 228, _IN_A_DISTRICT),
    "itl25": ("E07", 360, _IN_A_DISTRICT),
    "npark16": ("E26", 15, _IN_AN_AREA),
    "lsoa21": ("E01", 43_000, _IN_A_STREET),
    "msoa21": ("E02", 9400, _IN_A_SECTOR),
    "sicbl26": ("E38", 106, _IN_AN_AREA),
    "bua24": ("E63", 7700, _IN_A_SECTOR),
    "pfa23": ("E23", 43, _IN_AN_AREA),
    "icb26": ("E54", 42, _IN_AN_AREA),
}


def postcodes(dice: Dice, listed: int) -> pa.Array:
    """From the first so many of the list. Some are shared by thousands of bodies, as agents' offices are."""
    return _postcodes(dice.below(listed, skew=2) * 7919 % listed)


def streets(dice: Dice) -> pa.Array:
    kind = dice.pick({"ROAD": 40, "STREET": 25, "LANE": 10, "CLOSE": 8, "AVENUE": 8, "HOUSE": 9})
    return joined(1 + dice.below(200, skew=2), proper_nouns(dice, 40_000), kind, by=" ")


def towns(dice: Dice) -> pa.Array:
    return where(dice.chance(0.2), "LONDON", proper_nouns(dice, 1500))


def write_postcodes(folder: Path, size: Size, seed: int) -> None:
    members = {"Data/NSPL_AUG_2026_UK.csv": delimited(map(_listed, in_batches(np.arange(size.postcodes))))}
    for stem, (prefix, areas, _) in _NAMED_AREAS.items():
        numbers = np.arange(areas) + 1
        names = {f"{stem}cd": joined(prefix, padded(numbers, 6)), f"{stem}nm": joined("Invented area ", numbers)}
        members[f"Documents/{stem} names and codes.csv"] = delimited([names])
    write_zip(folder / "NSPL_AUG_2026.zip", members)


def _postcodes(rows: np.ndarray, outward_width: int = 0, between: str = " ") -> pa.Array:
    outward = joined(_AREAS.take(rows // _IN_AN_AREA), 1 + rows % _IN_AN_AREA // _IN_A_DISTRICT)
    inward = joined(1 + rows % _IN_A_DISTRICT // _IN_A_SECTOR, _UNITS.take(rows % _IN_A_SECTOR))
    return joined(pc.ascii_rpad(outward, outward_width), between, inward)


def _listed(rows: np.ndarray) -> Columns:
    def code(prefix: str, count: int, in_a_row: int) -> pa.Array:
        return joined(prefix, padded(1 + Dice(rows // in_a_row, prefix, 0).below(count), 6))

    dice, street, sector = Dice(rows, "postcodes", 0), *(Dice(rows // n, "", 0) for n in (_IN_A_STREET, _IN_A_SECTOR))
    east, north = (100_000 + sector.below(extent) + dice.below(2000) for extent in (500_000, 800_000))
    return {
        "pcd7": _postcodes(rows, 4, ""),
        "pcd8": _postcodes(rows, 4),
        "pcds": _postcodes(rows),
        "dointr": joined(1980 + street.below(40, skew=4), "01"),
        "doterm": dice.sometimes(1 / 3, joined(2020 + dice.below(6), "06")),
        "usrtypind": "0",
        "east1m": east,
        "north1m": north,
        "gridind": "1",
        "oa21cd": code("E00", 240_000, 11),
        "ctry26cd": "E92000001",
        "rgn26cd": code("E12", 9, _IN_A_DISTRICT),
        **{f"{stem}cd": code(*area) for stem, area in _NAMED_AREAS.items()},
        "wz11cd": code("E33", 60_000, _IN_A_STREET),
        "ruc21ind": "UN1",
        "oac21ind": joined(1 + street.below(8), street.one_of(list("abcd")), 1 + street.below(4)),
        "lat": np.round(49.8 + north / 111_111, 6),
        "long": np.round(east / 66_667 - 8, 6),
        "lep21cd1": code("E37", 38, _IN_AN_AREA),
        "lep21cd2": None,
        "imd25ind": 1 + street.below(33_000),
    }
