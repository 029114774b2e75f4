"""However a ledger is cut into files, and in whatever order they come, each of its payments counts once."""

import csv
import random
from collections import Counter
from datetime import date, datetime, timedelta
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ftc_assets.ingestion.collection.files import FileResult, HeldFile
from ftc_assets.sources.spending.reader import LINE_SCHEMA
from ftc_assets.sources.spending.repeats.ordering import superseding_files
from ftc_assets.storage.store import sha256_of
from ftc_assets_tests.support.corpus import real_file, real_files

SEEDS = st.integers(0, 2**32)


def line(day, supplier, pence, reference=None):
    paid = {"supplier": supplier, "amount": Decimal(pence) / 100, "currency": "GBP", "transaction_number": reference}
    return paid | {"date": day, "month": day.replace(day=1)}


def ledger(chance, months, numbered):
    """In order of date, with some lines that are exactly alike."""
    days = [date(2024, month, chance.randint(1, 28)) for month in months for _ in range(chance.randint(45, 70))]
    lines = [
        line(day, f"Firm {number % 37}", chance.randint(-5_000, 10**7), f"T{number}" if numbered else None)
        for number, day in enumerate(sorted(days))
    ]
    return [copy for one in lines for copy in [one] * (1 + (chance.random() < 0.05))]


def counted(files, together=True):
    """The lines that count, with their files' names. `files` are added in the order given."""
    read = []
    for number, (name, lines) in enumerate(files):
        at = datetime(2025, 1, 1) + timedelta(days=0 if together else number)
        held = HeldFile(publisher="Fen", name=name, key="", sha256=name, size=1, fetched=at, published=at)
        read.append((held, FileResult(records=len(lines))))
    verdicts = superseding_files(read, (pa.Table.from_pylist(lines, LINE_SCHEMA) for _, lines in files))
    everything = [(name, one) for name, lines in files for one in lines]
    return [entry for entry, by in zip(everything, verdicts.to_pylist(), strict=True) if by is None]


def tally(lines):
    return Counter(tuple(one.values()) for one in lines)


@given(SEEDS, st.integers(1, 4), st.booleans(), st.booleans())
def test_overlapping_stretches_of_a_ledger_give_the_ledger(seed, months, numbered, together):
    chance = random.Random(seed)
    lines = ledger(chance, range(1, months + 1), numbered)
    cuts = [0, *sorted(chance.sample(range(12, len(lines) - 11, 16), 2)), len(lines)]
    # Neighbours share nothing, or more than chance would give. Like lines are never parted.
    files = []
    for number in range(3):
        start, end = max(0, cuts[number] - chance.choice([0, 8, 12])), cuts[number + 1]
        start, end = (lines.index(lines[at]) if at < len(lines) else at for at in (start, end))
        files.append((f"export-{'abc'[number]}.csv", lines[start:end]))
    files += chance.sample([("whole.csv", lines), ("copy.csv", files[1][1][::-1])], chance.randint(0, 2))
    chance.shuffle(files)
    assert tally(one for _, one in counted(files, together)) == tally(lines)


@given(SEEDS, st.booleans())
def test_quarters_that_disagree_over_a_month_give_the_same_lines_in_either_order(seed, numbered):
    chance = random.Random(seed)
    lines = ledger(chance, range(1, 6), numbered)
    files = [
        (name, [one for one in lines if one["month"].month in months and chance.random() < 0.95])
        for name, months in (("first.csv", (1, 2, 3)), ("second.csv", (3, 4, 5)))
    ]
    one_way, other_way = (sorted(counted(order, together=False), key=str) for order in (files, files[::-1]))
    assert one_way == other_way
    assert tally(one for _, one in one_way) == tally(files[0][1]) | tally(files[1][1])


@given(SEEDS, st.integers(1, 8), st.booleans())
def test_instalments_under_one_invoice_date_all_count(seed, instalments, named):
    chance = random.Random(seed)
    precepts = [line(date(2024, 4, 1), f"Parish {number}", 489_200 + number) for number in range(instalments)]
    files = [
        (f"{date(2024, month, 1):%B}.csv" if named else f"{month}.csv", precepts + ledger(chance, [month], False))
        for month in range(4, 10)
    ]
    files.append(("copy.csv", chance.choice(files)[1]))
    expected = tally(one for _, lines in files[:-1] for one in lines)
    chance.shuffle(files)
    assert tally(one for _, one in counted(files)) == expected


@given(SEEDS)
def test_a_few_like_lines_in_the_two_halves_of_a_month_all_count(seed):
    chance = random.Random(seed)
    lines = ledger(chance, [4], numbered=False)
    chance.shuffle(lines := list({str(one): one for one in lines}.values()))
    middle = len(lines) // 2
    halves = [("a.csv", lines[:middle]), ("b.csv", [*lines[middle:], lines[3]])]
    assert tally(one for _, one in counted(halves)) == tally([*lines, lines[3]])


@given(SEEDS, st.sampled_from([(60, 40), (100, 10), (50, 50)]), st.booleans())
def test_a_fee_that_recurs_all_down_a_ledger_is_not_lost_when_the_ledger_is_cut(seed, cuts, backwards):
    chance = random.Random(seed)
    lines = list({str(one): one for one in ledger(chance, [4] * 3, numbered=False)}.values())
    lines += [line(date(2024, 4, 8), "Cabs", 2500)] * 40
    chance.shuffle(lines)
    end, start = (len(lines) * share // 100 for share in cuts)
    files = [("a.csv", lines[:end]), ("b.csv", lines[start:])]
    assert tally(one for _, one in counted(files[::-1] if backwards else files, together=False)) == tally(lines)


@pytest.mark.slow
def test_each_real_publishers_files_add_up_together(ftc):
    with real_file("councils/together.tsv").open(encoding="utf-8") as file:
        wanted = list(csv.DictReader(file, delimiter="\t"))
    for name in (row["publisher"] for row in wanted):
        assert ftc("add", "spending", *real_files(f"councils/{name}/*"), "--publisher", name).exit_code == 0
    ftc.build("spending", offline=True, only=True)
    found = ftc.sql("SELECT publisher, count(*) AS payments, sum(amount) AS total FROM payment GROUP BY ALL")
    by_id = {row["publisher"]: (row["payments"], row["total"]) for row in found}
    # A listed council is stored under its id, however its name was typed.
    files = ftc.sql("SELECT sha256, publisher FROM spending_file")
    owners = {file["sha256"]: file["publisher"] for file in files}
    firsts = (real_files(f"councils/{row['publisher']}/*")[0] for row in wanted)
    totals = {file.parent.name: by_id.get(owners[sha256_of(file)], (0, 0)) for file in firsts}
    assert totals == {row["publisher"]: (int(row["payments"]), Decimal(row["total_amount"])) for row in wanted}
