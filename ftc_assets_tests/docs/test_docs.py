"""Runs each page's code blocks in order: `sh` on the sample, the rest on a store with loopback publishers."""

import json
import re
import runpy
import shutil
import textwrap
import tomllib

import pytest

from ftc_assets.fetching.sample import SAMPLE_FOLDER
from ftc_assets_tests.docs.terminal import ROOT, Terminal

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
LIVE = ("shell", "python", "sql")


def blocks(page, *languages):
    found = re.findall(r"^ *```(\w*)\n(.*?)^ *```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [(language, textwrap.dedent(block)) for language, block in found if language in languages]


def pages_with(*languages):
    pages = [page for page in PAGES if blocks(page, *languages)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.relative_to(ROOT).as_posix())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.fixture
def live(ftc, sample, publishers):
    """A real store that has had a run, beside the sample. The publishers offer the sample's files."""
    shutil.copytree(sample.home / "sample", ftc.home)
    shutil.copytree(sample.home, ftc.home, dirs_exist_ok=True)
    manifest = ftc.home / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"sample": False}))
    publishers.serve("https://www.gov.uk/api/search.json", '{"results": [], "total": 0}')
    publishers.serve_sample()
    ftc.env |= {"FTC_CACHE_HOURS": "0", "FTC_SPENDING_PUBLISHERS": str(SAMPLE_FOLDER / "spending/publishers.toml")}
    return ftc


@pytest.mark.slow
@pages_with("sh")
def test_every_command_for_the_sample_works(page, sample_copy, publishers, request):
    with Terminal(sample_copy, publishers, request) as terminal:
        for _, block in blocks(page, "sh"):
            terminal.shell(block)


@pytest.mark.slow
@pages_with(*LIVE)
def test_every_other_command_and_example_works(page, live, publishers, request):
    with Terminal(live, publishers, request) as terminal:
        for language, block in blocks(page, *LIVE):
            getattr(terminal, language)(block)


def test_examples_of_files_can_be_read():
    for page in PAGES:
        for language, block in blocks(page, "toml", "json"):
            assert {"toml": tomllib, "json": json}[language].loads(block)


def test_generated_pages_are_up_to_date():
    for name, text in runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]().items():
        assert (ROOT / "docs" / name).read_text("utf-8") == text, "run: python docs/generate.py"


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            assert not anchor or anchor in anchors(target), (page, path, anchor)
