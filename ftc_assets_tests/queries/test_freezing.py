import hashlib
import json
import shutil
from pathlib import Path

import pytest

import ftc_assets
from ftc_assets.catalogue import PUBLIC_TABLES
from ftc_assets.errors import FtcError


@pytest.fixture(scope="module")
def frozen(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("frozen") / "paper [1]"
    result = sample("freeze", folder)
    assert result.exit_code == 0, result.output
    assert result.stdout.strip() == json.loads((folder / "datapackage.json").read_bytes())["citation"]
    return folder


def test_a_frozen_version_opens_without_a_store_and_gives_the_same_answers(sample, frozen):
    total = "SELECT sum(amount) FROM payment"
    with ftc_assets.connect(shutil.copytree(frozen, "copied")) as database:
        assert {name for (name,) in database.sql("SHOW TABLES").fetchall()} == set(PUBLIC_TABLES)
        assert database.sql(total).fetchall() == [(sample.value(total),)]


def test_it_holds_no_personal_data(sample, frozen):
    people = "SELECT count(*) FROM company_controller WHERE is_person"
    with ftc_assets.connect(frozen) as database:
        assert sample.value(people) > database.sql(people).fetchall()[0][0] == 0
        for name, table in PUBLIC_TABLES.items():
            assert database.table(name).columns == [column.name for column in table.columns if not column.personal]


def test_its_package_gives_checksums_licences_and_dates(frozen):
    package = json.loads((frozen / "datapackage.json").read_bytes())
    for resource in package["resources"]:
        assert resource["hash"] == f"sha256:{hashlib.sha256((frozen / resource['path']).read_bytes()).hexdigest()}"
    (ccew,) = (source for source in package["sources"] if source["name"] == "ccew")
    assert ccew["licenses"][0] in package["licenses"]
    assert ccew["version"] <= package["created"]
    assert package["version"] in package["citation"]


def test_a_changed_or_foreign_folder_is_refused_and_nothing_is_written_over(sample, ftc, frozen):
    changed = Path(shutil.copytree(frozen, "changed"))
    shutil.copyfile(changed / "source.parquet", changed / "payment.parquet")
    with pytest.raises(FtcError, match=r"payment\.parquet is missing, or is not the file that was frozen"):
        ftc_assets.connect(changed)
    with pytest.raises(FtcError, match=r"no readable datapackage\.json"):
        ftc_assets.connect(sample.home)
    assert "is not an empty folder" in sample("freeze", changed).stderr
    assert "nothing to freeze" in ftc("freeze", "new").stderr
