import pytest

from ftc_assets.fetching.client import Client
from ftc_assets.settings import Settings


@pytest.fixture
def client(ftc):
    """Makes a client with these settings, whose requests go to `publishers`."""

    def make(**settings):
        ftc.env |= settings
        with ftc.environment():
            return Client(Settings.load())

    return make
