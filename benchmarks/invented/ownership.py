"""The snapshot of persons with significant control.

As in the real one, a part has 500,000 lines, and one in fifteen is a body's holding. So that they are quick to make,
the parts all have the same people.
"""

import shutil
from math import ceil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.invented.companies import company_numbers
from benchmarks.invented.dice import Dice, dated, joined
from benchmarks.invented.names import company_names, proper_nouns
from benchmarks.invented.places import postcodes, streets, towns
from benchmarks.invented.sizes import Size
from benchmarks.invented.writing import as_bytes, filled, in_batches, write_zip

IN_A_PART = 500_000
_LINES_A_HOLDING = 15
_LINE = (
    '{"company_number":"$number","data":{"address":{"address_line_1":"$street","country":"England","locality":"$town",'
    '"postal_code":"$postcode","premises":"$premises"},$ceased"etag":"$etag",'
    '"kind":"$kind-person-with-significant-control",'
    '"links":{"self":"/company/$number/persons-with-significant-control/$kind/$link"},$details,'
    '"natures_of_control":["ownership-of-shares-75-to-100-percent","voting-rights-75-to-100-percent"],'
    '"notified_on":"$notified"}}\n'
)
_PERSON = (
    '"country_of_residence":"$country","date_of_birth":{"month":$month,"year":$year},"name":"Mx $forename $surname",'
    '"name_elements":{"forename":"$forename","surname":"$surname","title":"Mx"},"nationality":"$nationality"'
)
_BODY = (
    '"identification":{"country_registered":"$country","legal_authority":"Companies Act 2006",'
    '"legal_form":"Private Limited Company","place_registered":"Companies House"$number},"name":"$name"'
)


def write_ownership(folder: Path, size: Size, seed: int) -> None:
    count, holdings = ceil(size.ownership / IN_A_PART), size.ownership // _LINES_A_HOLDING
    people = np.arange((size.ownership - holdings) // count)
    shared = write_zip(folder / "people", {"people.txt": (_people(some, size, seed) for some in in_batches(people))})
    for number, rows in enumerate(np.array_split(np.arange(holdings), count), 1):
        part = shutil.copyfile(shared, folder / f"psc-snapshot-2026-12-01_{number}of{count}.zip")
        write_zip(part, {"holdings.txt": [_holdings(rows, size, seed)]}, mode="a")
    shared.unlink()


def _lines(dice: Dice, companies: np.ndarray, kind: str, details: pa.Array, size: Size) -> bytes:
    lines = filled(
        _LINE,
        number=company_numbers(companies),
        street=pc.ascii_title(streets(dice)),
        town=pc.ascii_title(towns(dice)),
        postcode=postcodes(dice, size.postcodes),
        premises=1 + dice.below(200),
        ceased=dice.sometimes(0.2, dated(dice.days(2024, 2025), '"ceased_on":"%Y-%m-%d",')),
        etag=dice.hexadecimal(40),
        kind=kind,
        link=dice.hexadecimal(28),
        details=details,
        notified=dated(dice.days(2016, 2023), "%Y-%m-%d"),
    )
    return as_bytes(lines)


def _people(rows: np.ndarray, size: Size, seed: int) -> bytes:
    dice = Dice(rows, "people", seed)
    person = filled(
        _PERSON,
        country=dice.pick({"England": 55, "United Kingdom": 35, "Scotland": 6, "Wales": 4}),
        month=1 + dice.below(12),
        year=1935 + dice.below(70),
        forename=pc.ascii_title(proper_nouns(dice, 3000)),
        surname=pc.ascii_title(proper_nouns(dice, 90_000)),
        nationality=dice.one_of(["British", *(f"Nation {number}" for number in range(150))], skew=20),
    )
    return _lines(dice, dice.below(size.companies), "individual", person, size)


def _holdings(rows: np.ndarray, size: Size, seed: int) -> bytes:
    """Most owners are close to their companies in number, and one in a thousand holdings is the first company's."""
    dice, children = Dice(rows, "holdings", seed), (rows * 5 + 5) % size.companies
    near = np.maximum(0, children // 40 * 40 - np.array([0, 0, 1, 2, 40])[dice.below(5)])
    owners = np.where(dice.chance(0.001), 0, near)
    body = filled(
        _BODY,
        country=dice.pick({"England": 9, "Delaware": 1}),
        number=dice.sometimes(0.9, joined(',"registration_number":"', company_numbers(owners), '"')),
        name=pc.ascii_title(company_names(size.companies, seed).take(owners)),
    )
    return _lines(dice, children, "corporate-entity", body, size)
