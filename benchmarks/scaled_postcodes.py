"""Writes an invented NSPL zip, in the 2026 layout, that covers the postcodes in a store's registers.

Usage: FTC_HOME=STORE python -m benchmarks.scaled_postcodes COUNT ZIP
"""

import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

import ftc_assets

# Every organisation's postcode, and then companies' until there are enough.
POSTCODES = """
    SELECT postcode FROM (
        SELECT postalCode AS postcode, 0 AS need FROM organisation UNION ALL SELECT postcode, 1 FROM company
    )
    WHERE postcode IS NOT NULL GROUP BY postcode ORDER BY min(need), hash(postcode) LIMIT $count
"""
AREA, DISTRICT = "regexp_extract(postcode, '^[A-Z]+')", "postcode[:-5]"
SECTOR, STREETS = "postcode[:-3]", "postcode[:-2]"


def one_of(count: int, shared_by: str) -> str:
    return f"(1 + hash({shared_by}) % {count})"


def code(prefix: str, count: int, shared_by: str) -> str:
    return f"printf('{prefix}%06d', {one_of(count, shared_by)})"


NAMED = {
    "cty26": code("E10", 30, AREA),
    "ced25": code("E58", 1400, DISTRICT),
    "lad26": code("E07", 360, DISTRICT),
    "wd26": code("E05", 8400, SECTOR),
    "nhser24": code("E40", 7, AREA),
    "pcon24": code("E14", 650, DISTRICT),
    "ttwa15": code("E30", 228, AREA),
    "itl25": code("E07", 360, DISTRICT),
    "npark16": code("E26", 15, AREA),
    "lsoa21": code("E01", 43_000, STREETS),
    "msoa21": code("E02", 9400, SECTOR),
    "sicbl26": code("E38", 106, AREA),
    "bua24": code("E63", 7700, SECTOR),
    "pfa23": code("E23", 43, AREA),
    "icb26": code("E54", 42, AREA),
}
COLUMNS = {
    "pcd7": "rpad(postcode[:-5], 4, ' ') || postcode[-3:]",
    "pcd8": "rpad(postcode[:-5], 5, ' ') || postcode[-3:]",
    "pcds": "postcode",
    "dointr": f"(1979 + {one_of(20, STREETS)}) || '01'",
    "doterm": f"if({one_of(3, 'postcode')} = 1, (2000 + {one_of(25, 'postcode')}) || '06', '')",
    "usrtypind": "'0'",
    "east1m": one_of(600_000, "postcode"),
    "north1m": one_of(999_999, "postcode"),
    "gridind": "'1'",
    "oa21cd": code("E00", 240_000, "postcode[:-2] || hash(postcode) % 3"),
    "ctry26cd": "'E92000001'",
    "rgn26cd": code("E12", 9, AREA),
    **{f"{stem}cd": sql for stem, sql in NAMED.items()},
    "wz11cd": code("E33", 60_000, STREETS),
    "ruc21ind": "'UN1'",
    "oac21ind": "'2d3'",
    "lat": f"round(50 + {one_of(5_999_999, 'postcode')} / 1e6, 6)",
    "long": f"round({one_of(4_999_999, 'postcode')} / 1e6 - 4, 6)",
    "lep21cd1": code("E37", 38, AREA),
    "lep21cd2": "''",
    "imd25ind": one_of(33_000, STREETS),
}


def write_release(count: int, target: Path) -> None:
    with ftc_assets.connect() as database, tempfile.TemporaryDirectory() as scratch:
        columns = ", ".join(f"{sql} AS {name}" for name, sql in COLUMNS.items())
        database.execute(f"CREATE TABLE nspl AS SELECT {columns} FROM ({POSTCODES}) ORDER BY pcds", {"count": count})
        members = {f"Data/{target.stem}_UK.csv": "FROM nspl"}
        for stem in NAMED:
            names = f"SELECT DISTINCT {stem}cd, 'Invented area ' || {stem}cd[4:]::INT AS {stem}nm FROM nspl"
            members[f"Documents/{stem} names and codes.csv"] = names
        with zipfile.ZipFile(Path(scratch, target.name), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, query in members.items():
                database.sql(query).write_csv(f"{scratch}/member.csv", quoting="all")
                archive.write(f"{scratch}/member.csv", name)
        target.parent.mkdir(exist_ok=True)
        shutil.move(Path(scratch, target.name), target)


if __name__ == "__main__":
    write_release(int(sys.argv[1]), Path(sys.argv[2]))
