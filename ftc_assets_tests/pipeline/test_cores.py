import os
from itertools import count, islice

import pytest

from ftc_assets.errors import FtcError
from ftc_assets.pipeline.cores import on_every_core


@pytest.fixture(autouse=True)
def _two_cores(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)


def test_a_stream_comes_back_in_order_and_is_read_only_a_little_ahead():
    numbers = count()
    assert list(islice(on_every_core(str, numbers, "counting"), 20)) == list(map(str, range(20)))
    assert next(numbers) < 25


def test_a_process_that_dies_is_told_of_in_a_sentence():
    with pytest.raises(FtcError, match=r"a process that was leaving crashed \(exit code 3\)"):
        list(on_every_core(os._exit, iter([3, 3]), "leaving"))
