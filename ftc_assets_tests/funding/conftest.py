import pytest

from ftc_assets_tests.funding.invented import Site


@pytest.fixture
def site(ftc, publishers):
    return Site(ftc, publishers)
