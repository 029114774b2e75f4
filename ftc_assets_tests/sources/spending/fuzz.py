"""Feeds the reader damaged files until time is up. Any error but a refusal, and any slow read, is a finding.

python -m ftc_assets_tests.sources.spending.fuzz --seconds 600 FOLDER
"""

import argparse
import io
import random
import signal
import time
import traceback
import warnings
import zipfile
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path

from benchmarks.real_files import CORPUS
from ftc_assets.errors import UnreadableFileError
from ftc_assets_tests.sources.spending import test_reader, test_reader_ledger
from ftc_assets_tests.sources.spending.files import HEADER, as_csv, as_ods, as_xlsx
from ftc_assets_tests.sources.spending.reading import as_html, as_spreadsheet_ml, read_content

MOST_SECONDS = 3
LARGEST_REAL_FILE = 30_000
WORDS = [
    *HEADER,
    "",
    "",
    "",
    "Total",
    "Acme Total",
    "Nil",
    "Period",
    "Credit",
    "Sign",
    "CR",
    "H",
    "Sum of Amount",
    "Net",
]
WORDS += ["0", "7", "-1.50", "(9)", "1,5", "1E+99", "9" * 400, "²", "٣", "202413", "45385.5", "3/4/24", "4/15/24"]
WORDS += ["31/12/9999", "01/01/0001", "Apr-24", "#REF!", '"', "\n", "\ufeff", "\0", "€5", "$5", "Currency", "ditto"]


def originals():
    rows = [["April 2024"], HEADER, *test_reader.ROWS]
    invented = [*test_reader.LAYOUTS.values(), *test_reader.DOUBTS.values(), *test_reader_ledger.SIGNS.values()]
    invented += [content for content, _ in test_reader_ledger.AGAIN.values()]
    invented += [save(rows) for save in (as_xlsx, as_ods, as_html, as_spreadsheet_ml, test_reader.SAVED_AS["xls"])] * 8
    paths = [path for folder in ("spending", "councils") for path in sorted(CORPUS.glob(f"{folder}/*/*"))]
    real = [path.read_bytes() for path in paths if path.stat().st_size < LARGEST_REAL_FILE]
    return [content.encode() if isinstance(content, str) else content for content in (*invented, *real) if content]


def with_bytes_damaged(chance, data):
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 5, 20])):
        start, other = chance.randrange(len(data) + 1), chance.randrange(len(data) + 1)
        size = chance.choice([1, 1, 2, 8, 100])
        options = [b"", chance.randbytes(size), data[other : other + size], chance.choice(WORDS).encode()]
        data[start : start + chance.choice([0, size, size])] = chance.choice(options)
    return bytes(data[: chance.randrange(len(data) + 1)] if chance.random() < 0.1 else data)


def with_member_damaged(chance, data):
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(saved := io.BytesIO(), "w") as new:
        chosen = chance.choice([name for name in old.namelist() if "theme" not in name and "docProps" not in name])
        for name in old.namelist():
            new.writestr(name, with_bytes_damaged(chance, old.read(name)) if name == chosen else old.read(name))
    return saved.getvalue()


def with_cells_damaged(chance, data):
    rows = [line.split(",") for line in data.decode("latin-1").splitlines()[:60]]
    for _ in range(chance.choice([1, 2, 5, 20])):
        row = chance.choice(rows)
        place = chance.randrange(len(row) + 1)
        row[place : place + chance.choice([0, 1, 1, 3])] = [chance.choice(WORDS)] * chance.choice([0, 1, 1, 3])
        if chance.random() < 0.3:
            rows.insert(chance.randrange(len(rows) + 1), list(chance.choice(rows)))
    if chance.random() < 0.2:
        return as_xlsx(One=rows[: chance.randrange(len(rows) + 1)], Two=rows[chance.randrange(len(rows)) :])
    return as_csv(rows)


def damaged(chance, data):
    if chance.random() < 0.3 or data.startswith((b"<", b"\xd0\xcf")):
        return with_bytes_damaged(chance, data)
    with suppress(zipfile.BadZipFile):
        return with_member_damaged(chance, data)
    return with_cells_damaged(chance, data)


class HangError(BaseException):
    """Not an Exception, which a reader could take for damage."""


def time_is_up(*_):
    raise HangError


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="Where the files that fail are kept.")
    parser.add_argument("--seconds", type=int, default=600, help="Of CPU time.")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    chance, files, findings = random.Random(options.seed), originals(), Counter()
    signal.signal(signal.SIGPROF, time_is_up)
    warnings.simplefilter("error", RuntimeWarning)
    for tried in count():
        if time.process_time() > options.seconds:
            print(f"{tried:,} files, {findings.total():,} findings")
            raise SystemExit(bool(findings))
        content = damaged(chance, chance.choice(files))
        signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
        try:
            read_content(options.folder, content, "trial")
        except UnreadableFileError:
            pass
        except KeyboardInterrupt:
            raise
        # A panic in a Rust library is no Exception.
        except BaseException as error:
            place = traceback.extract_tb(error.__traceback__)[-2 if isinstance(error, HangError) else -1]
            findings[finding := f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"] += 1
            if findings[finding] == 1:
                (options.folder / str(tried)).write_bytes(content)
                print(tried, finding, str(error)[:100], flush=True)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)


if __name__ == "__main__":
    main()
