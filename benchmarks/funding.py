"""From a Förderdatenbank export to the published zips, beside what lxml and markdownify alone need for it."""

import argparse
import random
import tempfile
import zipfile
from pathlib import Path

from benchmarks.timing import Timing, ftc, report, timed
from ftc_assets_tests.sources.foerderdatenbank.invented import Programme, rich

_PROSE = (
    "Sie erhalten die Förderung als Zuschuss für Investitionen wenn Ihr Unternehmen seinen Sitz im Land hat und das "
    "Vorhaben vor Bewilligung nicht begonnen wurde Höhe beträgt bis zu Prozent der zuwendungsfähigen Ausgaben"
)
_WORDS = _PROSE.split()
_EMPTY_PROPERTIES = "".join(rich(f"unused{number}", "") for number in range(60)).encode()
_RUNS_BETWEEN_CHANGES = 100

_FLOOR = """
import sys, zipfile
from lxml import etree
from markdownify import markdownify
TEXTS = {"gsb:summary", "gsb:regulatoryFWork", "gsb:bodyText"}
with zipfile.ZipFile(sys.argv[1]) as archive:
    for member in archive.infolist():
        for item in etree.fromstring(archive.read(member)):
            if item.get("name") in TEXTS:
                markdownify(item.findtext("text")[9:-3])
"""
_RUN_EACH_EXPORT = """
import sys
from pathlib import Path
from ftc_assets.sources.foerderdatenbank.steps import SOURCE
from ftc_assets.sources.foerderdatenbank.steps import STEPS
from ftc_assets.pipeline.attempt import run_step
from ftc_assets.ingestion.snapshots import add_files
from ftc_assets.pipeline.step import Options
from ftc_assets.settings import Settings
from ftc_assets.storage.store import Store
settings = Settings.load()
for export in sys.argv[1:]:
    add_files(Store.open(settings), SOURCE, [Path(export)])
    assert not any(run_step(step, settings, Options(offline=True)).error for step in STEPS)
"""


def write_export(path: Path, programmes: int, run: int = 0) -> Path:
    """Five files for each programme, its own about as large as a real one. Each run changes another 1%."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(programmes):
            chance = random.Random(number)
            edition = (run + number) // _RUNS_BETWEEN_CHANGES
            texts = [_text(chance, paragraphs) for paragraphs in (8, 5, 6)]
            programme = Programme(f"Bund/p{number}", f"Programm {number}, Fassung {edition}", *texts)
            for name, xml in programme.documents().items():
                padding = _EMPTY_PROPERTIES if "Foerderprogramm" in name else b""
                archive.writestr(name, xml.replace(b"</document>", padding + b"</document>"))
    return path


def _text(chance: random.Random, paragraphs: int) -> str:
    def words(most: int) -> str:
        return " ".join(chance.choices(_WORDS, k=chance.randint(4, most)))

    prose = "".join(f'<p>{words(40)} <abbr title="Euro">EUR</abbr> {words(12)}.</p>' for _ in range(paragraphs))
    return f"{prose}<ul>{''.join(f'<li>{words(12)}</li>' for _ in range(3))}</ul>"


def run_command(home: Path, export: Path) -> Timing:
    ftc(home, "add", "foerderdatenbank", export)
    return ftc(home, "run", "foerderdatenbank", "--offline", "--only")


def against_floor(folder: Path, programmes: int) -> None:
    tiny, full = write_export(folder / "tiny.zip", 1), write_export(folder / "full.zip", programmes)
    floor = timed("-c", _FLOOR, full) - timed("-c", _FLOOR, tiny)
    start_up = run_command(folder / "tiny", tiny)
    report("start-up, set aside below", start_up)
    report("floor: lxml and markdownify", floor)
    report(f"first run, {programmes:,} programmes", run_command(folder / "full", full) - start_up, floor)
    later = run_command(folder / "full", write_export(folder / "later.zip", programmes, run=1))
    report("later run, 1% changed", later - start_up, floor)
    report("search", ftc(folder / "full", "funding", "search", "zuschuss", "--region", "berlin", "--limit", 20))


def growth(folder: Path, programmes: int, runs: int) -> None:
    """Through the steps alone, since Dagster's start-up would hide the smaller of each pair."""
    imports = timed("-c", _RUN_EACH_EXPORT, FTC_HOME=folder / "none")

    def cost(name: str, exports: list[Path]) -> Timing:
        return timed("-c", _RUN_EACH_EXPORT, *exports, FTC_HOME=folder / name) - imports

    few = programmes // 10
    exports = [write_export(folder / f"run-{run}.zip", few, run) for run in range(runs)]
    report(f"{few:,} programmes", small := cost("few", exports[:1]))
    report(f"{programmes:,} programmes, against that", cost("many", [folder / "full.zip"]), small)
    report(f"{runs // 10} runs of {few:,}", short := cost("short", exports[: runs // 10]))
    report(f"{runs} runs of {few:,}, against that", cost("long", exports), short)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programmes", type=int, default=2500)
    parser.add_argument("--runs", type=int, default=40)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        against_floor(Path(folder), options.programmes)
        growth(Path(folder), options.programmes, options.runs)


if __name__ == "__main__":
    main()
