import os
from functools import partial

import pytest

from ftc_assets.errors import FtcError
from ftc_assets.pipeline.cores import on_every_core, side_by_side


def test_results_come_back_in_order(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    assert on_every_core(str, range(20), "counting") == list(map(str, range(20)))


def test_a_process_that_dies_is_told_of_in_a_sentence():
    with pytest.raises(FtcError, match=r"a process that was leaving crashed \(exit code 3\)"):
        side_by_side([lambda worker: worker.call(partial(os._exit, 3), 60)], 1, "leaving")
