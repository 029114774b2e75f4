import gzip
import hashlib
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ftc_assets.errors import FetchError
from ftc_assets_tests.support.publishers import Answer, in_turn

URL = "https://publisher.example/big.zip"
OLD, NEW = (random.Random(seed).randbytes(1000) for seed in (1, 2))


def ranged(content, drops=(), validator=("ETag", '"one"')):
    """A publisher that honours ranges, and hangs up after each of `drops` bytes in turn."""
    drops = iter(drops)

    def answer(request):
        headers, cut = dict([validator]), next(drops, None)
        if request.headers["Range"] and request.headers["If-Range"] == validator[1]:
            start = int(request.headers["Range"].removeprefix("bytes=").rstrip("-"))
            headers["Content-Range"] = f"bytes {start}-{len(content) - 1}/{len(content)}"
            return Answer(content[start:], 206, headers, cut)
        return Answer(content, 200, headers, cut)

    return answer


def ranges(publishers):
    return [request.headers["Range"] for request in publishers.requests]


@pytest.mark.parametrize("validator", [("ETag", '"one"'), ("Last-Modified", "Mon, 01 Jun 2020 10:00:00 GMT")])
def test_a_download_that_drops_near_its_end_goes_on_from_there(client, publishers, tmp_path, validator):
    publishers.serve(URL, ranged(OLD, [900], validator))
    download = client().download(URL, tmp_path / "file")
    assert (tmp_path / "file").read_bytes() == OLD
    assert (download.sha256, download.size) == (hashlib.sha256(OLD).hexdigest(), 1000)
    assert ranges(publishers) == [None, "bytes=900-"]


@given(drops=st.lists(st.integers(1, 400), max_size=6))
def test_it_goes_on_for_as_long_as_each_try_gets_further(client, publishers, tmp_path, drops):
    publishers.serve(URL, ranged(OLD, drops))
    assert client().download(URL, tmp_path / "file").sha256 == hashlib.sha256(OLD).hexdigest()
    assert (tmp_path / "file").read_bytes() == OLD


def test_it_gives_up_when_no_try_gets_further(client, publishers, tmp_path):
    publishers.serve(URL, ranged(OLD, [900, 0, 0, 0]))
    with pytest.raises(FetchError, match="dropped the connection"):
        client(FTC_HTTP_RETRIES="1").download(URL, tmp_path / "file")
    assert len(publishers.requests) == 3


@pytest.mark.parametrize(
    "second",
    [
        Answer(NEW, 200, {"ETag": '"two"'}),
        Answer(NEW[900:], 206, {"ETag": '"two"', "Content-Range": "bytes 900-999/1000"}),
        Answer(OLD[800:], 206, {"ETag": '"one"', "Content-Range": "bytes 800-999/1000"}),
        Answer(OLD[900:], 206, {"ETag": '"one"', "Content-Range": "bytes 900-999/2000"}),
        Answer(b"", 416),
    ],
)
def test_pieces_that_do_not_belong_together_are_never_joined(client, publishers, tmp_path, second):
    publishers.serve(URL, in_turn(Answer(OLD, 200, {"ETag": '"one"'}, 900), second, Answer(NEW)))
    assert client().download(URL, tmp_path / "file").sha256 == hashlib.sha256(NEW).hexdigest()
    assert (tmp_path / "file").read_bytes() == NEW


@pytest.mark.parametrize(
    "first",
    [
        Answer(OLD, 200, {"ETag": 'W/"one"'}, 900),
        Answer(gzip.compress(OLD), 200, {"ETag": '"one"', "Content-Encoding": "gzip"}, 900),
    ],
)
def test_what_cannot_be_resumed_safely_starts_again(client, publishers, tmp_path, first):
    publishers.serve(URL, in_turn(first, Answer(OLD)))
    client(FTC_HTTP_RETRIES="1").download(URL, tmp_path / "file")
    assert (tmp_path / "file").read_bytes() == OLD
    assert ranges(publishers) == [None, None]


def test_a_compressed_reply_is_saved_as_the_file_itself(client, publishers, tmp_path):
    content = b"<programmes>" + OLD * 2000
    publishers.serve(URL, gzip.compress(content), headers={"Content-Encoding": "gzip"})
    client().download(URL, tmp_path / "file")
    assert (tmp_path / "file").read_bytes() == content


@pytest.mark.parametrize(("url", "asked"), [(URL, "bytes=1500000-"), (f"{URL}?edition=2", None)])
def test_the_next_run_takes_up_what_the_last_one_left(client, publishers, tmp_path, url, asked):
    content, shelf = OLD * 2000, tmp_path / "unfinished" / "big"
    publishers.serve(URL, ranged(content, [1_500_000, 0]))
    with pytest.raises(FetchError):
        client().download(URL, tmp_path / "first", shelf=shelf)
    (tmp_path / "first").unlink()

    download = client().download(url, tmp_path / "second", shelf=shelf)
    assert (tmp_path / "second").read_bytes() == content
    assert download.sha256 == hashlib.sha256(content).hexdigest()
    assert ranges(publishers)[-1] == asked
    assert list(shelf.parent.iterdir()) == []
