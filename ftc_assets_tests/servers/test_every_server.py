"""The promises that every kind of server keeps."""

import re
import shutil
import signal
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pytest

from ftc_assets.errors import ServerError
from ftc_assets.schema.funding import FUNDING_INHERITED, FUNDING_PROGRAMME
from ftc_assets.schema.organisations import ORGANISATION, REGISTER_RECORD
from ftc_assets.schema.spending import PAYMENT, PAYMENT_LINE
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.servers import Copy

pytestmark = pytest.mark.parametrize("kind", ["postgres", "sqlite", "search", "mongo"])

REPOSITORY = Path(__file__).parents[2]
AWKWARD = [
    *("Café Ŵyn 日本 🎉", "nul\0byte", "\0", 'O\'Neil "Ltd"', "a,b\tc\r\nd", "\\", "\\u0000", "\\\0", "line\n\\.\nend"),
    *("\\N", "", " ", "null", "%s :name $1", '{"a":null}', "$where", "\x1f\x1e"),
]


def bodies(*names):
    return [{"id": f"GB-CHC-{number}", "name": name} for number, name in enumerate(names)]


def test_what_is_read_back_equals_what_was_written(copy):
    areas = [{"id": "E06000001", "name": "Tŷ\0"}, {"id": "postcode-lat-long", "latitude": 51.5, "longitude": -0.1}]
    copy.hold(
        REGISTER_RECORD,
        *({"id": f"X-{text}", "name": text, "alternateName": [text], "organisationType": [text]} for text in AWKWARD),
        {
            "id": "full",
            "location": areas,
            "latestIncome": 2**62 + 1,
            "dateRegistered": date(1601, 2, 3),
            "active": True,
        },
        {"id": "bare", "location": [], "orgIDs": [], "latestIncome": -5, "active": False},
    )
    amounts = ["0.10", "-25000.07", "9999999999999.99", "0.00"]
    copy.hold(PAYMENT_LINE, {}, {}, *({"amount": Decimal(amount), "date": date(2026, 3, 1)} for amount in amounts))
    when = datetime(2025, 1, 2, 3, 4, 5, 6000)
    copy.hold(FUNDING_INHERITED, {"id_hash": "a1", "title": "Förderung", "previous_update_dates": [when]})

    for table, rows in [(ORGANISATION, len(AWKWARD) + 2), (PAYMENT, 6), (FUNDING_PROGRAMME, 1)]:
        copy.publish(table)
        assert copy.on_server(table) == copy.in_store(table)
        assert len(copy.in_store(table)) == rows


def test_changes_arrive_and_a_second_run_writes_nothing(copy):
    copy.hold(REGISTER_RECORD, *bodies("Stays", "Before", "Goes"))
    assert copy.publish(ORGANISATION)
    assert copy.publish(ORGANISATION) is None

    copy.hold(REGISTER_RECORD, *bodies("Stays", "After"), {"id": "GB-SC-1", "name": "New"})
    assert copy.publish(ORGANISATION)
    assert [row["name"] for row in copy.on_server(ORGANISATION)] == ["Stays", "After", "New"]
    assert copy.publish(ORGANISATION) is None


def test_a_kill_in_mid_write_leaves_the_old_data_whole(copy):
    copy.hold(REGISTER_RECORD, *bodies("Old", "Older", "Oldest"))
    copy.publish(ORGANISATION)
    before = copy.on_server(ORGANISATION)
    copy.hold(REGISTER_RECORD, *bodies("New", "Newer"))

    with copy.ftc.spawn(module="ftc_assets_tests.servers.stalled_writer", cwd=REPOSITORY) as writer:
        try:
            assert writer.stdout.readline() == "written\n"
            assert copy.on_server(ORGANISATION) == before
        finally:
            writer.send_signal(signal.SIGKILL)
    assert copy.on_server(ORGANISATION) == before

    copy.publish(ORGANISATION)
    assert copy.on_server(ORGANISATION) == copy.in_store(ORGANISATION) != before


def test_another_store_is_refused_until_it_takes_over_and_an_empty_one_always(copy, tmp_path):
    copy.hold(REGISTER_RECORD, *bodies("First"))
    copy.publish(ORGANISATION)
    other = Copy(Ftc(tmp_path / "other"), copy.env)
    with pytest.raises(ServerError, match=r"a store other than .*other wrote") as refusal:
        other.publish(ORGANISATION)

    other.ftc.env["FTC_TAKE_OVER"] = re.search(r"FTC_TAKE_OVER=([\w-]+)", str(refusal.value))[1]
    with pytest.raises(ServerError, match="load a source"):
        other.publish(ORGANISATION)
    assert copy.on_server(ORGANISATION) == copy.in_store(ORGANISATION)

    other.hold(REGISTER_RECORD, *bodies("Second"))
    other.publish(ORGANISATION)
    assert copy.on_server(ORGANISATION) == other.in_store(ORGANISATION)

    copy.ftc.env["FTC_TAKE_OVER"] = other.ftc.env["FTC_TAKE_OVER"]
    with pytest.raises(ServerError, match="a store other than"):
        copy.publish(ORGANISATION)


def test_an_older_copy_of_the_store_is_refused_until_it_is_chosen(copy, tmp_path):
    copy.hold(REGISTER_RECORD, *bodies("First"))
    copy.publish(ORGANISATION)
    backup = Copy(Ftc(shutil.copytree(copy.ftc.home, tmp_path / "backup")), copy.env)
    copy.hold(PAYMENT_LINE, {"amount": Decimal(1)})
    copy.publish(PAYMENT)

    backup.hold(REGISTER_RECORD, *bodies("Changed since"))
    for table in (PAYMENT, ORGANISATION):
        with pytest.raises(ServerError, match="newer copy of this store") as refusal:
            backup.publish(table)
        assert copy.on_server(table) == copy.in_store(table) != []

    backup.ftc.env["FTC_TAKE_OVER"] = re.search(r"FTC_TAKE_OVER=([\w-]+)", str(refusal.value))[1]
    backup.publish(PAYMENT)
    assert copy.on_server(PAYMENT) == []
    with pytest.raises(ServerError, match="newer copy of this store"):
        copy.publish(PAYMENT)
