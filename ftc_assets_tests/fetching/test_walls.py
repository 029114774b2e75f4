import pytest

from ftc_assets.errors import BlockedError

URL = "https://publisher.example/spend.csv"
CLOUDFLARE = "<!DOCTYPE html><html><head><title>Just a moment...</title></head><body></body></html>"
AMAZON = '\n<html><head><title></title><script src="https://x.token.awswaf.com/challenge.js"></script></head></html>'
INCAPSULA = '<html><head><script src="/_Incapsula_Resource?SWJIYLWA=1"></script></head><body></body></html>'


@pytest.mark.parametrize(
    "wall",
    [
        {"status": 202},
        {"status": 403},
        {"content": CLOUDFLARE},
        {"content": CLOUDFLARE, "status": 503},
        {"content": AMAZON, "status": 405},
        {"content": INCAPSULA},
        {"status": 429, "headers": {"CF-Mitigated": "challenge"}},
        {"status": 302, "headers": {"Location": "https://validate.perfdrive.com/?a"}},
    ],
)
def test_a_wall_is_called_blocked_and_is_not_taken_for_the_file(client, publishers, tmp_path, wall):
    publishers.serve(URL, **wall)
    with pytest.raises(BlockedError, match=f"{URL} is blocked"):
        client().get(URL)
    with pytest.raises(BlockedError, match=f"{URL} is blocked"):
        client().download(URL, tmp_path / "file")
    assert len(publishers.requests) == 2
    assert not (tmp_path / "file").exists()


@pytest.mark.parametrize(
    "content",
    [
        INCAPSULA.replace("<body>", "<body>" + '<a href="may.csv">May</a>' * 10),
        "<html><body><table>" + "<tr><td>Captcha Ltd</td><td>900</td></tr>" * 10,
        "Supplier,Amount\nJust a Moment Captcha Ltd,900\n",
    ],
)
def test_pages_and_files_that_only_mention_one_pass(client, publishers, tmp_path, content):
    publishers.serve(URL, content)
    assert client().get(URL).text == content
    client().download(URL, tmp_path / "file")
    assert (tmp_path / "file").read_text() == content
