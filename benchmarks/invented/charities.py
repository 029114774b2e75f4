"""The register of charities in England and Wales. About half have been removed."""

from functools import partial
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from benchmarks.invented.companies import company_numbers
from benchmarks.invented.dice import Dice, day_of, joined, where
from benchmarks.invented.extracts import is_linked, keys, only, stamp, write_extract
from benchmarks.invented.names import COMPANIES_TO_A_CHARITY, charity_names, is_also_a_company, proper_nouns, prose
from benchmarks.invented.places import postcodes, streets, towns
from benchmarks.invented.sizes import Size
from benchmarks.invented.writing import Columns


def incomes(rows: np.ndarray, seed: int) -> np.ndarray:
    return Dice(rows, "incomes", seed).pounds(20_000, 2.2)


def year_ends(rows: np.ndarray, seed: int) -> np.ndarray:
    return np.where(Dice(rows, "year ends", seed).chance(0.55), day_of(2025, 3, 31), day_of(2025, 12, 31))


def write_charities(folder: Path, size: Size, seed: int, edition: str) -> None:
    rows = np.arange(size.ccew)
    other_names = np.repeat(rows, Dice(rows, "other names", seed).below(4, skew=3))
    write_extract(folder, "charity", edition, rows, partial(_charities, size=size, seed=seed))
    write_extract(folder, "charity_governing_document", edition, rows, partial(_documents, seed=seed))
    numbers = np.arange(len(other_names))
    write_extract(folder, "charity_other_names", edition, numbers, lambda n: _other_names(n, other_names[n], seed))


def _charities(rows: np.ndarray, size: Size, seed: int) -> Columns:
    dice, names, is_main = Dice(rows, "charities", seed), charity_names(rows, seed), ~is_linked(rows)
    is_removed, has_figures = dice.chance(0.5), is_main & dice.chance(0.72)
    is_company, is_reachable = is_main & is_also_a_company(rows), is_main & ~is_removed
    kind = where(is_company, "Charitable company", dice.pick({"CIO": 30, "Other": 45, "Trust": 15, None: 10}))
    income, year_end = incomes(rows, seed), year_ends(rows, seed)
    domain = joined(
        pc.ascii_lower(pc.replace_substring(pc.utf8_slice_codeunits(names, 0, 24), " ", "")), ".example.org"
    )
    reporting = dice.pick({"Submission Received": 91, "Submission Received Late": 4, "New": 2, "Submission Overdue": 3})
    return {
        **keys(rows),
        "charity_name": names,
        "charity_type": where(is_main, kind),
        "charity_registration_status": where(is_removed, "Removed", "Registered"),
        "date_of_registration": stamp(dice.days(1961, 2010)),
        "date_of_removal": where(is_removed, stamp(dice.days(2011, 2025))),
        "charity_reporting_status": where(is_main, where(is_removed, "Removed", reporting)),
        "latest_acc_fin_period_start_date": where(has_figures, stamp(year_end - 364)),
        "latest_acc_fin_period_end_date": where(has_figures, stamp(year_end)),
        "latest_income": only(has_figures, income),
        "latest_expenditure": only(has_figures, (income * (0.6 + 0.7 * dice.uniform())).astype(int)),
        "charity_contact_address1": where(is_reachable, streets(dice)),
        "charity_contact_address2": where(is_reachable, proper_nouns(dice, 9000)),
        "charity_contact_address3": where(is_reachable & dice.chance(0.8), towns(dice)),
        "charity_contact_address4": where(is_reachable & dice.chance(0.4), joined(proper_nouns(dice, 90), "SHIRE")),
        "charity_contact_address5": None,
        "charity_contact_postcode": where(is_reachable, postcodes(dice, size.postcodes)),
        "charity_contact_phone": where(is_reachable, joined("01", dice.digits(9))),
        "charity_contact_email": where(is_reachable & dice.chance(0.9), joined("secretary@", domain)),
        "charity_contact_web": where(is_reachable & dice.chance(0.7), joined("www.", domain)),
        "charity_company_registration_number": where(is_company, company_numbers(rows * COMPANIES_TO_A_CHARITY)),
        "charity_insolvent": dice.chance(0.001),
        "charity_in_administration": dice.chance(0.0003),
        "charity_previously_excepted": only(is_main, dice.chance(0.01)),
        "charity_is_cdf_or_cif": None,
        "charity_is_cio": only(is_main, pc.equal(kind, "CIO").fill_null(False).to_numpy(zero_copy_only=False)),
        "cio_is_dissolved": only(is_main, dice.chance(0)),
        "date_cio_dissolution_notice": None,
        "charity_activities": dice.sometimes(0.69, prose(dice, 32)),
        "charity_gift_aid": only(has_figures, dice.chance(0.5)),
        "charity_has_land": only(has_figures, dice.chance(0.3)),
    }


def _documents(rows: np.ndarray, seed: int) -> Columns:
    dice = Dice(rows, "governing documents", seed)
    kind = dice.one_of(["CONSTITUTION ADOPTED", "TRUST DEED DATED", "SCHEME OF", "CIO - Foundation Registered"], skew=2)
    return {
        **keys(rows),
        "governing_document_description": joined(
            kind, " ", pc.utf8_slice_codeunits(stamp(dice.days(1950, 2020)), 0, 10)
        ),
        "charitable_objects": prose(dice, 40),
        "area_of_benefit": dice.sometimes(0.8, joined("PARISH OF ", proper_nouns(dice, 9000))),
    }


def _other_names(numbers: np.ndarray, charities: np.ndarray, seed: int) -> Columns:
    return {
        **keys(charities),
        "charity_name_id": numbers + 1,
        "charity_name_type": Dice(numbers, "kinds of name", seed).pick({"Working name": 55, "Previous name": 45}),
        "charity_name": charity_names(numbers + 2**30, seed),
    }
