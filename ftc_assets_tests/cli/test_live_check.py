import random
import re

import pytest

from ftc_assets.catalogue import SOURCES
from ftc_assets.fetching.sample import SAMPLE_FOLDER, zipped
from ftc_assets.ingestion.probe import OPENING_BYTES
from ftc_assets.sources.registers import hesa, schools_wales
from ftc_assets_tests.support.networks import dead_port
from ftc_assets_tests.support.publishers import main_reply


@pytest.fixture
def live(ftc, publishers):
    publishers.serve("https://www.gov.uk/api/search.json", '{"results": [], "total": 0}')
    publishers.serve_sample()
    ftc.env["FTC_SPENDING_PUBLISHERS"] = str(SAMPLE_FOLDER / "spending/publishers.toml")
    return lambda: ftc("doctor", "--live")


def states(result, source):
    return set(re.findall(rf"(?m)^\| {source} \|[^|]*\| (\w+) \|", result.stdout))


def test_every_source_is_asked_nothing_is_stored_and_known_walls_are_no_failure(live, ftc, publishers):
    publishers.serve(hesa.HESA_URL, status=403)
    publishers.serve(schools_wales.PAGE, status=403)
    ftc.env["FTC_HESA_HEADER"] = "X-Supplier: open sesame"
    result = live()
    assert result.exit_code == 0, result.output
    assert [name for name in SOURCES if "ok" not in states(result, name)] == ["schools_wales"]
    assert "blocked" in states(result, "hesa") & states(result, "schools_wales")
    assert not ftc.home.exists()
    assert "sesame" not in result.output


def test_a_moved_address_and_a_renamed_heading_are_found_from_the_start_of_each_file(live, publishers):
    padding = random.Random(1).randbytes(2 * OPENING_BYTES).hex().encode()
    companies, charities, clubs = (main_reply(name) for name in ("companies", "ccni", "casc"))
    renamed = companies.file.read_bytes().replace(b"CompanyNumber", b"Reference") + padding
    publishers.serve(companies.url, zipped({"BasicCompanyData.csv": renamed}))
    publishers.serve(charities.url, charities.body() + padding)
    publishers.serve(clubs.url, status=404)
    result = live()
    assert result.exit_code == 1
    assert "lacks the required column 'CompanyNumber'" in result.stdout
    assert set(result.stdout.splitlines()[-1].rstrip(".").partition(": ")[2].split(", ")) == {"casc", "companies"}
    assert publishers.asked_for("BasicCompanyData")[0].headers["Range"] == f"bytes=0-{OPENING_BYTES - 1}"


def test_no_network_is_one_message(ftc):
    with dead_port(listening=False) as ftc.env["FTC_MIRROR"]:
        result = ftc("doctor", "--live")
    assert (result.exit_code, len(result.output.splitlines())) == (1, 1)
