from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from unittest import mock

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ftc_assets.pipeline import revision
from ftc_assets.pipeline.attempt import run_step
from ftc_assets.pipeline.revision import Revision
from ftc_assets.pipeline.step import Options, Step
from ftc_assets.schema.table import INTEGER, TEXT, TEXTS, Column, Table
from ftc_assets.settings import Settings
from ftc_assets.storage.database import connect
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.examination import examine
from ftc_assets.storage.patches import NET
from ftc_assets_tests.support.driver import Ftc

NAME = Column("name", TEXT, "")
CLUB = Table("club", "", (NAME, Column("sports", TEXTS, ""), Column("teams", TEXTS, "")))
PLAYED = Table("played", "", (NAME, Column("sport", TEXT, "")), patched_by="name")
POPULARITY = Table("popularity", "", (PLAYED.columns[1], Column("clubs", INTEGER, "")), patched_by="sport")


def revising(read, written, query):
    def build(run):
        work = Revision(run, run.connect())
        if work.is_partial:
            work.touch(f"FROM changed_{read.name}")
            work.narrow({read: written.patched_by})
        return Draft("partial" if work.is_partial else "whole", tables={written: [work.save(written, query)]})

    return Step(
        written.name, "", build, "tests", reads=(read,), traces={read: (written.patched_by,)}, writes=(written,)
    )


PLAYING = revising(CLUB, PLAYED, "SELECT name, unnest(sports) AS sport FROM club")
COUNTING = revising(PLAYED, POPULARITY, "SELECT sport, count(*) AS clubs FROM played GROUP BY sport")


def hold(ftc, **clubs):
    rows = pa.Table.from_pylist([{"name": name} | club for name, club in clubs.items()], CLUB.arrow)
    ftc.store.update("clubs", lambda _: Draft("", tables={CLUB: [rows]}))


def run(ftc, *steps, **options):
    with ftc.environment():
        outcomes = [run_step(step, Settings.load(), Options(**options)) for step in steps]
    return [outcome.error or outcome.summary or "skipped" for outcome in outcomes]


def rows(ftc, table):
    with connect(ftc.store, [table]) as database:
        found = database.sql(f"FROM {table.name} ORDER BY ALL").fetchall()
    assert ftc.store.manifest().rows(table) == len(found)
    return found


def test_a_small_change_leaves_the_file_and_one_that_alters_no_row_skips_what_follows(ftc):
    hold(ftc, a={"sports": ["golf"]}, b={"sports": ["polo"]})
    assert run(ftc, PLAYING, COUNTING) == ["whole", "whole"]
    (whole,) = ftc.store.manifest().files_of(PLAYED)
    hold(ftc, a={"sports": ["golf"], "teams": ["seniors"]}, b={"sports": ["polo"]})
    assert run(ftc, PLAYING, COUNTING) == ["partial", "skipped"]
    hold(ftc, a={"sports": ["golf"]}, b={"teams": ["polo"]})
    assert run(ftc, PLAYING, COUNTING) == ["partial", "partial"]
    (file,) = ftc.store.manifest().files_of(PLAYED)
    assert (file.key, file.patch.rows, rows(ftc, POPULARITY)) == (whole.key, 1, [("golf", 1)])
    assert run(ftc, PLAYING, fresh=True) == ["whole"]
    assert ftc.store.manifest().files_of(PLAYED)[0].patch is None


def test_a_step_builds_whole_if_anything_that_it_does_not_trace_has_changed(ftc):
    for edition in (1, 2):
        hold(ftc, a={"sports": ["golf"] * edition})
        assert run(ftc, replace(PLAYING, inputs=lambda _, edition=edition: edition)) == ["whole"]


def test_what_a_step_last_read_is_kept_until_it_has_run_again(ftc):
    hold(ftc, a={"sports": ["golf"]})
    run(ftc, PLAYING)
    (first,) = ftc.store.manifest().files_of(CLUB)
    for count in range(2, 6):
        hold(ftc, a={"sports": ["golf"] * count})
    assert run(ftc, PLAYING) == ["partial"]
    assert not ftc.store.folder.local(first.key).exists()
    assert not examine(ftc.store).flaws


def test_a_step_builds_whole_if_what_it_last_read_is_lost(ftc):
    hold(ftc, a={"sports": ["golf"]})
    run(ftc, PLAYING)
    ftc.store.local(ftc.store.manifest().files_of(CLUB)[0].key).unlink()
    hold(ftc, a={"sports": ["polo"]})
    assert (run(ftc, PLAYING), rows(ftc, PLAYED)) == (["whole"], [("a", "polo")])


def test_a_step_is_told_what_it_watches_has_changed_and_how_many_more_rows_have_each_value(ftc):
    told = []

    def build(run):
        work = Revision(run, run.connect())
        told.append((work.has_changed("inputs"), work.is_partial and work.changes[PLAYED].sort_by("sport").to_pydict()))
        return Draft("")

    step = Step("tally", "", build, "tests", reads=(PLAYED,), traces={PLAYED: ("sport", NET)}, watches=("inputs",))
    for edition, sport in ((1, "golf"), (1, "polo"), (2, "polo")):
        hold(ftc, a={"sports": ["golf", sport]})
        run(ftc, PLAYING, replace(step, inputs=lambda _, edition=edition: edition))
    assert told == [(True, False), (False, {"sport": ["golf", "polo"], NET: [-1, 1]}), (True, {"sport": [], NET: []})]


def test_a_step_can_trace_only_what_it_reads():
    with pytest.raises(ValueError, match="cannot trace played"):
        replace(PLAYING, traces={PLAYED: ("name",)})


clubs = st.dictionaries(st.sampled_from("abcd"), st.lists(st.sampled_from(["golf", "polo", "judo"]), max_size=3))


@settings(max_examples=4, derandomize=True, deadline=None)
@given(st.lists(st.tuples(clubs, st.booleans()), min_size=4, max_size=5), st.sampled_from([3, 5000]))
def test_patched_tables_read_as_if_built_whole(tmp_path_factory, days, few_rows):
    ftc = Ftc(Path(mkdtemp(dir=tmp_path_factory.getbasetemp())))
    with mock.patch.object(revision, "FEW_ROWS", few_rows):
        for sports, counts in days:
            hold(ftc, **{name: {"sports": played} for name, played in sports.items()})
            assert set(run(ftc, PLAYING, *[COUNTING] * counts)) <= {"whole", "partial", "skipped"}
            played = sorted((name, sport) for name, each in sports.items() for sport in each)
            assert rows(ftc, PLAYED) == played
            if counts:
                every = [sport for _, sport in played]
                assert rows(ftc, POPULARITY) == sorted({(sport, every.count(sport)) for sport in every})
