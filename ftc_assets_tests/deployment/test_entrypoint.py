import os
import shutil
import subprocess
from pathlib import Path

import pytest

ENTRYPOINT = Path(__file__).parents[2] / "deploy/entrypoint"
pytestmark = pytest.mark.skipif(not shutil.which("findmnt"), reason="the image is Linux")


def enter(home, path=""):
    env = {"FTC_HOME": home, "PATH": f"{path}{os.environ['PATH']}"}
    return subprocess.run(["sh", ENTRYPOINT, "echo", "ran"], env=env, capture_output=True, text=True)


def test_a_store_on_the_containers_own_disk_is_refused():
    result = enter("/no-such-volume/store")
    assert (result.returncode, result.stdout) == (1, "")
    assert "Mount a volume there" in result.stderr


def test_a_store_on_s3_is_accepted():
    assert enter("s3://bucket/ftc").stdout == "ran\n"


@pytest.mark.parametrize(("mount", "output"), [("ext4 /data", "ran\n"), ("tmpfs /data", ""), ("overlay /", "")])
def test_only_a_mount_that_lasts_is_accepted(tmp_path, mount, output):
    (findmnt := tmp_path / "findmnt").write_text(f"#!/bin/sh\necho {mount}\n")
    findmnt.chmod(0o755)
    assert enter("/data/store", f"{tmp_path}:").stdout == output
