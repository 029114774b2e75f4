"""Publicly funded schools in Scotland, from the contact list or else the yearly School Roll and Locations table."""

import re
from datetime import date

from ftc_assets import clock
from ftc_assets.errors import NotFoundError
from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.ingestion.stored_snapshots import snapshots_in
from ftc_assets.pipeline.about import MONTHLY, OGL
from ftc_assets.reading import lists, values
from ftc_assets.reading.identifiers import digits, org_id
from ftc_assets.reading.layout import Layout
from ftc_assets.sources.registers.addresses import with_leading_zero
from ftc_assets.sources.registers.councils import scottish_council
from ftc_assets.sources.registers.register import Register, emit_organisations, first_of_each

PAGE = "https://www.gov.scot/publications/school-contact-details/"
ROLL_URL = "https://maps.gov.scot/ATOM/shapefiles/SG_SchoolRoll_{}_Table.zip"
FIRST_ROLL_YEAR = 2023
LINES = ("Address Line1", "Address Line2", "Address Line3")
DEPARTMENTS = {
    "Pre-school": "Pre-school",
    "Primary": "Primary School",
    "Secondary": "Secondary School",
    "Special": "Special School",
}

LAYOUT = Layout(
    ("Seed Code", "School Name", "Post Code"),
    (
        *("LA Name", "Centre Type", *LINES, "Email", "Phone Number", "Website Address", "School Type"),
        *(f"{department} Department" for department in DEPARTMENTS),
    ),
    spellings={
        "Phone Number": "phone",
        "Website Address": "website",
        **{line: f"address{number}" for number, line in enumerate(LINES, 1)},
    },
    sheets=r"^open\b",
)
CONTACTS = Part("contact list", "contact", LAYOUT)
ROLL = Part("school roll", r"SchoolRoll.*\.(xlsx?|csv)$", LAYOUT, replaces=CONTACTS.name)


def download(downloader: Downloader) -> None:
    try:
        downloader.fetch(downloader.link(PAGE, r"contact.*\.xlsx$", "a contact list in .xlsx"), CONTACTS)
    except NotFoundError as error:
        # The roll table can be years old, so it never takes the place of a contact list.
        if any(file.part != ROLL.name for taken in snapshots_in(downloader.run.previous) for file in taken.files):
            raise
        try:
            downloader.fetch_newest(map(ROLL_URL.format, range(clock.now().year, FIRST_ROLL_YEAR - 1, -1)), ROLL)
        except NotFoundError:
            raise error from None


def parse(load: Load) -> None:
    rows = load.read(CONTACTS if load.files(CONTACTS) else ROLL)
    rows.blank("0", ".", "N/A")
    code = rows.checked("Seed Code", digits(rows["Seed Code"], 7), "a number")
    roll_departments = lists.grouped(values.lookup(rows["School Type"], DEPARTMENTS), code, code)
    if "School Type" in rows.present:
        load.edition = ROLL.name
        _date_the_roll(load)
        rows = first_of_each(rows, code)
    departments = [
        values.when(values.is_any(rows[f"{department} Department"], "Yes"), kind)
        for department, kind in DEPARTMENTS.items()
    ]
    centre = rows["Centre Type"].str.title().replace("Local Authority", "Local Authority School")
    street, second, third = (rows[line] for line in LINES)

    emit_organisations(
        load,
        rows,
        id=org_id("GB-SCOTEDU", code),
        name=rows["School Name"],
        streetAddress=street,
        addressLocality=second.fillna(third),
        addressRegion=third.where(second.notna()),
        addressCountry="Scotland",
        postalCode=rows["Post Code"],
        telephone=with_leading_zero(rows["Phone Number"]),
        email=rows["Email"],
        url=rows["Website Address"],
        active=True,
        location=scottish_council(rows["LA Name"]),
        organisationType=lists.listed("Education", centre, *departments, roll_departments[rows.index]),
    )


def _date_the_roll(load: Load) -> None:
    """Dates the load by September's pupil census, whose year only the file's name gives."""
    names = " ".join(f"{file.name} {file.outer_name}" for part in (ROLL, CONTACTS) for file in load.files(part))
    if year := re.search(r"(?i)roll\D{0,3}(20\d\d)", names):
        load.data_date = min(date(int(year[1]), 9, 1), load.day)
    load.notes.append(f"this is {f'the {year[1]}' if year else 'a'} school roll table, not the current contact list")


REGISTER = Register(
    name="schools_scotland",
    known_as="schoolsscotland",
    title="School contact details (Scotland)",
    description="Open, publicly funded schools in Scotland.",
    publisher="Scottish Government",
    website=PAGE,
    licence=OGL,
    cadence=MONTHLY,
    parts=(CONTACTS, ROLL),
    download=download,
    parse=parse,
)
