import pytest

from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.servers import Copy, place_on


@pytest.fixture
def copy(kind, tmp_path):
    with place_on(kind, tmp_path) as env:
        yield Copy(Ftc(tmp_path / "store"), env)
