"""What users stored with an earlier release opens whole. Never change a zip to make these pass."""

from datetime import UTC, datetime

import pytest

from ftc_assets.storage.manifest import FORMAT_VERSION
from ftc_assets_tests.support.charities import charities, charity, offer
from ftc_assets_tests.support.released import RELEASED, unpacked

each_release = pytest.mark.parametrize("release", RELEASED, ids=lambda release: release.stem)


def asked(ftc, queries):
    return {query: ftc.json("sql", f"{query} ORDER BY ALL") for query in queries}


def contents(ftc):
    return {file: file.read_bytes() for file in ftc.home.rglob("*") if file.is_file()}


@each_release
def test_a_released_store_gives_its_answers_and_reading_it_changes_nothing(release, tmp_path):
    ftc, answers = unpacked(release, tmp_path)
    before = contents(ftc)
    assert asked(ftc, answers) == answers
    assert [(row["a"], row["b"]) for row in ftc.json("link")] == [("GB-NIC-100001", "GB-NIC-100002")]
    assert "Fen Hire" in ftc("payments", "GB-NIC-100005").stdout
    assert "Lagan Rowers" in ftc("show", "GB-NIC-100000").stdout
    assert "GB-NIC-100000" in ftc("search", "lagan rowers").stdout
    assert {row["source"]: row["records"] for row in ftc.json("status")}.items() >= {"ccni": 20, "spending": 3}.items()
    assert contents(ftc) == before


@pytest.mark.slow
@each_release
def test_a_released_store_is_rebuilt_the_same_and_takes_new_data(release, tmp_path, publishers, time_machine):
    time_machine.move_to(datetime(2027, 1, 5, tzinfo=UTC))
    ftc, answers = unpacked(release, tmp_path, publishers.url)
    ftc.build("ccni", "companies", "spending", "funding", offline=True, fresh=True)
    assert asked(ftc, answers) == answers
    assert ftc.store.manifest().format == FORMAT_VERSION

    offer(publishers, [charity(0, Charity_name="Lagan Scullers"), *charities(21)[1:19], charity(20)])
    ftc.build("ccni", only=True)
    names = ftc.column("SELECT name FROM organisation_history WHERE id = 'GB-NIC-100000' ORDER BY valid_from")
    assert names == ["Charity 0", "Lagan Rowers", "Lagan Scullers"]
