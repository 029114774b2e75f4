"""Times reading an invented snapshot of persons with significant control, beside unzipping it. Start-up is set aside.

As in the real one, a part has 500,000 lines, and one in fifteen is a body's holding. So that they are quick to make,
the parts all have the same people.
"""

import argparse
import json
import random
import shutil
import tempfile
import time
import zipfile
from pathlib import Path

from benchmarks.timing import ftc, opened, report, timed
from ftc_assets.schema.organisations import COMPANY
from ftc_assets.settings import Settings
from ftc_assets.sources.ownership.steps import SOURCE, STEPS
from ftc_assets.sources.ownership.tables import SECTIONS
from ftc_assets.storage.database import records
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.store import Store

PEOPLE, HOLDINGS, COMPANIES = 466_000, 34_000, 178_000
"""For each part."""
_NATURES = ["ownership-of-shares-75-to-100-percent", "voting-rights-75-to-100-percent"]
_UNZIP = """
import subprocess, sys, tempfile, zipfile
for path in sys.argv[2:]:
    with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as folder:
        if program := sys.argv[1]:
            subprocess.run([program, "-q", path, "-d", folder], check=True)
        else:
            archive.extractall(folder)
"""
_RUN_STEPS = """
import sys
from ftc_assets.catalogue import STEPS
from ftc_assets.pipeline.attempt import rebuild
from ftc_assets.settings import Settings
sys.exit(rebuild([step for step in STEPS if step.name in sys.argv], Settings.load()))
"""


def _line(chance: random.Random, company: int, kind: str, **data: object) -> str:
    address = {
        "address_line_1": f"{chance.randbytes(3).hex()} Street",
        "country": "England",
        "locality": f"Town {chance.randrange(900)}",
        "postal_code": f"AB{chance.randrange(99)} {chance.randrange(9)}ZA",
        "premises": str(chance.randrange(200)),
    }
    link = f"/company/{company:08}/persons-with-significant-control/{kind}/{chance.randbytes(14).hex()}"
    item = {
        "address": address,
        **({"ceased_on": "2024-05-14"} if chance.random() < 0.2 else {}),
        "etag": chance.randbytes(20).hex(),
        "kind": f"{kind}-person-with-significant-control",
        "links": {"self": link},
        "natures_of_control": _NATURES,
        "notified_on": f"20{chance.randrange(16, 24)}-0{chance.randrange(1, 10)}-{chance.randrange(10, 29)}",
    }
    return json.dumps({"company_number": f"{company:08}", "data": item | data}, separators=(",", ":")) + "\n"


def _person(chance: random.Random) -> str:
    names = {"forename": f"Jo{chance.randrange(3000)}", "surname": f"Ash{chance.randrange(90_000)}", "title": "Mx"}
    return _line(
        chance,
        chance.randrange(10**7),
        "individual",
        name=" ".join(names.values()),
        name_elements=names,
        date_of_birth={"month": chance.randint(1, 12), "year": chance.randint(1935, 2005)},
        nationality="British" if chance.random() < 0.8 else f"Nation {chance.randrange(150)}",
        country_of_residence=chance.choice(["England", "England", "United Kingdom", "Scotland", "Wales"]),
    )


def _holding(chance: random.Random, child: int) -> str:
    """Most owners are close to their companies in number, and one in a thousand holdings is the first company's."""
    owner = 5 if chance.random() < 0.001 else max(1, child // 40 * 40 - chance.choice([0, 0, 1, 2, 40]))
    identification = {
        "country_registered": "England" if chance.random() < 0.9 else "Delaware",
        "legal_authority": "Companies Act 2006",
        "legal_form": "Private Limited Company",
        "place_registered": "Companies House",
        **({"registration_number": str(owner)} if chance.random() < 0.9 else {}),
    }
    return _line(chance, child, "corporate-entity", name=f"Invented Trading {owner} Ltd", identification=identification)


def write_parts(folder: Path, count: int) -> list[Path]:
    chance, people = random.Random(1), folder / "people.zip"
    parts = [folder / f"psc-snapshot-2026-12-01_{number + 1}of{count}.zip" for number in range(count)]
    if not people.exists():
        with zipfile.ZipFile(people, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("people.txt", "w") as member:
            member.writelines(_person(chance).encode() for _ in range(PEOPLE))
    for number, part in enumerate(parts):
        if not part.exists():
            children = range(number * HOLDINGS + 1, (number + 1) * HOLDINGS + 1)
            with zipfile.ZipFile(shutil.copyfile(people, part), "a", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("holdings.txt", "".join(_holding(chance, child * 5) for child in children))
    return parts


def publish_companies(home: Path, count: int) -> None:
    store = Store.open(Settings(FTC_HOME=str(home)))
    columns = "printf('GB-COH-%08d', n) AS id, 'INVENTED TRADING ' || n || ' LIMITED' AS name"
    with opened(home) as database:
        companies = database.sql(f"SELECT {columns} FROM range({count}) AS _(n)").to_arrow_table()
    store.update("companies/parsed", lambda _: Draft("", tables={COMPANY: [COMPANY.conform(companies)]}))


def time_sections(home: Path) -> None:
    """The queries that groups add to a body's page, before the site has made its indexed copies."""
    with opened(home) as database:
        for label, order in (("largest group", "below DESC"), ("a small group", "below = 3 DESC, org_id DESC")):
            ((org_id, below),) = database.sql(
                f"SELECT org_id, below FROM group_member ORDER BY {order} LIMIT 1"
            ).fetchall()
            started = time.process_time()
            for section in SECTIONS * 5:
                records(database, section.query.replace("$ids", f"('{org_id}')"))
            print(f"page sections, {label} ({below + 1:,} members): {(time.process_time() - started) * 200:.0f} CPU ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", type=int, default=32, help="32 make 16 million lines")
    parser.add_argument("--inputs", type=Path, help="a folder in which generated inputs are kept between runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        parts, home = write_parts(arguments.inputs or Path(scratch), arguments.parts), Path(scratch, "store")
        floor = timed("-c", _UNZIP, "", *parts)
        report("floor: unzipping with Python's zipfile", floor)
        if program := shutil.which("unzip"):
            report("unzipping with the unzip program", timed("-c", _UNZIP, program, *parts), floor)
        start_up = timed("-c", _RUN_STEPS, FTC_HOME=home)
        report("reducing the parts", ftc(home, "add", SOURCE.name, *parts) - start_up, floor)
        publish_companies(home, COMPANIES * arguments.parts)
        for step in (SOURCE.load_step, "matching/psc_snapshot", *(step.name for step in STEPS)):
            report(step, timed("-c", _RUN_STEPS, step, FTC_HOME=home) - start_up, floor)
        time_sections(home)


if __name__ == "__main__":
    main()
