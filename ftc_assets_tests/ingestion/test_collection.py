"""The collection shape, through a small one of its own: text files with a word on each line."""

import os
import time
from dataclasses import replace

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import Field

from ftc_assets import catalogue
from ftc_assets.ingestion.collection import parsing
from ftc_assets.ingestion.collection.declaration import Collection, Inventory
from ftc_assets.ingestion.collection.files import ListedFile, ParsedFile
from ftc_assets.ingestion.collection.record import Record, appended
from ftc_assets.ingestion.collection.steps import collection_steps
from ftc_assets.pipeline.about import DAILY, OGL
from ftc_assets.pipeline.order import in_order
from ftc_assets.schema.table import TEXT, Column, Table
from ftc_assets.settings import Settings
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.store import Store
from ftc_assets_tests.support.files import saved

WORD = Table("word", "Words", tuple(Column(name, TEXT, name) for name in ("word", "file_id", "superseded_by")))
FILE = Table("word_file", "Files", (Column("file", TEXT, "Name"), Column("cause", TEXT, "Why it has no words")))
LISTED = [ListedFile("Fen", f"https://fen.example/{name}", name) for name in ("a.txt", "b.txt")]


def parse_words(file, _):
    words = file.path.read_text().split()
    print("Parsers may print.")
    if "die" in words:
        os._exit(9)
    if "hang" in words:
        time.sleep(600)
    if "raise" in words:
        raise KeyError("tripped")
    return ParsedFile(
        rows={"wrod" if "table" in words else "word": pa.table({"wrod" if "column" in words else "word": words})}
    )


def inventory(run, holdings, accounts):
    results = [item for account in accounts.publishers.values() for item in account.results.items()]
    rows = [{"file": holdings.files[key].name, "cause": result.cause} for key, result in results]
    return Inventory({FILE: [pa.Table.from_pylist(rows, FILE.arrow)]}, None)


WORDS = Collection(
    **dict.fromkeys(("name", "title", "description", "publisher", "website", "group"), "words"),
    licence=OGL,
    cadence=DAILY,
    load_step="words/parsed",
    tables=(WORD,),
    parse=parse_words,
    list_files=lambda run, fetcher: Draft("listed"),
    wanted=lambda run: LISTED,
    inventory=inventory,
    inventory_tables=(FILE,),
    max_file_bytes=2**20,
    default_publisher="Me",
)


@pytest.fixture
def words(ftc, monkeypatch):
    monkeypatch.setattr(catalogue, "STEPS", in_order(collection_steps(WORDS)))
    monkeypatch.setattr(catalogue, "TABLES", catalogue.TABLES | {"word": WORD, "word_file": FILE})
    monkeypatch.setitem(catalogue.SOURCES, "words", WORDS)
    return lambda: ftc.column("SELECT word FROM word ORDER BY word")


def causes(ftc):
    return {row["file"]: row["cause"] for row in ftc.sql("FROM word_file")}


def test_fetching_adding_parsing_and_removing_follow_from_a_declaration(ftc, words, publishers):
    publishers.serve(LISTED[0].url, "ant bee")
    assert ftc("add", "words", saved("c.txt", "cat")).exit_code == 0
    ftc.build("words")
    assert words() == ["ant", "bee", "cat"]
    assert '{"file": "c.txt", "word": "cat"}'.replace(" ", "") in ftc("parse", "words", "c.txt").stdout.replace(" ", "")
    assert ftc("remove", "words", "a.txt").exit_code == 0
    assert words() == ["cat"]


@pytest.mark.slow
@pytest.mark.parametrize("bytes_for_a_worker", [1, 2**20], ids=["several workers", "one worker"])
def test_a_file_that_kills_its_parser_blocks_no_other(ftc, words, monkeypatch, caplog, bytes_for_a_worker):
    monkeypatch.setattr(parsing, "_BYTES_WORTH_A_WORKER", bytes_for_a_worker)
    ftc("add", "words", *(saved(f"{word}.txt", word) for word in ("ant", "die", "raise", "bee")))
    ftc("add", "words", saved("cat.txt", "cat"), "--publisher", "Other")
    ftc.build("words", offline=True)
    assert words() == ["ant", "bee", "cat"]
    assert causes(ftc)["die.txt"] == "could not be read: its parser crashed (exit code 9)"
    assert "tripped" in causes(ftc)["raise.txt"]

    ftc("add", "words", saved("dog.txt", "dog"))
    with caplog.at_level("INFO", "ftc_assets"):
        ftc.build("words", offline=True)
    assert "4 records in 6 files; parsed 1; 2 unreadable" in caplog.text


@pytest.mark.slow
def test_a_file_that_hangs_its_parser_is_given_up(ftc, words, monkeypatch):
    monkeypatch.setattr(parsing, "_LONGEST_BATCH_SECONDS", 0.2)
    ftc("add", "words", saved("hang.txt", "hang"))
    ftc.build("words", offline=True)
    assert "did not end within" in causes(ftc)["hang.txt"]


def test_a_file_whose_rows_do_not_fit_the_tables_fails_alone(ftc, words):
    ftc("add", "words", *(saved(f"{word}.txt", word) for word in ("ant", "column", "table")))
    ftc.build("words", offline=True)
    assert words() == ["ant"]
    assert "word does not declare ['wrod']" in causes(ftc)["column.txt"]
    assert "gave rows for wrod" in causes(ftc)["table.txt"]


def test_files_are_parsed_again_when_their_table_is_declared_differently(ftc, words, monkeypatch):
    ftc("add", "words", saved("a.txt", "ant"))
    ftc.build("words", offline=True)
    wider = replace(WORD, columns=(Column("file", TEXT, ""), *WORD.columns))
    monkeypatch.setattr(catalogue, "STEPS", in_order(collection_steps(replace(WORDS, tables=(wider,)))))
    monkeypatch.setitem(catalogue.TABLES, "word", wider)
    ftc.build("words", offline=True)
    assert ftc.column("SELECT file FROM word") == ["a.txt"]


def test_one_publishers_new_file_rewrites_no_other_publishers_rows(ftc, words):
    def pieces():
        return {file.key for file in ftc.store.manifest().files_of(WORD)}

    for name in ("North", "South"):
        ftc("add", "words", saved(f"{name}.txt", name), "--publisher", name)
    ftc.build("words", offline=True)
    before = pieces()
    ftc("add", "words", saved("more.txt", "more"), "--publisher", "South")
    ftc.build("words", offline=True)
    assert (len(before & pieces()), len(pieces())) == (1, 2)


class Tally(Record):
    counts: dict[str, int] = Field(default_factory=dict)
    label: str | None = None


def save(store, record):
    """Returns the number of bytes that it wrote."""
    previous = store.prepare().dataset("tally")
    with store.scratch() as scratch:
        files = appended(store, previous, record.take_changes(), scratch)
        written = sum(file.stat().st_size for file in scratch.iterdir())
        store.publish("tally", Draft("saved", files=files), previous)
    return written


@given(st.lists(st.dictionaries(st.sampled_from("abcdef"), st.none() | st.integers(0, 3)), max_size=8))
def test_a_record_reads_back_as_it_was_left(tmp_path_factory, edits):
    store, record = Store.open(Settings(FTC_HOME=str(tmp_path_factory.mktemp("store")))), Tally()
    for edit in edits:
        record.counts = {key: count for key, count in (record.counts | edit).items() if count is not None}
        record.label = "".join(edit) or None
        save(store, record)
        assert dict(Tally.load(store, store.manifest().dataset("tally"))) == dict(record)


def test_a_large_record_is_appended_to_in_few_files(ftc):
    record = Tally(counts={f"file {number}": number for number in range(10_000)})
    whole, written = save(ftc.store, record), 0
    for number in range(40):
        record.counts[f"new {number}"] = number
        written += save(ftc.store, record)
    assert written < whole / 20
    assert len(ftc.store.manifest().dataset("tally").files) < 8
