import pytest

from ftc_assets_tests.sources.foerderdatenbank.invented import Site


@pytest.fixture
def site(ftc, publishers):
    return Site(ftc, publishers)
