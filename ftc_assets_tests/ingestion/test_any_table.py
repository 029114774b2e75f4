"""What a table keeps of earlier loads, for every way of declaring one."""

from dataclasses import replace

import pyarrow as pa
import pytest

from ftc_assets.ingestion.parts import Part
from ftc_assets.ingestion.snapshots import add_files
from ftc_assets.ingestion.source import Source
from ftc_assets.ingestion.source_steps import source_steps
from ftc_assets.pipeline.about import MONTHLY, OGL
from ftc_assets.pipeline.attempt import run_step
from ftc_assets.pipeline.step import Options
from ftc_assets.queries.changes import changes
from ftc_assets.reading.layout import Layout
from ftc_assets.schema.provenance import REJECTED_ROW
from ftc_assets.schema.table import INTEGER, TEXT, TEXTS, VALIDITY, Column, Keeps, Table
from ftc_assets.settings import Settings
from ftc_assets.storage import bulk
from ftc_assets.storage.database import connect

FIGURES = Part("figures", "^figures", Layout(("Club", "Year", "Income")))
COLUMNS = (Column("club", TEXT, ""), Column("year", INTEGER, ""), Column("income", INTEGER, ""), *VALIDITY)
KEY = ("club", "year")
FIRST = "a,2021,1 a,2022,2 b,2021,3 b,2022,4 c,2022,5 d,2022,6 e,2022,7"
# 2021 has left the file. Of 2022: a changes, b cannot be read, c goes, d is not filed, e is the same, f and g are new.
SECOND = "a,2022,20 b,2022,oops d,2022, e,2022,7 f,2022,8 g,2022,"
STANDING = {("a", 2022): 20, ("b", 2022): 4, ("d", 2022): 6, ("e", 2022): 7, ("f", 2022): 8, ("g", 2022): None}
OF_2021, WITHDRAWN = {("a", 2021): 1, ("b", 2021): 3}, {("c", 2022): 5}


def loaded(ftc, tmp_path, table, *files, error=None):
    def parse(load):
        rows = load.read(FIGURES)
        income = rows.pounds("Income")
        load.emit(table, {"club": rows["Club"], "year": rows.pounds("Year"), "income": income}, rows, income.isna())

    about = dict.fromkeys(("title", "description", "publisher", "website"), "")
    source = Source(
        name="clubs",
        licence=OGL,
        cadence=MONTHLY,
        parts=(FIGURES,),
        download=print,
        parse=parse,
        tables=(table,),
        **about,
    )
    for lines in files:
        (file := tmp_path / "figures.csv").write_text("\n".join(["Club,Year,Income", *lines.split()]))
        with ftc.environment():
            add_files(ftc.store, source, [file])
            assert run_step(source_steps(source)[1], Settings.load(), Options(force=True)).error == error
    return connect(ftc.store, [table, table.history, REJECTED_ROW])


def figures(database, condition):
    rows = database.sql(f"SELECT club, year, income FROM figure WHERE {condition}").fetchall()
    assert len({row[:2] for row in rows}) == len(rows)
    return {(club, year): income for club, year, income in rows}


@pytest.mark.parametrize("is_bulk", [False, True])
@pytest.mark.parametrize(
    ("keeps", "accumulates_by", "stay", "gone"),
    [
        (Keeps.VERSIONS, (), {}, OF_2021 | WITHDRAWN),
        (Keeps.VERSIONS, ("year",), OF_2021, WITHDRAWN),
        (Keeps.DEPARTED, (), {}, OF_2021 | WITHDRAWN),
        (Keeps.DEPARTED, ("year",), OF_2021, WITHDRAWN),
        (Keeps.NOTHING, ("year",), OF_2021, {}),
        (Keeps.NOTHING, KEY, OF_2021 | WITHDRAWN, {}),
    ],
)
def test_a_table_keeps_what_it_declares(ftc, tmp_path, monkeypatch, is_bulk, keeps, accumulates_by, stay, gone):
    monkeypatch.setattr(bulk, "SLICE_ROWS", 3)
    table = Table("figure", "", COLUMNS, key=KEY, keeps=keeps, bulk=is_bulk, accumulates_by=accumulates_by)
    database = loaded(ftc, tmp_path, table, FIRST, SECOND)
    assert figures(database, "last_seen IS NULL") == STANDING | stay
    assert figures(database, "last_seen IS NOT NULL") == gone
    assert database.sql("SELECT id, row FROM rejected_row").fetchall() == [("b", 3)]
    assert ftc.store.manifest().dataset("clubs/parsed").load.records == (len(STANDING | stay) if accumulates_by else 5)


@pytest.mark.parametrize("is_bulk", [False, True])
def test_the_changes_of_any_table_with_versions_can_be_listed(ftc, tmp_path, is_bulk):
    table = Table("figure", "", COLUMNS, key=KEY, keeps=Keeps.VERSIONS, bulk=is_bulk)
    files = (
        "a,2021,1 a,2022,2 b,2021,3",
        "a,2021,1 a,2022,9 b,2021,3",
        "a,2022,9 b,2021,3",
        "a,2021,5 a,2022,9 b,2021,3",
    )
    found = changes(loaded(ftc, tmp_path, table, *files), history=table.history).all()
    assert [(row["year"], row["change"], row["fields"]) for row in found if row[KEY[0]] == "a"] == [
        (2021, "new", []),
        (2022, "new", []),
        (2022, "changed", ["income"]),
        (2021, "gone", []),
        (2021, "back", ["income"]),
    ]


@pytest.mark.parametrize("keeps", [Keeps.VERSIONS, Keeps.DEPARTED])
def test_a_changed_declaration_is_refused_only_if_the_kept_rows_do_not_fit_it(ftc, tmp_path, keeps):
    table = Table("figure", "", COLUMNS, key=KEY, keeps=keeps)
    loaded(ftc, tmp_path, table, FIRST)
    retyped = replace(table, columns=(COLUMNS[0], Column("year", TEXT, ""), *COLUMNS[2:]))
    error = "clubs failed: figure keeps rows whose year is BIGINT, not VARCHAR. Give the column a new name."
    loaded(ftc, tmp_path, retyped, FIRST, error=error)
    error = "clubs failed: figure keeps rows that club cannot tell apart. Restore its key, or rename the table."
    loaded(ftc, tmp_path, replace(table, key=KEY[:1]), "a,2022,2", error=error)
    wider = replace(table, columns=(Column("tags", TEXTS, ""), *COLUMNS))
    assert len(figures(loaded(ftc, tmp_path, wider, FIRST), "last_seen IS NULL")) == 7


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"keeps": Keeps.VERSIONS, "key": ()}, "needs a key"),
        ({"keeps": Keeps.VERSIONS, "columns": COLUMNS[:3]}, "must include VALIDITY"),
        ({"keeps": Keeps.DEPARTED, "columns": COLUMNS[:3]}, "must include LAST_SEEN"),
        ({"keeps": Keeps.DEPARTED, "query": "FROM other"}, "cannot be derived"),
        ({"key": ("club", "yaer")}, "no column yaer"),
        ({"accumulates_by": ("income",)}, "only by columns of its key"),
        ({"digest": "income"}, "keeps no versions"),
        ({"columns": (*COLUMNS, Column("Club", TEXT, ""))}, "name of its own"),
        ({"columns": (Column("club", TEXTS, ""), COLUMNS[1])}, "list or struct"),
        ({"columns": (*COLUMNS, Column("share", pa.float16(), ""))}, "cannot be stored"),
        ({"name": "Club figures"}, "small letters"),
    ],
)
def test_a_declaration_that_cannot_work_is_refused_when_it_is_made(change, cause):
    with pytest.raises(ValueError, match=cause):
        replace(Table("figure", "", COLUMNS, key=KEY), **change)
