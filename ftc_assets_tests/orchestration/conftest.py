import dagster as dg
import pytest

from ftc_assets_tests.support.dagster_ui import DagsterUi


@pytest.fixture
def instance():
    with dg.DagsterInstance.ephemeral() as ephemeral:
        yield ephemeral


@pytest.fixture
def ui(ftc, tmp_path):
    with DagsterUi(ftc, tmp_path / "dagster-home") as ui:
        yield ui
