"""Times commands in processes of their own, and prints the figures."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(os.environ.get("FTC_TEST_SHARED") or Path(__file__).parents[2] / "shared")


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    peak_mb: float

    def __sub__(self, start_up: "Timing") -> "Timing":
        return Timing(self.wall - start_up.wall, self.cpu - start_up.cpu, self.peak_mb)

    def __str__(self) -> str:
        return f"{self.wall:7.2f} s  {self.cpu:7.2f} CPU s  {self.peak_mb:6.0f} MB"


def timed(*arguments: object, **environment: object) -> Timing:
    """Run Python with these arguments. It must succeed."""
    env = {**os.environ, "FTC_MIRROR": "http://127.0.0.1:9", **{name: str(v) for name, v in environment.items()}}
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen([sys.executable, *map(str, arguments)], env=env, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            raise SystemExit(f"{arguments} failed:\n{output.read().decode()[-3000:]}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Timing(wall, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)


def ftc(home: Path, *arguments: object, **environment: object) -> Timing:
    return timed("-m", "ftc_assets", *arguments, FTC_HOME=home, **environment)


def report(label: str, timing: Timing, floor: Timing | None = None) -> None:
    ratio = f"  {timing.wall / floor.wall:5.2f} x floor ({timing.cpu / floor.cpu:.2f} x in CPU)" if floor else ""
    print(f"{label:<44}{timing}{ratio}", flush=True)
