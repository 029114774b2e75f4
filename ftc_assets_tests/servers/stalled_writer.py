"""Publishes the organisations, and stalls once the server has all their rows but has not been told to show them."""

import time

from ftc_assets.schema.organisations import ORGANISATION
from ftc_assets.servers.sql.changes import Changes
from ftc_assets.settings import Settings
from ftc_assets_tests.support.servers import server_in


def stall(*_):
    print("written", flush=True)
    time.sleep(120)


if __name__ == "__main__":
    kind = server_in(settings := Settings.load())
    Changes.digests = kind._swap = stall
    with kind.open(settings) as server:
        server.publish(ORGANISATION)
