"""Whatever a publisher sends, for every source that is downloaded whole."""

import re

import pytest

from ftc_assets.catalogue import SOURCES
from ftc_assets.ingestion.source import Source
from ftc_assets.schema.provenance import SCRAPE
from ftc_assets.sources.registers import companies
from ftc_assets_tests.support import damage
from ftc_assets_tests.support.charities import charities, offer
from ftc_assets_tests.support.publishers import main_reply

pytestmark = pytest.mark.slow
WHOLE_SOURCES = [name for name, source in SOURCES.items() if isinstance(source, Source)]
RESAVED_SOURCES = ["ccew", "ccni", "oscr", "companies", "schools_gias"]
NUMBERED_SOURCES = [*RESAVED_SOURCES, "casc", "mutuals", "schools_ni"]
"""Those whose sample is a delimited table of enough records, each with a number and a name."""


def published(ftc):
    """Files never change, so the same files hold the same rows."""
    datasets = ftc.store.manifest().datasets.values()
    return {file for d in datasets for table, files in d.tables.items() if table != SCRAPE.name for file in files}


def bad_answers(name):
    reply, layout = main_reply(name), SOURCES[name].parts[0].layout
    yield from ((case, *outcome) for case, outcome in damage.failing_answers(reply).items())
    changes = {"cut in half": (lambda content: content[: len(content) // 2], "broken|cut short|shrank|JSON")}
    if damage.is_text(reply) and name != "foerderdatenbank":
        changes = damage.cuts(reply)
        if layout and not layout.positions:
            postcodes = [column for column in layout.required if re.search("(?i)post.?code|address", column)]
            for column in (layout.required[0], *postcodes):
                header = damage.heading(reply, layout, column)
                changes[f"renamed {column}"] = damage.renamed(header), re.escape(column)
        for case, (change, words) in changes.items():
            yield case, damage.Answer(damage.rewritten(reply, change)), words
    else:
        yield from ((case, damage.Answer(change(reply.body())), words) for case, (change, words) in changes.items())


def wrong_records(ftc, name):
    """Files that read well and are of the right size."""
    reply = main_reply(name)
    changes = damage.mix_ups(ftc.parse(name, damage.largest_table(reply))) if name in NUMBERED_SOURCES else {}
    if name == "ccew":
        changes["older"] = lambda content: content.replace(b'extract":"2026', b'extract":"2020'), "is dated 2020"
    for case, (change, words) in changes.items():
        yield case, damage.Answer(damage.rewritten(reply, change)), words


@pytest.mark.parametrize("name", WHOLE_SOURCES)
def test_a_bad_download_changes_nothing_and_names_its_source_and_cause(ftc, publishers, name):
    publishers.serve_sample()
    ftc.build(name, only=True)
    before, reply = published(ftc), main_reply(name)
    ftc.env["FTC_CACHE_HOURS"] = "0"

    for case, answer, words in [*bad_answers(name), *wrong_records(ftc, name)]:
        publishers.serve(reply.url, lambda _, answer=answer: answer, reply.method)
        errors = ftc.attempt(name, only=True)
        assert errors, case
        assert errors[0].startswith(name), case
        assert re.search(words, errors[0]), (case, errors[0])
        assert "on an unexpected" not in errors[0], (case, errors[0])
        assert published(ftc) == before, case

    publishers.serve_sample()
    ftc.build(name, only=True)
    assert ftc.store.manifest().failures == {}


@pytest.mark.parametrize("name", RESAVED_SOURCES)
def test_a_file_that_was_saved_again_gives_the_same_records(ftc, tmp_path, name):
    original = damage.largest_table(main_reply(name))
    expected = ftc.parse(name, original)
    for case, change in damage.HARMLESS_CHANGES.items():
        (saved := tmp_path / "saved.csv").write_bytes(change(original.read_bytes()))
        assert ftc.parse(name, saved) == expected, case


def test_one_ftc_run_names_each_bad_download_exits_1_and_still_updates_a_good_source(ftc, publishers):
    cases = {
        "ccew": "broken zip",
        "oscr": "404",
        "casc": "cut inside a row",
        "mutuals": "renamed Society Address",
        "hesa": "web page",
        "companies": "dropped connection",
        "nhsods": "empty file",
        "schools_gias": "cut at a row",
        "schools_ni": "header only",
        "rsl": "500",
    }
    publishers.serve_sample()
    offer(publishers, charities(20))
    ftc.build("ccni", *cases, only=True)
    before = ftc.sql("FROM organisation WHERE spider != 'ccni' ORDER BY id")

    offer(publishers, charities(21))
    causes = {}
    for name, case in cases.items():
        answer, causes[name] = next(outcome for known, *outcome in bad_answers(name) if known == case)
        publishers.serve(main_reply(name).url, lambda _, answer=answer: answer, main_reply(name).method)
    result = ftc("run", "ccni", *cases, "--fresh", "--only")

    assert result.exit_code == 1
    for name, cause in causes.items():
        assert re.search(f"(?m)^{name} (failed|is held back): .*({cause}).*`ftc add {name} ", result.stderr), name
    assert "Traceback" not in result.output
    assert ftc.sql("FROM organisation WHERE spider != 'ccni' ORDER BY id") == before
    assert ftc.value("SELECT count(*) FROM organisation WHERE spider = 'ccni'") == 21
    assert set(ftc.column("SELECT spider FROM scrape WHERE finish_reason != 'finished'")) == set(cases)


def offer_company_parts(publishers, listed, served):
    header, *rows = main_reply("companies").file.read_bytes().splitlines(keepends=True)
    names = {number: f"BasicCompanyData-2026-12-01-part{number}_2" for number in (1, 2)}
    publishers.serve(companies.PAGE, "".join(f'<a href="{names[number]}.zip">Part</a>' for number in listed))
    for number, name in names.items():
        body = damage.zipped({f"{name}.csv": b"".join([header, *rows[number - 1 :: 2]])})
        publishers.serve(
            f"https://download.companieshouse.gov.uk/{name}.zip", body, status=200 if number in served else 404
        )


@pytest.mark.parametrize(("listed", "served", "cause"), [([1], [1], "missing part 2 of 2"), ([1, 2], [1], "404")])
def test_a_missing_part_is_not_taken_for_mass_dissolution(ftc, publishers, listed, served, cause):
    offer_company_parts(publishers, [1, 2], [1, 2])
    ftc.build("companies", only=True)
    before = published(ftc)
    offer_company_parts(publishers, listed, served)
    ftc.env["FTC_CACHE_HOURS"] = "0"
    (error,) = ftc.attempt("companies", only=True)
    assert cause in error
    assert published(ftc) == before
