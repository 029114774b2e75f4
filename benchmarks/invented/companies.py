"""Companies House's bulk file: in order of name, in zipped parts. Its rates are those of a random sample of 2020."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.invented.dice import Dice, dated, day_of, joined, padded, where
from benchmarks.invented.names import company_names, is_also_a_charity, proper_nouns, prose, trading_names
from benchmarks.invented.places import postcodes, streets, towns
from benchmarks.invented.sizes import Size
from benchmarks.invented.writing import Columns, delimited, in_batches, write_zip

_IN_A_PART = 850_000
_BY_GUARANTEE = "PRI/LTD BY GUAR/NSC (Private, limited by guarantee, no share capital)"
_CATEGORIES = {
    "Private Limited Company": 950,
    "Limited Partnership": 12,
    "PRI/LBG/NSC (Private, Limited by guarantee, no share capital, use of 'Limited' exemption)": 10,
    "Limited Liability Partnership": 10,
    "Community Interest Company": 5,
    "Other company type": 4,
    "Registered Society": 4,
    "Public Limited Company": 1,
    "Private Unlimited Company": 1,
}
_STATUSES = {"Active": 933, "Active - Proposal to Strike off": 43, "Liquidation": 22, "In Administration": 1}
_ACCOUNTS = {
    "MICRO ENTITY": 38,
    "TOTAL EXEMPTION FULL": 35,
    "DORMANT": 16,
    "UNAUDITED ABRIDGED": 4.4,
    "FULL": 3,
    "SMALL": 2,
    "GROUP": 0.9,
    "MEDIUM": 0.1,
}
_WITH_SIC_CODES = (1, 0.121, 0.044, 0.021)
_WITH_PREVIOUS_NAMES = (0.109, 0.022, 0.006, 0.003, 0.001, 0.0004, 0.0002, 0.0001, 0.00005, 0.00002)


def company_numbers(rows: np.ndarray) -> pa.Array:
    return where(rows % 20 == 19, joined("SC", padded(rows // 20 + 1, 6)), padded(rows + 1, 8))


def write_companies(folder: Path, size: Size, seed: int) -> None:
    names = company_names(size.companies, seed)
    parts = np.split(pc.sort_indices(names).to_numpy().astype(np.int64), range(_IN_A_PART, len(names), _IN_A_PART))
    trades = Dice(np.arange(730), "trades", 0)
    sic_codes = joined(trades.digits(5), " - ", prose(trades, 12))
    for number, rows in enumerate(parts, 1):
        batches = (_companies(batch, names.take(batch), sic_codes, size, seed) for batch in in_batches(rows))
        stem = f"BasicCompanyData-2026-11-01-part{number}_{len(parts)}"
        write_zip(folder / f"{stem}.zip", {f"{stem}.csv": delimited(batches, quote_header=False)})


def _companies(rows: np.ndarray, names: pa.Array, sic_codes: pa.Array, size: Size, seed: int) -> Columns:
    """Some headings begin with a space, as the publisher's do."""

    def day(days: np.ndarray) -> pa.Array:
        return dated(days, "%d/%m/%Y")

    dice, numbers = Dice(rows, "companies", seed), company_numbers(rows)
    year_end, confirmed = day_of(2025, 3, 31) + dice.below(12) * 61 // 2, dice.days(2026, 2026) - 61
    has_filed, trades, renamings = dice.chance(0.733), dice.uniform(), dice.uniform()
    charges = dice.below(6, skew=12)
    paid_off = dice.below(charges + 1)
    previous = {}
    for number, share in enumerate(_WITH_PREVIOUS_NAMES, 1):
        has_it = renamings < share
        then, places = Dice(rows[has_it], f"name {number}", seed), pa.array(np.cumsum(has_it) - 1, mask=~has_it)
        previous[f"{' ' * (number == 2)}PreviousName_{number}.CONDATE"] = day(then.days(2000, 2025)).take(places)
        previous[f" PreviousName_{number}.CompanyName"] = trading_names(then).take(places)
    return {
        "CompanyName": names,
        " CompanyNumber": numbers,
        "RegAddress.CareOf": dice.sometimes(0.01, proper_nouns(dice, 5000)),
        "RegAddress.POBox": None,
        "RegAddress.AddressLine1": dice.sometimes(0.99, streets(dice)),
        " RegAddress.AddressLine2": dice.sometimes(0.6, joined(proper_nouns(dice, 9000), " PARK")),
        "RegAddress.PostTown": dice.sometimes(0.979, towns(dice)),
        "RegAddress.County": dice.sometimes(0.4, joined(proper_nouns(dice, 90), "SHIRE")),
        "RegAddress.Country": dice.pick({"ENGLAND": 36, "UNITED KINGDOM": 26, "SCOTLAND": 2, "WALES": 1, None: 35}),
        "RegAddress.PostCode": dice.sometimes(0.988, postcodes(dice, size.postcodes)),
        "CompanyCategory": where(is_also_a_charity(rows), _BY_GUARANTEE, dice.pick(_CATEGORIES)),
        "CompanyStatus": dice.pick(_STATUSES),
        "CountryOfOrigin": "United Kingdom",
        "DissolutionDate": None,
        "IncorporationDate": day(dice.days(1970, 2024, skew=3)),
        "Accounts.AccountRefDay": dated(year_end, "%d"),
        "Accounts.AccountRefMonth": dated(year_end, "%m"),
        "Accounts.NextDueDate": dice.sometimes(0.975, day(year_end + 640)),
        "Accounts.LastMadeUpDate": where(has_filed, day(year_end)),
        "Accounts.AccountCategory": where(has_filed, dice.pick(_ACCOUNTS), "NO ACCOUNTS FILED"),
        "Returns.NextDueDate": dice.sometimes(0.973, day(confirmed - 3260)),
        "Returns.LastMadeUpDate": dice.sometimes(0.49, day(confirmed - 3653)),
        "Mortgages.NumMortCharges": charges,
        "Mortgages.NumMortOutstanding": charges - paid_off,
        "Mortgages.NumMortPartSatisfied": 0,
        "Mortgages.NumMortSatisfied": paid_off,
        **{
            f"SICCode.SicText_{number}": where(trades < share, sic_codes.take(dice.below(len(sic_codes), skew=3)))
            for number, share in enumerate(_WITH_SIC_CODES, 1)
        },
        "LimitedPartnerships.NumGenPartners": 0,
        "LimitedPartnerships.NumLimPartners": 0,
        "URI": joined("http://business.data.gov.uk/id/company/", numbers),
        **previous,
        "ConfStmtNextDueDate": dice.sometimes(0.99, day(confirmed + 379)),
        " ConfStmtLastMadeUpDate": dice.sometimes(0.8, day(confirmed)),
    }
