import re
import runpy
import shlex
from itertools import takewhile
from pathlib import Path

import pytest
import typer.main

from ftc_assets.cli import app

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def commands(page, language):
    lines = "".join(blocks(page, language)).replace("\\\n", " ").splitlines()
    found = (re.match(r"(?:\w+=\S+ )*(?:\.venv/bin/)?ftc (.*)", line) for line in lines)
    words = (shlex.split(command[1], comments=True) for command in found if command)
    return [list(takewhile(lambda word: word not in ("|", ">", "&&"), command)) for command in words]


def test_generated_pages_are_up_to_date():
    for name, text in runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]().items():
        assert (ROOT / "docs" / name).read_text("utf-8") == text, "run: python docs/generate.py"


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page, "sh")], ids=lambda page: page.name)
def test_every_documented_command_works_on_the_sample(sample_copy, page):
    for command in commands(page, "sh"):
        result = sample_copy(*command)
        assert result.exit_code == 0, (command, result.output)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_every_documented_notebook_example_works_on_the_sample(sample_copy, page):
    for block in blocks(page, "python"):
        compiled = compile(block, page.name, "exec")
        if "import ftc_assets\n" in block:
            with sample_copy.environment():
                exec(compiled, {})


def test_commands_that_need_a_network_or_a_file_have_the_options_that_the_docs_give():
    for page in PAGES:
        for arguments in commands(page, "shell"):
            command = typer.main.get_command(app)
            while hasattr(command, "commands"):
                command = command.commands[arguments.pop(0)]
            command.make_context(page.name, arguments)


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
