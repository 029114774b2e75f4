"""The list of real files, the command that fetches them, and what tests do without them."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest

from benchmarks import real_files
from benchmarks.real_files import WHY_NOT_FETCHED, RealFile, listing
from ftc_assets_tests.support import corpus
from ftc_assets_tests.support.publishers import Answer, in_turn

CONTENT = b"Date,Supplier,Amount\r\n3/4/24,Fen Paving,30000\r\n"
COMMIT = "0123456789" * 4
HERE = Path("corpus")


def pinned(file, form="whole", content=CONTENT):
    return RealFile(file, form, hashlib.sha256(content).hexdigest(), "fen/spend", COMMIT, f"data/{Path(file).name}")


@pytest.fixture
def fetch(ftc, monkeypatch, capsys):
    """Runs the command with this list, and gives its exit code and output."""

    def run(files, *folders):
        monkeypatch.setattr(real_files, "listing", lambda: files)
        monkeypatch.setattr(real_files, "CORPUS", HERE)
        with ftc.environment(), pytest.raises(SystemExit) as end:
            real_files.main(list(folders))
        return end.value.code, "".join(capsys.readouterr())

    return run


def fetched():
    return sorted(path.relative_to(HERE).as_posix() for path in HERE.rglob("*") if path.is_file())


def test_a_file_is_asked_for_at_its_commit_whatever_its_name_holds(fetch, publishers):
    publishers.serve("https://raw.githubusercontent.com/*", CONTENT)
    file = RealFile("spending/fen/may.csv", "whole", pinned("").sha256, "fen/spend", COMMIT, "a b/?c=1%20#.csv")
    assert fetch([file])[0] == 0
    assert (HERE / file.file).read_bytes() == CONTENT
    (request,) = publishers.requests
    assert request.url == f"https://raw.githubusercontent.com/fen/spend/{COMMIT}/a%20b/%3Fc%3D1%2520%23.csv"


def test_a_wrong_or_absent_file_is_named_and_not_kept_and_the_next_run_asks_only_for_those(fetch, publishers):
    files = [pinned(f"spending/fen/{name}.csv") for name in ("wrong", "absent", "right")]
    publishers.serve(files[0].url, CONTENT + b"\n")
    publishers.serve(files[2].url, CONTENT)
    code, said = fetch(files)
    assert (code, fetched()) == (1, ["spending/fen/right.csv"])
    assert "wrong.csv does not have the listed checksum" in said
    assert "absent.csv FAILED" in said

    publishers.serve("https://raw.githubusercontent.com/*", CONTENT)
    assert (fetch(files)[0], len(fetched()), len(publishers.asked_for("right.csv"))) == (0, 3, 1)


def test_a_file_that_was_changed_here_is_fetched_again(fetch, publishers):
    publishers.serve((file := pinned("casc/clubs.csv")).url, CONTENT)
    fetch([file])
    (HERE / file.file).write_bytes(CONTENT[:9])
    assert (fetch([file])[0], (HERE / file.file).read_bytes()) == (0, CONTENT)


def test_a_broken_download_goes_on_from_where_it_stopped(fetch, publishers):
    content, edition = CONTENT * 10_000, {"ETag": '"one"'}

    def rest(request):
        start = int(request.headers["Range"][6:-1])
        assert start > 0
        span = f"bytes {start}-{len(content) - 1}/{len(content)}"
        return Answer(content[start:], 206, edition | {"Content-Range": span})

    answers = in_turn(lambda _: Answer(content, headers=edition, hang_up_after=400_000), rest)
    publishers.serve((file := pinned("casc/clubs.csv", content=content)).url, lambda asked: answers(asked)(asked))
    assert (fetch([file])[0], (HERE / file.file).read_bytes()) == (0, content)


def test_files_that_no_repository_has_are_explained_and_never_asked_for(fetch, publishers):
    code, said = fetch([pinned(f"grants/{form}.csv", form) for form in WHY_NOT_FETCHED])
    assert (code, publishers.requests) == (0, [])
    assert "4 cannot be fetched" in said
    assert all(f"1 {reason}: grants (1)" in said for reason in WHY_NOT_FETCHED.values())


def test_only_the_named_folders_are_fetched_and_a_slip_is_refused(fetch, publishers):
    publishers.serve("https://raw.githubusercontent.com/*", CONTENT)
    files = [pinned("casc/clubs.csv"), pinned("hesa/providers.csv")]
    code, said = fetch(files, "heza")
    assert (code, "Choose from: casc, hesa" in said) == (2, True)
    assert (fetch(files, "hesa")[0], fetched()) == (0, ["hesa/providers.csv"])


def test_each_listed_file_is_pinned_or_has_a_reason():
    assert len({one.file for one in listing()}) == len(listing())
    for one in listing():
        assert len(one.sha256) == 64, one
        assert (len(one.commit) == 40 and one.path) if one.form == "whole" else one.form in WHY_NOT_FETCHED, one


@pytest.mark.slow
def test_the_real_list_fetches_the_real_files(fetch, publishers):
    whole = {unquote(one.url): corpus.real_file(one.file) for one in listing() if one.form == "whole"}
    publishers.serve(
        "https://raw.githubusercontent.com/*", lambda asked: Answer(whole[unquote(asked.url)].read_bytes())
    )
    code, said = fetch(listing())
    assert code == 0, said
    assert fetched() == sorted(one.file for one in listing() if one.form == "whole")


@pytest.mark.parametrize(
    ("ci", "folder", "outcome"),
    [
        ("true", "shared", pytest.fail),
        ("", "shared", pytest.skip),
        ("true", "absent", pytest.skip),
        ("true", "real-files", pytest.skip),
    ],
)
def test_a_missing_file_fails_only_in_ci_with_a_whole_corpus_at_hand(monkeypatch, ci, folder, outcome):
    Path("shared").mkdir()
    Path("real-files").mkdir()
    monkeypatch.setenv("CI", ci)
    for name, path in {"SHARED": folder, "CORPUS": f"{folder}/corpus", "FETCHED": "real-files"}.items():
        monkeypatch.setattr(corpus, name, Path(path))
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception)) as stopped:
        corpus.real_file("casc/cascs.csv")
    assert stopped.type is outcome.Exception


@pytest.mark.slow
def test_ci_fails_when_the_shared_folder_lacks_its_corpus(tmp_path):
    root = Path(__file__).parents[2]
    assert "export CI=true" in (root / ".ci/run").read_text()
    command = [sys.executable, "-m", "pytest", "-q", "ftc_assets_tests/sources/spending/test_real_pages.py"]
    env = os.environ | {"CI": "true", "FTC_TEST_SHARED": str(tmp_path)}
    done = subprocess.run(command, cwd=root, env=env, capture_output=True, text=True)
    assert (done.returncode, "CI may skip no test of real files" in done.stdout) == (1, True), done.stdout
