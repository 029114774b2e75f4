import shutil
from pathlib import Path

import pytest

import ftc_assets
from ftc_assets.pipeline import code

PARSERS = ("sources/registers/ccew.py", "sources/registers/oscr.py", "matching/matcher/answers.py")


@pytest.fixture
def affected_by(tmp_path, monkeypatch):
    """The parsers whose version changes when a line is added to a file, in a copy of the package."""
    package = tmp_path / "copy"
    shutil.copytree(Path(ftc_assets.__file__).parent, package, ignore=shutil.ignore_patterns("*.pyc", "sample"))
    monkeypatch.setattr(code, "_PACKAGE", package)

    def versions():
        code._version.cache_clear()
        code._digest.cache_clear()
        return {parser: code._version(package / parser) for parser in PARSERS}

    def change(pattern, addition="\n"):
        before, file = versions(), next(package.glob(pattern))
        file.write_bytes(file.read_bytes() + addition.encode())
        return {Path(parser).stem for parser, version in versions().items() if version != before[parser]}

    return change


def test_a_version_changes_with_the_code_and_data_that_it_draws_on_and_no_other(affected_by):
    assert affected_by("sources/registers/oscr.py") == {"oscr"}
    assert affected_by("ingestion/load.py") >= {"ccew", "oscr"}
    assert affected_by("reading/lists.py") >= {"ccew", "oscr"}
    assert affected_by("matching/**/*.toml") == {"answers"}
    assert affected_by("fetching/client.py") == set()


def test_a_new_setting_or_table_changes_no_version_but_new_logic_beside_a_table_does(affected_by):
    assert affected_by("settings.py", "    unused: bool = False\n") == set()
    assert affected_by("schema/organisations.py", 'NEW = Table("new", "", (Column("id", TEXT, ""),))\n') == set()
    assert affected_by("schema/organisations.py", "LIMIT = 3\n") >= {"ccew", "oscr"}
