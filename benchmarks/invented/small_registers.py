"""Schools, sports clubs and returns on the gender pay gap."""

import csv
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from benchmarks.invented.companies import company_numbers
from benchmarks.invented.dice import Dice, dated, joined, padded, where
from benchmarks.invented.names import company_names, proper_nouns
from benchmarks.invented.places import postcodes, streets, towns
from benchmarks.invented.sizes import Size
from benchmarks.invented.writing import Columns, delimited, in_batches, write_file
from ftc_assets.fetching.sample import SAMPLE_FOLDER
from ftc_assets.sources.pay_gap.tables import PERCENTAGES

CLUBS = 9700
_PAY_GAP_YEARS = range(2017, 2026)
_SCHOOLS = {
    "Primary School": 40,
    "Church of England Primary School": 18,
    "Academy": 12,
    "Junior School": 8,
    "Infant and Nursery School": 8,
    "School": 10,
    "College": 4,
}
_AREAS = {
    "DistrictAdministrative": ("E07", 300),
    "AdministrativeWard": ("E05", 7000),
    "ParliamentaryConstituency": ("E14", 540),
    "MSOA": ("E02", 6800),
    "LSOA": ("E01", 33_000),
}


def write_schools(folder: Path, size: Size, seed: int) -> None:
    """With the sample's headings. Those that are not loaded are mostly codes, and names that do not apply."""
    with (SAMPLE_FOLDER / "schools_gias/edubasealldata.csv").open(encoding="cp1252", newline="") as file:
        headings = next(csv.reader(file))
    batches = map(partial(_schools, headings=headings, size=size, seed=seed), in_batches(np.arange(size.schools_gias)))
    write_file(folder / "edubasealldata20261101.csv", delimited(batches))


def _schools(rows: np.ndarray, headings: list[str], size: Size, seed: int) -> Columns:
    dice = Dice(rows, "schools", seed)
    place, is_closed = pc.ascii_title(proper_nouns(dice, 60_000)), dice.chance(0.45)
    columns = {
        heading: dice.pick({"Not applicable": 7, "Does not apply": 1, None: 2})
        if heading.endswith("(name)")
        else dice.sometimes(0.7, dice.below(2000, skew=6))
        for heading in headings
    }
    for area, (prefix, count) in _AREAS.items():
        numbers = 1 + dice.below(count)
        columns[f"{area} (code)"] = joined(prefix, padded(numbers, 6))
        columns[f"{area} (name)"] = joined("Invented area ", numbers)
    return columns | {
        "URN": 100_000 + rows,
        "LA (code)": 201 + rows % 700,
        "EstablishmentNumber": 1000 + rows // 700,
        "EstablishmentName": joined(dice.sometimes(0.15, "St "), place, " ", dice.pick(_SCHOOLS)),
        "TypeOfEstablishment (name)": dice.one_of(["Community school", "Academy converter", "Voluntary aided school"]),
        "EstablishmentTypeGroup (name)": dice.one_of(["Local authority maintained schools", "Academies"]),
        "EstablishmentStatus (name)": where(is_closed, "Closed", "Open"),
        "OpenDate": dice.sometimes(0.4, dated(dice.days(1990, 2010), "%d-%m-%Y")),
        "CloseDate": where(is_closed, dated(dice.days(2011, 2025), "%d-%m-%Y")),
        "LastChangedDate": dated(dice.days(2020, 2025), "%d-%m-%Y"),
        "UKPRN": dice.sometimes(0.6, 10_100_000 + rows),
        "Street": pc.ascii_title(streets(dice)),
        "Locality": dice.sometimes(0.55, pc.ascii_title(proper_nouns(dice, 9000))),
        "Address3": None,
        "Town": pc.ascii_title(towns(dice)),
        "Postcode": dice.sometimes(0.97, postcodes(dice, size.postcodes)),
        "SchoolWebsite": where(~is_closed, joined("http://www.", pc.ascii_lower(place), ".example.org")),
        "TelephoneNum": where(~is_closed, joined("1", dice.digits(9))),
        "GOR (code)": dice.one_of(list("ABDEFGHJK")),
        "Trusts (code)": None,
        "CHNumber": None,
    }


def write_clubs(folder: Path, size: Size, seed: int) -> None:
    dice = Dice(np.arange(CLUBS), "clubs", seed)
    sport = dice.one_of(["Cricket", "Bowls", "Football", "Lawn Tennis", "Rugby Football", "Golf", "Sailing"], skew=2)
    clubs = {
        "id": joined("GB-CASC-", dice.hexadecimal(8)),
        "name": joined(pc.ascii_title(proper_nouns(dice, 60_000)), sport, "Club", by=" "),
        "address": pc.ascii_title(joined(streets(dice), towns(dice), by=", ")),
        "postcode": dice.sometimes(0.95, postcodes(dice, CLUBS)),
        "active": dice.pick({"True": 83, "False": 17}),
    }
    write_file(folder / "cascs.csv", delimited([clubs]))


def write_pay_gaps(folder: Path, size: Size, seed: int) -> None:
    """The same employers report in each year."""
    rows = np.arange(max(1, size.pay_gap // len(_PAY_GAP_YEARS)))
    employer = Dice(rows, "employers", seed)
    companies = rows * (size.companies // len(rows))
    names, postcode = company_names(size.companies, seed).take(companies), postcodes(employer, size.postcodes)
    facts = {
        "EmployerName": names,
        "EmployerId": rows + 1,
        "Address": pc.ascii_title(joined(streets(employer), towns(employer), "United Kingdom", postcode, by=", ")),
        "PostCode": postcode,
        "CompanyNumber": employer.sometimes(0.87, company_numbers(companies)),
        "SicCodes": employer.digits(5),
        "CompanyLinkToGPGInfo": employer.sometimes(0.65, joined("https://www.example.org/gender-pay-gap/", rows)),
        "ResponsiblePerson": "Pat Example (Director)",
        "EmployerSize": employer.pick({"250 to 499": 45, "500 to 999": 25, "1000 to 4999": 22, "Less than 250": 8}),
        "CurrentName": names,
    }
    for year in _PAY_GAP_YEARS:
        dice = Dice(rows, f"pay gap {year}", seed)
        figures = {
            **{heading: dice.below(1000) / 10 for heading in PERCENTAGES},
            "SubmittedAfterTheDeadline": dice.pick({"False": 94, "True": 6}),
            "DueDate": f"{year + 1}/04/05 00:00:00",
            "DateSubmitted": dated(dice.days(year, year) + 94, "%Y/%m/%d 12:00:00"),
        }
        write_file(folder / f"pay-gap-{year}.csv", delimited([facts | figures]))
