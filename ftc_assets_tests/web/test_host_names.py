import pytest
from fastapi.testclient import TestClient

from ftc_assets.web.app import create_app


@pytest.mark.parametrize(
    ("reached", "host", "status"),
    [
        ("127.0.0.1", "elsewhere.example", 400),
        ("127.0.0.1", "localhost.elsewhere.example:8000", 400),
        ("127.0.0.1", "127.0.0.1.elsewhere.example", 400),
        ("127.0.0.1", "localhost:8000", 200),
        ("127.0.0.1", "[::1]:8000", 200),
        ("127.0.0.1", "Proxy.example:443", 200),
        ("public-side", "elsewhere.example", 200),
    ],
)
def test_on_loopback_the_site_answers_only_to_its_own_names(ftc, reached, host, status):
    site = TestClient(create_app(ftc.store, ["proxy.example"]), base_url=f"http://{reached}")
    assert site.get("/static/site.css", headers={"Host": host}).status_code == status
