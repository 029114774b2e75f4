"""Times commands in processes of their own, and prints the figures."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from duckdb import DuckDBPyConnection

from ftc_assets.catalogue import TABLES
from ftc_assets.settings import Settings
from ftc_assets.storage.database import connect
from ftc_assets.storage.store import Store

_STOPWATCH = Path(__file__).with_name("stopwatch.py")


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    peak_mb: float
    """Of all its processes together."""
    one_thread: float = 0
    """The CPU seconds for which only one thread worked."""

    def __add__(self, later: "Timing") -> "Timing":
        peak_mb = max(self.peak_mb, later.peak_mb)
        return Timing(self.wall + later.wall, self.cpu + later.cpu, peak_mb, self.one_thread + later.one_thread)

    def __sub__(self, start_up: "Timing") -> "Timing":
        return Timing(self.wall - start_up.wall, self.cpu - start_up.cpu, self.peak_mb)

    def __str__(self) -> str:
        return f"{self.wall:7.2f} s  {self.cpu:7.2f} CPU s  {self.peak_mb:6.0f} MB"


def timed(*arguments: object, **environment: object) -> Timing:
    """Run Python with these arguments. It must succeed."""
    env = {**os.environ, "FTC_MIRROR": "http://127.0.0.1:9", **{name: str(v) for name, v in environment.items()}}
    command = [sys.executable, "-I", _STOPWATCH, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{arguments} failed:\n{done.stderr[-3000:]}")
    return Timing(*map(float, done.stdout.split()))


def opened(home: Path) -> DuckDBPyConnection:
    return connect(Store.open(Settings(FTC_HOME=str(home))), TABLES.values())


def ftc(home: Path, *arguments: object, **environment: object) -> Timing:
    return timed("-m", "ftc_assets", *arguments, FTC_HOME=home, **environment)


def report(label: str, timing: Timing, floor: Timing | None = None) -> None:
    ratio = f"  {timing.wall / floor.wall:5.2f} x floor ({timing.cpu / floor.cpu:.2f} x in CPU)" if floor else ""
    print(f"{label:<44}{timing}{ratio}", flush=True)
