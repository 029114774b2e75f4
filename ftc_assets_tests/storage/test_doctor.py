import shutil
from contextlib import contextmanager

import pytest
from fastapi.testclient import TestClient

from ftc_assets.storage.keys import spare_of
from ftc_assets.web.app import create_app
from ftc_assets_tests.support.charities import as_csv, charities, charity, offer
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.released import RELEASED, unpacked

pytestmark = pytest.mark.slow
DAMAGE = {
    "deleted": lambda file: file.unlink(),
    "cut": lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]),
    "altered": lambda file: file.write_bytes((content := file.read_bytes())[:4] + bytes(40) + content[44:]),
}
CHANGED = [charity(0, Charity_name="Lagan Rowers"), *charities(19)[1:], charity(20)]
HISTORY = "FROM organisation_history ORDER BY ALL"


@pytest.fixture
def loaded(ftc, publishers):
    """A store with two loads of one register."""
    ftc.env["FTC_CACHE_HOURS"] = "0"
    for rows in (charities(20), CHANGED):
        offer(publishers, rows)
        ftc.build("ccni", only=True)
    return ftc


def key_of(ftc, table, dataset="ccni/parsed"):
    return ftc.store.manifest().dataset(dataset).tables[table][-1].key


def destroy(ftc, key):
    for each in (key, spare_of(key)):
        (ftc.home / each).unlink(missing_ok=True)


@contextmanager
def repaired(ftc, name, exit_code=0):
    """The doctor names the file, and the repair leaves a sound store. Yields what the repair said."""
    found = ftc("doctor")
    assert (found.exit_code, name in found.output, "ftc doctor --repair" in found.output) == (1, True, True), (
        found.output
    )
    repair = ftc("doctor", "--repair")
    assert repair.exit_code == exit_code, repair.output
    assert "all is well" in repair.stdout
    yield repair.stdout


def test_a_sound_or_empty_store_is_well_and_is_not_written_to(ftc, sample):
    assert (ftc("doctor").exit_code, ftc("doctor", "--repair").exit_code, ftc.home.exists()) == (0, 0, False)
    assert "all is well" in sample("doctor").stdout


@pytest.mark.parametrize("damage", DAMAGE)
def test_commands_that_meet_a_damaged_table_point_to_the_doctor_who_restores_it(loaded, damage):
    before, key = loaded.sql(HISTORY), key_of(loaded, "register_record")
    DAMAGE[damage](loaded.home / key)
    commands = [
        ["show", "GB-NIC-100000"],
        ["search", "lagan"],
        ["sql", "FROM organisation"],
        ["changes", "--since", "2020-01-01"],
    ]
    for command in commands:
        result = loaded(*command)
        assert (result.exit_code, "ftc doctor" in result.stderr) == (1, True), (command, result.output)
    assert "ftc doctor" in loaded.attempt("ccni", only=True, fresh=True, force=True)[0]
    if damage != "altered":
        assert "damaged" in next(line for line in loaded("status").stdout.splitlines() if line.startswith("ccni"))
    with repaired(loaded, key):
        assert loaded.sql(HISTORY) == before
    assert "doctor" not in loaded("status").output


def test_the_site_points_to_the_doctor_when_a_file_is_damaged_under_it(loaded):
    site = TestClient(create_app(loaded.store))
    DAMAGE["cut"](loaded.home / key_of(loaded, "register_record"))
    answer = site.get("/orgid/GB-NIC-100000.json")
    assert (answer.status_code, "ftc doctor" in answer.json()["error"]) == (503, True)


@pytest.mark.parametrize("table", ["register_record", "register_record_earlier"])
def test_a_table_that_is_lost_with_its_spare_is_rebuilt_from_the_load_before(loaded, table):
    before = loaded.sql(HISTORY)
    destroy(loaded, key := key_of(loaded, table))
    with repaired(loaded, key) as said:
        assert "from its snapshot" in said
    assert loaded.sql(HISTORY) == before
    assert loaded("rollback", "ccni").exit_code == 0


def test_a_load_that_is_lost_with_its_snapshot_gives_way_to_the_one_before_until_it_is_fetched(loaded):
    destroy(loaded, key := key_of(loaded, "register_record"))
    destroy(loaded, *loaded.store.manifest().dataset("ccni/parsed").files)
    with repaired(loaded, key, exit_code=1) as said:
        assert "as its snapshot is lost too" in said
    assert loaded.organisation("GB-NIC-100000")["name"] == "Charity 0"
    loaded.build("ccni", only=True)
    assert loaded.organisation("GB-NIC-100000")["name"] == "Lagan Rowers"


def test_a_lost_download_costs_no_row_and_does_not_bring_back_an_older_one(loaded):
    before = loaded.sql(HISTORY)
    destroy(loaded, key := next(iter(loaded.store.manifest().dataset("ccni/parsed").files)))
    with repaired(loaded, key) as said:
        assert f"Could not restore {key}" in said
    for offline in (True, False):
        loaded.build("ccni", only=True, offline=offline, fresh=True)
        assert loaded.sql(HISTORY) == before


@pytest.mark.parametrize("damage", ["deleted", "cut"])
def test_a_lost_decision_is_never_passed_over(loaded, damage):
    loaded("link", "GB-NIC-100001", "GB-NIC-100002", "--same")
    (decision,) = loaded.home.glob("decisions/*/*")
    DAMAGE[damage](decision)
    assert "ftc doctor" in loaded("link").stderr
    with repaired(loaded, decision.name):
        assert len(loaded.json("link")) == 1


def test_a_lost_kept_file_is_named_until_the_user_gives_a_copy(ftc, tmp_path):
    (mine := tmp_path / "backup/april.csv").parent.mkdir()
    mine.write_text("Date,Supplier,Amount\n01/04/2026,Acme,900.50\n")
    ftc("add", "spending", mine, "--publisher", "Fenshire")
    ftc.build("spending", only=True, offline=True)
    (kept,) = ftc.home.glob("kept/spending/*")
    kept.write_text(mine.read_text()[:-5])
    assert "ftc doctor" in ftc.attempt("spending", only=True, offline=True, fresh=True)[0]
    kept.unlink()
    failed = ftc("doctor", "--repair")
    assert (failed.exit_code, "april.csv" in failed.stdout, "--from" in failed.stdout) == (1, True, True)
    assert float(ftc.value("SELECT amount FROM payment")) == 900.5
    assert ftc("doctor", "--repair", "--from", mine.parent).exit_code == 0


def test_an_added_register_file_that_is_cut_is_set_aside_and_its_records_stay(ftc, tmp_path):
    (mine := tmp_path / "register.csv").write_text(as_csv(charities(3)))
    ftc("add", "ccni", mine)
    ftc.build("ccni", only=True, offline=True)
    DAMAGE["cut"](kept := next(ftc.home.glob("kept/ccni/*")))
    with repaired(ftc, kept.name):
        assert ftc.value("SELECT count(*) FROM organisation") == 3
    assert len(list(ftc.home.glob("damaged/*/kept/ccni/*"))) == 1


def test_an_older_manifest_gives_way_to_its_spare(loaded, publishers):
    older = (loaded.home / "manifest.json").read_bytes()
    offer(publishers, [*CHANGED, charity(21)])
    loaded.build("ccni", only=True)
    (loaded.home / "manifest.json").write_bytes(older)
    with repaired(loaded, "manifest.json"):
        assert loaded.organisation("GB-NIC-100021")


def test_dagsters_damaged_history_is_set_aside_and_runs_go_on(loaded):
    (mine := loaded.home / "dagster/warehouse.db").parent.mkdir()
    mine.write_text("A user's own, in another format")
    for name, damage in (("history/runs.db", "cut"), ("history/runs.db", "deleted"), ("schedules/schedules.db", "cut")):
        assert loaded("run", "ccni", "--only").exit_code == 0
        DAMAGE[damage](loaded.home / "dagster" / name)
        with repaired(loaded, name) as said:
            assert "No table has lost anything" in said
    assert (loaded("run", "ccni", "--only").exit_code, mine.exists()) == (0, True)


def test_a_released_store_is_checked_without_checksums_and_the_repair_says_what_it_could_not(tmp_path):
    ftc, _ = unpacked(RELEASED[0], tmp_path)
    assert ftc("doctor").exit_code == 0
    companies = "SELECT id, name FROM company ORDER BY id"
    before = ftc.sql(companies)
    DAMAGE["cut"](ftc.home / (key := key_of(ftc, "company", "companies/parsed")))
    with repaired(ftc, key):
        assert ftc.sql(companies) == before
    destroy(ftc, key := key_of(ftc, "register_record"))
    with repaired(ftc, key, exit_code=1) as said:
        assert "records that had left the source are gone" in said
    assert ftc.value("SELECT count(*) FROM organisation WHERE spider = 'ccni' AND active") == 20


def test_on_s3_a_lost_object_is_restored_and_a_damaged_local_copy_is_fetched_again(bucket, publishers, tmp_path):
    ftc = Ftc(f"s3://{bucket.name}/ftc", publishers.url)
    ftc.env |= bucket.env
    offer(publishers, as_csv(charities(3)))
    ftc.build("ccni", only=True)
    key = key_of(ftc, "register_record")
    DAMAGE["cut"](ftc.store.local(key))
    assert ftc.value("SELECT count(*) FROM organisation") == 3
    bucket.client.delete_object(Bucket=bucket.name, Key=f"ftc/{key}")
    shutil.rmtree(tmp_path / "workspace")
    with repaired(ftc, key):
        assert ftc.value("SELECT count(*) FROM organisation") == 3
