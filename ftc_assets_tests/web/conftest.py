import csv

import pytest

from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.website import Site
from ftc_assets_tests.web.awkward import CHARITIES, PAYMENTS


@pytest.fixture(scope="session")
def site(sample):
    return Site(sample)


@pytest.fixture(scope="session")
def awkward_ftc(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    ftc = Ftc(folder / "store")
    for name, rows in {"charities.csv": CHARITIES, "payments.csv": PAYMENTS}.items():
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    assert ftc("add", "ccni", folder / "charities.csv").exit_code == 0
    assert ftc("add", "spending", folder / "payments.csv", "--publisher", "Odds/Ends Office").exit_code == 0
    ftc.build("ccni", "spending", offline=True, force=True)
    return ftc


@pytest.fixture(scope="session")
def awkward(awkward_ftc):
    return Site(awkward_ftc)
