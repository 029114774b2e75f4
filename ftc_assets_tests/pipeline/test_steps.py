from dataclasses import replace

import pyarrow as pa
import pytest

from ftc_assets import catalogue
from ftc_assets.errors import FtcError
from ftc_assets.pipeline.attempt import run_step
from ftc_assets.pipeline.order import in_order
from ftc_assets.pipeline.step import Options, Step
from ftc_assets.schema.table import INTEGER, TEXT, Column, Table
from ftc_assets.settings import Settings
from ftc_assets.storage.draft import Draft

NAME, SIZE = Column("name", TEXT, ""), Column("size", INTEGER, "")
CLUB = Table("club", "", (NAME, SIZE))
LOUD_CLUB = Table("loud_club", "", (NAME, SIZE), reads=(CLUB,), query="SELECT upper(name) AS name, size FROM club")
NAMES = Table("names", "", (NAME,))


def copying(query, **declared):
    def build(run):
        return Draft("built", tables={NAMES: [run.connect().sql(query).to_arrow_table()]})

    return Step("names", "", build, "tests", **{"writes": (NAMES,)} | declared)


def hold(ftc, *clubs, dataset="clubs"):
    rows = pa.Table.from_pylist([{"name": name, "size": size} for name, size in clubs], CLUB.arrow)
    ftc.store.update(dataset, lambda _: Draft("", tables={CLUB: [rows]}))


def run(ftc, step):
    with ftc.environment():
        outcome = run_step(step, Settings.load(), Options())
    return outcome.error or outcome.summary or "skipped"


@pytest.mark.parametrize("table", [CLUB, LOUD_CLUB])
def test_only_a_change_to_a_column_that_it_reads_rebuilds_a_step(ftc, table):
    step = copying(f"FROM {table.name}", reads=(table.only("name"),))
    outcomes = []
    for clubs in ([("a", 1), ("b", 2)], [("b", 7), ("a", 8)], [("b", 7), ("a", 8)], [("b", 7), ("c", 8)]):
        hold(ftc, *clubs)
        outcomes.append(run(ftc, step))
    assert outcomes == ["built", "skipped", "skipped", "built"]


def test_a_step_that_reads_one_datasets_share_sees_and_follows_no_other(ftc):
    step = copying("SELECT name FROM club", reads=(CLUB.only(dataset="clubs"),))
    hold(ftc, ("a", 1))
    hold(ftc, ("b", 1), dataset="others")
    assert run(ftc, step) == "built"
    assert ftc.store.manifest().rows(NAMES) == 1
    hold(ftc, ("c", 1), dataset="others")
    assert run(ftc, step) == "skipped"


def test_only_a_setting_that_it_declares_rebuilds_a_step(ftc):
    step = copying("SELECT name FROM club", reads=(CLUB,), settings=("match_mode",))
    assert run(ftc, step) == "built"
    ftc.env["PC_FIELD"] = "streetAddress"
    assert run(ftc, step) == "skipped"
    ftc.env["FTC_MATCH_MODE"] = "manual_verification"
    assert run(ftc, step) == "built"


def test_a_step_can_use_nothing_that_it_does_not_declare(ftc):
    assert "size" in run(ftc, copying("SELECT size AS name FROM club", reads=(CLUB.only("name"),)))
    assert "club does not exist" in run(ftc, copying("SELECT name FROM club", reads=(LOUD_CLUB.only("name"),)))
    assert "not in its `writes`" in run(ftc, copying("SELECT name FROM club", reads=(CLUB,), writes=()))
    peeking = Step("names", "", lambda run: Draft(run.settings.match_mode), "tests", reads=(CLUB,))
    assert "not in its `settings`" in run(ftc, peeking)
    assert "names" not in ftc.store.manifest().datasets


def test_steps_are_ordered_by_what_they_read_and_a_circle_is_refused():
    reader = copying("", reads=(LOUD_CLUB.only("name"), NAMES))
    writer = Step("clubs", "", print, "tests", writes=(CLUB,))
    assert [(step.name, step.after) for step in in_order([reader, writer])] == [("clubs", ()), ("names", ("clubs",))]
    with pytest.raises(FtcError, match="names, clubs, names"):
        in_order([reader, replace(writer, reads=(NAMES,))])


def test_every_table_in_the_sample_was_declared_by_the_step_that_wrote_it(sample):
    datasets = sample.store.manifest().datasets
    for step in catalogue.STEPS:
        written = datasets[step.name].tables if step.name in datasets else ()
        assert set(written) <= {table.name for table in step.stores}, step.name
