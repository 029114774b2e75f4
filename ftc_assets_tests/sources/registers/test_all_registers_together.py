import pytest

from ftc_assets.sources.registers.listing import REGISTERS
from ftc_assets_tests.support.expectations import assert_expected_organisations
from ftc_assets_tests.support.real_files import MAIN_FILES, serve_every_register

pytestmark = pytest.mark.slow


def test_one_command_loads_places_and_links_every_register_and_a_second_rewrites_nothing(ftc, publishers):
    serve_every_register(publishers)
    result = ftc("run", "registers")
    assert result.exit_code == 0, result.output

    assert set(ftc.column("SELECT DISTINCT spider FROM organisation")) == {register.name for register in REGISTERS}
    assert len(REGISTERS) == 19
    for _, file, *_ in MAIN_FILES:
        assert_expected_organisations(ftc, *file.split("/"))
    assert ftc.value("SELECT count(*) = count(DISTINCT id) FROM organisation")
    assert ftc.value("SELECT count(*) FROM organisation WHERE postcodeTerminated IS NOT NULL") > 0
    assert ftc.value("SELECT count(*) FROM identifier") == 233
    assert 1 < ftc.value("SELECT max(len(linked_ids)) FROM linked_organisation") <= 10

    before, requests = ftc.store.manifest(), len(publishers.requests)
    ftc.build("registers")
    assert (ftc.store.manifest(), len(publishers.requests)) == (before, requests)
