import os
import subprocess

import pytest

QUERY = "SELECT 'Ash' || chr(27) || '[2J' || chr(155) || '31m' || chr(7) AS name"


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="it needs a Unix terminal")
@pytest.mark.parametrize("form", ["csv", "json"])
def test_escape_codes_in_a_name_never_reach_a_terminal(ftc, form):
    screen, terminal = os.openpty()
    assert ftc.spawn("sql", QUERY, "--format", form, stdout=terminal, stderr=subprocess.DEVNULL).wait() == 0
    shown = os.read(screen, 4096).decode()
    os.close(screen), os.close(terminal)
    assert "Ash" in shown
    assert not set(shown) & set("\x1b\x9b\x07")


def test_a_pipe_gets_the_name_exactly(ftc):
    assert ftc.json("sql", QUERY) == [{"name": "Ash\x1b[2J\x9b31m\x07"}]
