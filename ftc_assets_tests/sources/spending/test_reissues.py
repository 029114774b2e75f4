from decimal import Decimal
from pathlib import Path

import pytest

from ftc_assets_tests.sources.spending.files import HEADER, as_csv, as_ods, payment

A, B, C = payment(3, "Acme", "100.10"), payment(9, "Brill", "20"), payment(20, "Cole", "3")
D, E, MAY = payment(25, "Dunn", "4000"), payment(26, "Eyre", "50000"), payment(2, "Acme", "7", month=5)
NEW_A, NEW_B = payment(3, "Acme", "600"), payment(9, "Brill", "70")
SOUTH = [["South Agency", *row[1:]] for row in (NEW_A, NEW_B)]
UNDATED = [[*A[:1], "", *A[2:]], [*NEW_A[:1], "", *NEW_A[2:]]]
LATER = [payment(28, "Acme", "8"), payment(29, "Brill", "9")]
PRECEPT, JUNE = payment(1, "Police", "4892"), payment(7, "Brill", "80", month=6)
NUMBERED = payment(1, "Fire", "900", "T77")
FEBRUARY, MARCH = payment(5, "Acme", "11", month=2), payment(5, "Acme", "13", month=3)

CASES = {
    "another format": ({"april.csv": [A, B], "april.ods": [A, B]}, [A, B]),
    "one amount corrected": ({"april.csv": [A, B], "april-v2.csv": [A, NEW_B]}, [A, NEW_B]),
    "everything corrected": ({"april.csv": [A, B], "April (revised).csv": [D, E]}, [D, E]),
    "corrected twice": ({"april.csv": [A], "april_v2.csv": [B], "april_v3.csv": [C]}, [C]),
    "corrected under a longer name": ({"april.csv": [A, B], "fen-april-amended.csv": LATER}, LATER),
    "a row dropped": ({"april.csv": [A, B, C], "april-corrected.csv": [A, C]}, [A, C]),
    "only the changed row": ({"april.csv": [A, B, C], "april-corrections.csv": [NEW_B]}, [A, NEW_B, C]),
    "a year": ({"april.csv": [A, B], "may.csv": [MAY], "2024.csv": [A, B, MAY]}, [A, B, MAY]),
    "another month corrected": ({"april.csv": [A], "may-revised.csv": [MAY]}, [A, MAY]),
    "another month, undated": ({"april.csv": UNDATED[:1], "may-revised.csv": UNDATED[1:]}, UNDATED),
    "a supplement": ({"april.csv": [A, B], "april-part-2.csv": [NEW_A, NEW_B]}, [A, B, NEW_A, NEW_B]),
    "a supplement sharing a line": ({"april.csv": [A, B], "b.csv": [B, C]}, [A, B, C]),
    "a supplement sharing most lines": ({"april.csv": [A, B, C], "april-additional.csv": [B, C, D]}, [A, B, C, D]),
    "a supplement beside a correction": (
        {"april.csv": [A, B], "april-additional.csv": [D], "april-revised.csv": [NEW_A, C]},
        [NEW_A, C, D],
    ),
    "a supplement corrected": (
        {"april.csv": [A], "april-additional.csv": [D], "april-additional-v2.csv": [E]},
        [A, E],
    ),
    "another payer": ({"april.csv": [A, B], "april-v2.csv": SOUTH}, [A, B, *SOUTH]),
    "another agency's name": ({"north-april.csv": [A, B], "south-april-v2.csv": LATER}, [A, B, *LATER]),
    "instalments under one invoice date": (
        {"april.csv": [PRECEPT, A], "may.csv": [PRECEPT, MAY], "june-2024.csv": [PRECEPT]},
        [PRECEPT, A, PRECEPT, MAY, PRECEPT],
    ),
    "instalments, in files with no month in their names": (
        {"a.csv": [PRECEPT, A], "b.csv": [PRECEPT, MAY], "c.csv": [PRECEPT, JUNE]},
        [PRECEPT, A, PRECEPT, MAY, PRECEPT, JUNE],
    ),
    "one transaction in two months": ({"april.csv": [NUMBERED, A], "may.csv": [NUMBERED, MAY]}, [NUMBERED, A, MAY]),
    "quarters that share a month": (
        {"q1.csv": [FEBRUARY, MARCH, A, B, C], "q2.csv": [A, B, D, MAY, JUNE]},
        [FEBRUARY, MARCH, A, B, C, D, MAY, JUNE],
    ),
    "quarters that correct a shared month": (
        {"q1.csv": [FEBRUARY, MARCH, A, B, C], "q2.csv": [A, NEW_B, C, MAY, JUNE]},
        [FEBRUARY, MARCH, A, NEW_B, C, MAY, JUNE],
    ),
    "overlapping parts of a month": ({"a.csv": [A, B, C, D], "b.csv": [B, C, D, E]}, [A, B, C, D, E]),
}


@pytest.mark.slow
@pytest.mark.parametrize(("step", "together"), [(1, True), (-1, False)], ids=["together", "one by one, newest first"])
def test_added_files_give_each_payment_once_in_any_order(ftc, step, together):
    for case, (files, _) in CASES.items():
        for name, rows in files.items():
            # The same bytes under two publishers would count once.
            table = [[*HEADER, "Case"], *([*row, case] for row in rows)]
            Path(name).write_bytes((as_ods if name.endswith(".ods") else as_csv)(table))
        names = list(files)[::step]
        for batch in [names] if together else [[name] for name in names]:
            assert ftc("add", "spending", *batch, "--publisher", case).exit_code == 0
    ftc.build("spending", offline=True, only=True)

    found = ftc.sql("SELECT publisher, list(amount ORDER BY amount) AS amounts FROM payment GROUP BY ALL")
    assert {row["publisher"]: list(map(Decimal, row["amounts"])) for row in found} == {
        case: sorted(row[-1] for row in counted) for case, (_, counted) in CASES.items()
    }
