import ssl
import sys
from pathlib import Path

import pytest
import trustme

from ftc_assets.errors import FtcError, UnreachableError
from ftc_assets.servers.search import SearchServer
from ftc_assets.settings import Settings
from ftc_assets_tests.support.networks import dead_port, proxy_to
from ftc_assets_tests.support.publishers import Publishers

URL = "https://publisher.example/data.csv"


@pytest.fixture
def office(monkeypatch):
    """A server whose certificate is from an office's own authority, which is in office.pem."""
    for variable in ("REQUESTS_CA_BUNDLE", "NO_PROXY", "no_proxy"):
        monkeypatch.delenv(variable, raising=False)
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("publisher.example", "127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path("office.pem")
    trustme.CA().cert_pem.write_to_path("other.pem")
    server = Publishers(tls)
    server.serve("https://*", '{"through": true}')
    yield server
    server.close()


@pytest.fixture
def proxy(office, ftc):
    with proxy_to(int(office.url.rpartition(":")[2])) as proxy:
        ftc.env |= {"FTC_MIRROR": "", "HTTPS_PROXY": proxy.url}
        yield proxy


@pytest.fixture
def env_file(monkeypatch):
    monkeypatch.setitem(Settings.model_config, "env_file", ".env")
    return Path(".env")


def test_an_unknown_authority_is_refused_with_the_way_forward(client, proxy, office):
    with pytest.raises(UnreachableError, match=r"certificate verify failed.*REQUESTS_CA_BUNDLE|not trusted"):
        client(FTC_HTTP_RETRIES="3").get(URL)
    assert (len(proxy.tunnels), office.requests) == (1, [])


def test_a_certificate_for_another_host_is_refused(client, proxy, office):
    with pytest.raises(UnreachableError):
        client(REQUESTS_CA_BUNDLE="office.pem").get("https://another.example/")
    assert office.requests == []


@pytest.mark.skipif(sys.platform != "linux", reason="Only OpenSSL's store can be named by a variable")
def test_the_systems_authorities_are_trusted_even_beside_a_bundle(client, proxy, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "office.pem")
    assert client().json(URL) == {"through": True}
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", "other.pem")
    assert client().json(URL) == {"through": True}
    assert proxy.tunnels == [("publisher.example:443", None)] * 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_proxy_and_its_authority_may_be_named_in_the_env_file(client, ftc, proxy, env_file, encoding):
    signed_in = ftc.env.pop("HTTPS_PROXY").replace("//", "//ada:s3cret@")
    env_file.write_text(f"HTTPS_PROXY={signed_in}\r\nREQUESTS_CA_BUNDLE=office.pem\r\n", encoding)
    with ftc.environment():
        assert Settings.load().https_proxy
    assert client().json(URL) == {"through": True}
    assert proxy.tunnels == [("publisher.example:443", "Basic YWRhOnMzY3JldA==")]


def test_no_proxy_is_obeyed(client, proxy, office):
    http = client(NO_PROXY="127.0.0.1", REQUESTS_CA_BUNDLE="office.pem")
    http.allow(office.url)
    assert http.get(f"{office.url}/data.csv").ok
    assert proxy.tunnels == []


def test_a_proxy_that_is_down_is_named(client):
    with dead_port(listening=False) as url, pytest.raises(UnreachableError, match="through the proxy"):
        client(FTC_MIRROR="", HTTPS_PROXY=url).get(URL)


def test_files_that_cannot_be_read_are_named(client, proxy, env_file):
    with pytest.raises(FtcError, match=r"missing\.pem cannot be read as certificates"):
        client(REQUESTS_CA_BUNDLE="missing.pem").get(URL)
    env_file.write_text("FTC_HOME=café", "cp1252")
    with pytest.raises(FtcError, match="as UTF-8"):
        client()


def test_the_search_server_has_a_certificate_and_a_key_of_its_own(client, ftc, proxy, office):
    ftc.env |= {"ES_URL": office.url, "ES_CA_CERTS": "office.pem", "ES_API_KEY": "aWQ6a2V5", "NO_PROXY": "127.0.0.1"}
    with ftc.environment():
        assert SearchServer(Settings.load())._ask("GET", "charitysearch") == {"through": True}
    assert office.requests[0].headers["Authorization"] == "ApiKey aWQ6a2V5"
    with pytest.raises(UnreachableError):
        client().get(URL)
