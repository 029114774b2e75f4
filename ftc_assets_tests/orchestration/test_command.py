"""How `ftc run` and `ftc ui` use Dagster."""

import signal
import socket
import sys
import threading

import pytest

from ftc_assets.orchestration.instance import open_instance
from ftc_assets_tests.support.charities import URL, as_csv, charities, offer
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.publishers import Answer, main_reply


def steps_of_runs(ftc):
    with open_instance(ftc.store) as instance:
        return [set(run.step_keys_to_execute) for run in reversed(instance.get_runs())]


def test_one_source_is_parsed_while_another_is_still_downloading(ftc, publishers):
    def once_oscr_is_loaded(_):
        for _ in range(3000):
            if ftc.store.manifest().dataset("oscr/parsed").load:
                return Answer(as_csv(charities(2)).encode())
            threading.Event().wait(0.02)
        return Answer(status=500)

    def once_ccni_is_asked(_):
        return Answer(main_reply("oscr").body()) if asked.wait(60) else Answer(status=500)

    asked, store = threading.Event(), ftc.store
    publishers.serve_sample("oscr")
    publishers.serve(main_reply("oscr").url, once_ccni_is_asked)
    publishers.serve(URL, lambda request: asked.set() or once_oscr_is_loaded(request))
    result = ftc("run", "ccni", "oscr", "--only")
    assert result.exit_code == 0, result.output
    assert store.manifest().dataset("ccni/parsed").load.records == 2


def test_steps_with_nothing_to_do_are_left_out_of_the_run(ftc, publishers, tmp_path):
    offer(publishers, charities(30))
    publishers.serve_sample("oscr")
    for _ in range(2):
        assert ftc("run", "ccni", "oscr", "--only").exit_code == 0
    (saved := tmp_path / "saved.csv").write_text(as_csv(charities(31)))
    ftc("add", "ccni", saved)
    assert ftc("run", "ccni", "oscr", "--only").exit_code == 0

    first, after_adding = steps_of_runs(ftc)
    assert after_adding == {step for step in first if step.startswith("ccni")} < first
    assert ftc.value("SELECT count(*) FROM organisation WHERE spider = 'ccni'") == 31


def test_what_is_stored_builds_offline_though_the_last_download_failed(ftc, publishers):
    offer(publishers, charities(2))
    ftc.build("ccni", only=True)
    publishers.serve(URL, status=500)
    assert ftc.attempt("ccni", only=True, fresh=True)
    assert ftc("run", "ccni", "--only", "--offline").exit_code == 0
    assert "ccni/download" in ftc.store.manifest().failures


@pytest.mark.skipif(sys.platform == "win32", reason="Only a console can send Ctrl-C there")
def test_ctrl_c_ends_a_run_with_one_line_and_blames_no_source(ftc, publishers):
    asked, over = threading.Event(), threading.Event()
    publishers.serve(URL, lambda _: asked.set() or (over.wait(120) and Answer()))
    with ftc.spawn("run", "ccni", "--only") as process:
        assert asked.wait(120)
        process.send_signal(signal.SIGINT)
        output = process.communicate(timeout=60)[0]
    over.set()

    assert process.returncode == 130
    assert output.splitlines()[-1].startswith("Stopped.")
    assert "dagster" not in output.lower().replace(str(ftc.home).lower(), "")
    assert not ftc.store.manifest().failures
    with open_instance(ftc.store) as instance:
        assert [run.status.value for run in instance.get_runs()] == ["CANCELED"]


def test_a_damaged_run_history_is_named(ftc, publishers):
    offer(publishers, charities(2))
    ftc("run", "ccni", "--only")
    (file := ftc.home / "dagster/history/runs.db").write_bytes(file.read_bytes()[:5000])
    result = ftc("run", "ccni", "--only")
    assert result.exit_code == 1
    assert f"run history is damaged: {file}" in result.stderr
    assert "ftc doctor --repair" in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such name")
def test_a_store_may_have_a_name_that_means_something_in_a_url(publishers, tmp_path):
    ftc = Ftc(tmp_path / "stores" / "100% sure?#1", publishers.url)
    ftc.env["FTC_WORKSPACE"] = str(tmp_path / "workspace")
    offer(publishers, charities(2))
    result = ftc("run", "ccni", "--only")
    assert result.exit_code == 0, result.output
    assert list(ftc.home.parent.iterdir()) == [ftc.home]


def test_the_ui_refuses_a_busy_port(ftc):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        result = ftc("ui", "--port", port := busy.getsockname()[1])
    assert result.exit_code == 1
    assert f"Port {port} cannot be used" in result.stderr
