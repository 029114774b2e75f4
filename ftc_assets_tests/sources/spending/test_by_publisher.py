"""Work follows the publishers that changed, and gives the same tables however it is shared out."""

import shutil
import subprocess
import time
from contextlib import ExitStack, chdir
from datetime import date
from decimal import Decimal
from pathlib import Path

import dagster as dg
import pytest

from ftc_assets.ingestion.collection import accounts
from ftc_assets.ingestion.collection.additions import add_files
from ftc_assets.ingestion.collection.corrections import Corrections
from ftc_assets.ingestion.collection.shards import clear_used_shards, prepare_shard, shard_names
from ftc_assets.matching.parties.steps import CANDIDATES, EVALUATION, MATCHES, SUPPLIERS
from ftc_assets.pipeline.attempt import rebuild
from ftc_assets.pipeline.step import Options, Run
from ftc_assets.queries import spending
from ftc_assets.queries.criteria import Criteria
from ftc_assets.queries.ledger import LEDGER_TABLES, ledger_of
from ftc_assets.report import step as report
from ftc_assets.schema import payment_totals
from ftc_assets.schema.matching import MATCH_EVALUATION
from ftc_assets.schema.spending import PAYMENT, PAYMENT_LINE
from ftc_assets.settings import Settings
from ftc_assets.sources.spending.steps import SPENDING
from ftc_assets.storage import by_publisher
from ftc_assets.storage.database import connect
from ftc_assets_tests.sources.spending.files import as_csv
from ftc_assets_tests.support.dagster_ui import DagsterUi
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.files import saved
from ftc_assets_tests.support.servers import Copy, address, place_on

pytestmark = pytest.mark.slow
PUBLISHERS = ("Fen", "Moor", "Wold")
TABLES = (
    *("payment_line", "left_out_row", "spending_coverage", *(table.name for table in payment_totals.ROLL_UPS)),
    "(SELECT * EXCLUDE (published, fetched) FROM spending_file)",
)


def add(ftc, publisher, month, name=None, like=None):
    firms = ["Reed Ltd", "Sedge Ltd", f"{like or publisher} Hire Ltd", "REDACTED"]
    rows = [[date(2024, month, 1 + n), firms[n % 4], Decimal(f"{month}{n * 3}.25")] for n in range(8)]
    file = saved(name or f"2024-{month:02}.csv", as_csv([["Date", "Supplier", "Amount"], *rows]))
    with ftc.environment():
        add_files(Settings.load(), SPENDING, [file], publisher, is_new=True)


def fill(ftc):
    """One file is reissued, and one is a copy of another publisher's."""
    for publisher in PUBLISHERS:
        add(ftc, publisher, 4)
    add(ftc, "Fen", 4, "2024-04-revised.csv")
    add(ftc, "Moor", 5)
    add(ftc, "Wold", 5, like="Moor")


def contents(ftc):
    return [ftc.sql(f"FROM {table} ORDER BY ALL") for table in TABLES]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    ftc = Ftc(tmp_path_factory.mktemp("by_publisher") / "store")
    with chdir(ftc.home.parent):
        fill(ftc)
    ftc.build("spending", only=True, offline=True)
    return ftc


@pytest.fixture(scope="module")
def expected(built):
    return contents(built)


@pytest.fixture
def filled(built, ftc):
    shutil.copytree(built.home, ftc.home, dirs_exist_ok=True)


def corrections(ftc):
    with ftc.environment():
        return Corrections(Settings.load(), SPENDING)


def prepare_shards(ftc):
    with ftc.environment():
        for name in shard_names(SPENDING):
            with Run.open(name, Settings.load(), Options(offline=True)) as run:
                prepare_shard(SPENDING, run)


def test_one_more_file_rewrites_one_publisher_and_the_roll_ups_stay_true(ftc, filled):
    before = ftc.store.manifest()
    add(ftc, "Fen", 6)
    ftc.build("spending", only=True, offline=True)

    for table in (PAYMENT, *payment_totals.ROLL_UPS):
        files = set(ftc.store.manifest().files_of(table))
        assert (len(files), len(files - set(before.files_of(table)))) == (3, 1)
    for table in payment_totals.ROLL_UPS:
        assert ftc.sql(f"FROM {table.name} ORDER BY ALL") == ftc.sql(f"{table.sums} ORDER BY ALL")


def test_totals_and_what_is_built_from_them_never_open_the_lines(ftc, filled):
    paid = ftc.value("SELECT sum(amount) FROM payment")
    with connect(ftc.store, spending.SPENDING_TABLES) as database:
        for file in ftc.store.manifest().files_of(PAYMENT):
            ftc.store.local(file.key).unlink()
        for by in ([], ["publisher", "year"], ["supplier"], ["supplier", "month"]):
            assert sum(row["amount"] for row in spending.totals(database, *by).all()) == paid

    with ftc.environment():
        assert rebuild([SUPPLIERS, CANDIDATES, MATCHES, EVALUATION], Settings.load()) is None
    with connect(ftc.store, [MATCH_EVALUATION]) as database:
        assert database.sql("SELECT value FROM match_evaluation WHERE scope = 'overall'").fetchall() == [(paid,)]


@pytest.mark.parametrize("include_personal", [False, True])
def test_among_many_publishers_a_question_opens_only_the_files_that_it_needs(built, monkeypatch, include_personal):
    def answers(hidden=()):
        tables = (*spending.SPENDING_TABLES, *LEDGER_TABLES)
        with connect(built.store, tables, include_personal=include_personal) as database, ExitStack() as exits:
            for path in hidden:
                exits.callback(path.rename(path.with_suffix(".hidden")).rename, path)
            file = spending.files(database, "Fen").all()[0]
            filters = [{"publisher": "Fen"}, {"supplier": "Fen Hire Ltd"}, {"file_id": file["file_id"]}]
            filters += [{"supplier": "Nobody"}]
            lines = [spending.payments(database, spending.PaymentFilter(**each)).all() for each in filters]
            return lines, ledger_of(database, file)

    whole = answers()
    assert [len(lines) for lines in whole[0][:2]] == [8, 2]
    monkeypatch.setattr(by_publisher, "MOST_FILES_OPENED", 2)
    others = [
        built.store.local(file.key) for file in built.store.manifest().files_of(PAYMENT) if file.publisher != "Fen"
    ]
    assert answers(hidden=others) == whole


@pytest.mark.parametrize(
    ("chosen", "condition"),
    [
        ({}, "true"),
        ({"publisher": "Moor"}, "publisher = 'Moor'"),
        ({"supplier": "Reed Ltd"}, "supplier = 'Reed Ltd'"),
        ({"name": "hire", "year": 2024}, "supplier LIKE '%Hire%'"),
        ({"flow": "transfer"}, "false"),
        ({"flow": "purchase"}, "true"),
        ({"criteria": Criteria.typed(first="3/4/24", last="2/5/24")}, "date BETWEEN '2024-04-03' AND '2024-05-02'"),
        ({"criteria": Criteria.typed(least="100")}, "amount >= 100"),
        ({"criteria": Criteria.typed(least="45")}, "amount >= 45"),
    ],
)
def test_pages_and_totals_that_start_from_a_roll_up_agree_with_the_lines(built, monkeypatch, chosen, condition):
    monkeypatch.setattr(by_publisher, "MOST_FILES_OPENED", 2)
    with connect(built.store, spending.SPENDING_TABLES) as database:
        listing = spending.payments(database, of := spending.PaymentFilter(**chosen))
        lines = listing.all()
        assert len(lines) == built.value(f"SELECT count(*) FROM payment WHERE {condition}")
        assert [line for start in range(0, 36, 6) for line in listing.page(6, start)] == lines
        for by in ("month", "class"):
            totals = spending.totals(database, by, of=of).all()
            assert sum(row["amount"] for row in totals) == sum(line["amount"] for line in lines)


@pytest.mark.slow
def test_a_first_run_that_makes_a_store_large_leaves_the_report_until_it_is_asked_for(ftc, monkeypatch):
    monkeypatch.setattr(report, "MOST_LINES_DRAWN_UNASKED", 7)
    add(ftc, "Fen", 4)
    assert ftc("run", "spending", "--offline").exit_code == 0
    assert not ftc.store.manifest().dataset(report.REPORT.name).files
    assert ftc("report", "-o", "out").exit_code == 0
    assert "Sedge Ltd" in Path("out/spend-by-supplier.csv").read_text("utf-8")


def test_publishers_that_are_settled_side_by_side_give_the_same_tables(ftc, expected, monkeypatch):
    monkeypatch.setattr(accounts, "_RECORDS_WORTH_A_WORKER", 1)
    fill(ftc)
    ftc.build("spending", only=True, offline=True)
    assert contents(ftc) == expected


def test_a_load_takes_what_shards_prepared_and_does_what_came_after_them(ftc, expected):
    fill(ftc)
    add(ftc, "Fen", 7, "mistake.csv")
    prepare_shards(ftc)
    assert ftc.value("SELECT count(*) FROM payment") == 0
    prepared = ftc.store.manifest().needed_keys()
    corrections(ftc).remove(["mistake.csv"])
    ftc.build("spending", only=True, offline=True)
    clear_used_shards(SPENDING, ftc.store)

    assert contents(ftc)[:-1] == expected[:-1]
    assert [file.key in prepared for file in ftc.store.manifest().files_of(PAYMENT_LINE)] == [False, True, True]
    assert ftc("doctor").exit_code == 0


def test_a_server_follows_a_change_without_the_other_publishers_being_hashed(ftc, filled, tmp_path, monkeypatch):
    with place_on("postgres", tmp_path) as env:
        copy = Copy(ftc, env)
        copy.publish(PAYMENT)
        add(ftc, "Fen", 6)
        ftc.build("spending", only=True, offline=True)
        # With another digest, any line that is hashed again looks changed.
        monkeypatch.setattr("ftc_assets.servers.sql.changes.Changes._row_digest", lambda _: "hash(amount)")
        assert copy.publish(PAYMENT) == "16 rows written"
        assert copy.on_server(PAYMENT) == copy.in_store(PAYMENT)

        corrections(ftc).merge("Wold", "Moor")
        ftc.build("spending", only=True, offline=True)
        copy.publish(PAYMENT)
        assert copy.on_server(PAYMENT) == copy.in_store(PAYMENT)


def test_two_celery_workers_on_s3_share_the_publishers_and_give_the_same_tables(expected, bucket, tmp_path):
    ftc = Ftc(f"s3://{bucket.name}")
    ftc.env |= bucket.env | {"FTC_CELERY_BROKER": f"{address('REDIS')}/9"}
    fill(ftc)
    with DagsterUi(ftc, tmp_path / "dagster") as ui, ExitStack() as workers:
        logs = [start_worker(ftc, tmp_path / name, workers) for name in ("first", "second")]
        deadline = time.monotonic() + 300
        while not all("ready." in log.read_text() for log in logs):
            assert time.monotonic() < deadline
            time.sleep(0.5)
        assets = *shard_names(SPENDING), "spending/payments", "spending/coverage"
        run = ui.materialize(*assets, by_default=True, offline=True)
        events = [entry.dagster_event for entry in ui.instance.all_logs(run.id, dg.DagsterEventType.ENGINE_EVENT)]

    assert run.succeeded, run.failed
    described = ((event.step_key, event.engine_event_data.metadata) for event in events)
    worker_of = {step: said["Celery worker"].value for step, said in described if "Celery worker" in said}
    shown = {
        name: [record.data["publisher"] for record in built.metadata["publishers"].records]
        for name, built in run.built.items()
        if "publishers" in built.metadata
    }
    assert shown.pop("spending/payments") == list(PUBLISHERS)
    assert sorted(shown.values()) == [[publisher] for publisher in PUBLISHERS]
    assert {worker_of[name.replace("/", "__")] for name in shard_names(SPENDING)} == {"celery@first", "celery@second"}
    pieces = ftc.store.manifest().files_of(PAYMENT_LINE)
    assert all("/shard_" in piece.key for piece in pieces)
    assert contents(ftc) == expected


def start_worker(ftc, folder, exits):
    """With a workspace of its own, so that it has only what it fetches from the bucket. Returns its log."""
    folder.mkdir()
    machine = Ftc(ftc.home)
    machine.env = ftc.env | {"FTC_WORKSPACE": str(folder)}
    arguments = f"--app ftc_assets.orchestration.worker worker --pool solo --loglevel INFO --hostname {folder.name}"
    log = exits.enter_context((folder / "log").open("w"))
    process = exits.enter_context(
        machine.spawn(*arguments.split(), module="celery", stdout=log, stderr=subprocess.STDOUT)
    )
    exits.callback(process.kill)
    return folder / "log"
