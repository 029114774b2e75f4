"""A register and a spending file with the values that break websites."""

import csv
from importlib.resources import files

SCRIPT = "<script>alert(1)</script> Wardens"
FORMULA = '=HYPERLINK("http://example.org") Fund'
ACCENTED = "Tŷ Gobaith Môn Förderung"

_HEADER = next(csv.reader((files("ftc_assets") / "sample/ccni/charitydetails.csv").read_text("utf-8").splitlines()))


def _charity(number, name, **more):
    given = {"Reg charity number": number, "Charity name": name, "Date registered": "13/11/2015", **more}
    return [{"Status": "Registered", **given}.get(heading, "") for heading in _HEADER]


CHARITIES = [
    _HEADER,
    _charity(109911, SCRIPT, Website="javascript:alert(1)", **{"Charitable purposes": "<img src=x onerror=alert(1)>"}),
    _charity(109912, FORMULA),
    _charity(109913, ACCENTED),
    _charity(109914, "Strangford Ferry Volunteers"),
    _charity(109915, "Rathlin Puffin Wardens", **{"Public address": "1 Quay, Ballycastle, BT54 9ZA"}),
    _charity(109916, "Rathlin Puffin Wardens", **{"Public address": "2 Quay, Larne, BT40 9ZB"}),
    _charity(
        109917, "Ulster Endowment", **{"Total income": "3000000000", "Date for financial year ending": "31 March 2026"}
    ),
]
PAYMENTS = [
    ["Date", "Supplier", "Amount", "Currency", "Expense type"],
    ["03/04/2024", "Strangford Ferry Volunteers", "30000.00", "GBP", "Grants"],
    ["15/04/2026", "Strangford Ferry Volunteers", "50000.00", "USD", "Grants"],
    ["16/04/2026", SCRIPT, "26000.10", "GBP", "<b>Bold</b>"],
    ["17/04/2025", FORMULA, "-27000.25", "GBP", "Refund"],
    ["18/04/2026", ACCENTED, "28000.00", "GBP", "Grants"],
]
