import gc
import os
import re
import shutil
import sys

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from ftc_assets.settings import Settings
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.publishers import Publishers
from ftc_assets_tests.support.s3 import S3Server

settings.register_profile(
    "quick", derandomize=True, max_examples=30, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# A developer's own stores, keys and proxies must be out of the tests' reach.
for variable in list(os.environ):
    if re.match(r"(?i)(FTC_(?!TEST_)|PC_|ES_|MONGO_|DB_URI|DAGSTER_|AWS_|(http|https|all)_proxy)", variable):
        del os.environ[variable]
os.environ |= {"AWS_EC2_METADATA_DISABLED": "true", "DAGSTER_DISABLE_TELEMETRY": "1"}
Settings.model_config["env_file"] = None
# As the command does. With so many modules loaded, each full collection takes as long as a small test.
gc.set_threshold(200_000)


def pytest_ignore_collect(collection_path):
    """Windows has no process groups, fork server or SIGKILL, which these tests use to stop the product."""
    if sys.platform == "win32" and collection_path.match("test_*.py"):
        uses_them = re.search(r"SIGKILL|SIGINT|killpg|support\.crash", collection_path.read_text("utf-8"))
        return bool(uses_them or collection_path.parent.name in ("deployment", "docs")) or None
    return None


SLOW_FOLDERS = {"deployment", "orchestration", "outside", "servers", "simulation"}
"""All their tests start Dagster or servers, or build a store many times over."""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name in SLOW_FOLDERS:
            item.add_marker("slow")


def pytest_configure(config):
    """Slow tests are left out of a plain `pytest`, but not when a file or marker is asked for."""
    if config.args_source is pytest.Config.ArgsSource.TESTPATHS and not config.option.markexpr:
        config.option.markexpr = "not slow"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def publishers():
    server = Publishers()
    yield server
    server.close()


@pytest.fixture(scope="session")
def s3_server():
    server = S3Server()
    yield server
    server.close()


@pytest.fixture
def bucket(s3_server, tmp_path):
    """An empty bucket. Add its `env` to a driver's."""
    return s3_server.new_bucket(tmp_path / "workspace")


@pytest.fixture
def ftc(tmp_path, publishers):
    """An empty store, whose requests go to `publishers`."""
    return Ftc(tmp_path / "store", publishers.url)


@pytest.fixture(scope="session")
def sample(tmp_path_factory, worker_id):
    """The whole sample, built once for all tests. They must not change it."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared if worker_id == "master" else shared.parent
    driver = Ftc(shared / "sample-store")
    driver.env["FTC_SAMPLE"] = "1"
    with FileLock(shared / "sample-store.lock"):
        if not driver.home.exists():
            driver.build()
    return driver


@pytest.fixture
def sample_copy(sample, tmp_path):
    """A copy of the built sample that a test may change."""
    driver = Ftc(shutil.copytree(sample.home, tmp_path / "sample-copy"))
    driver.env["FTC_SAMPLE"] = "1"
    return driver
