"""Requests here can reach only servers that the tests start. Other addresses are judged, and never asked."""

import socket

import pytest

from ftc_assets.errors import PrivateAddressError
from ftc_assets.fetching.private import is_private, resolves_privately
from ftc_assets_tests.support.publishers import Publishers


@pytest.fixture
def inner():
    """Another service on the user's machine."""
    server = Publishers()
    server.serve("https://*", "private")
    yield server
    server.close()


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "127.1", "2130706433", "0x7f.0.0.1", "0177.0.0.1", "0.0.0.0", "::1", "::ffff:127.0.0.1"),
        *("10.1.2.3", "172.16.0.9", "192.168.1.1", "169.254.1.1", "100.64.0.1", "fe80::1", "fd00::1", "224.0.0.1"),
        *("localhost", "LOCALHOST.", "app.localhost", "intranet", "printer.local", "files.internal"),
    ],
)
def test_every_spelling_of_a_private_address_is_known(host):
    assert is_private(host)


@pytest.mark.parametrize("host", ["www.gov.uk", "local.gov.uk", "10.example.org", "151.101.0.144", "2a04:4e42::144"])
def test_public_addresses_are_not(host):
    assert not is_private(host)


@pytest.mark.parametrize(("address", "private"), [("10.0.0.5", True), ("151.101.0.144", False), ("198.18.0.7", False)])
def test_a_name_is_judged_by_what_it_resolves_to(monkeypatch, address, private):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: [(0, 0, 0, "", (address, 0))])
    assert resolves_privately("files.example") == private


def test_a_page_that_the_user_named_leads_to_its_own_files_and_no_other_private_ones(client, publishers, inner):
    publishers.serve("https://may.csv", "ours")
    publishers.serve("https://june.csv", status=302, headers={"Location": f"{inner.url}/secret"})
    http, page = client(FTC_MIRROR=""), f"{publishers.url}/spending"
    with pytest.raises(PrivateAddressError):
        http.get(f"{publishers.url}/may.csv")
    assert http.get(f"{publishers.url}/may.csv", found_on=page).text == "ours"
    for link in (f"{inner.url}/secret", f"{publishers.url}/june.csv"):
        with pytest.raises(PrivateAddressError, match="private network"):
            http.get(link, found_on=page)
    assert inner.requests == []


def test_a_name_that_resolves_to_this_machine_is_not_asked(client, inner, monkeypatch):
    look_up = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest, **named: look_up("127.0.0.1", *rest, **named))
    with pytest.raises(PrivateAddressError):
        client(FTC_MIRROR="").get(inner.url.replace("127.0.0.1", "files.example") + "/secret")
    assert inner.requests == []


def test_a_mirror_is_not_asked_for_private_addresses_either(client, publishers, inner):
    publishers.serve("https://publisher.example/", status=302, headers={"Location": f"{inner.url}/secret"})
    with pytest.raises(PrivateAddressError):
        client().get("https://publisher.example/")
    assert (len(publishers.requests), inner.requests) == (1, [])


def test_the_users_own_postcode_api_may_be_private(client, inner):
    assert client(FTC_MIRROR="", PC_URL=f"{inner.url}/postcodes/{{}}.json").get(f"{inner.url}/postcodes/a.json").ok
