import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from ftc_assets_tests.support.servers import address, postgres_database

REPOSITORY = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def compose(tmp_path_factory):
    """Runs `docker compose config`, with every profile, beside a `.env` that holds the given text."""

    def config(dotenv):
        folder = tmp_path_factory.mktemp("compose")
        shutil.copy(REPOSITORY / "docker-compose.yml", folder)
        (folder / ".env").write_text(dotenv)
        command = [*shlex.split(address("COMPOSE")), "--profile", "*", "config", "--format", "json"]
        return subprocess.run(command, cwd=folder, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)

    return config


@pytest.fixture(scope="session")
def services(compose):
    result = compose("POSTGRES_PASSWORD=chosen-by-the-user")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["services"]


@pytest.fixture
def deployment(services, tmp_path):
    with Deployment(services, tmp_path) as deployment:
        yield deployment


class Deployment(ExitStack):
    """The compose file's own commands and settings, as processes. Only addresses and folders are replaced."""

    def __init__(self, services, folder):
        super().__init__()
        self.services = services
        self.folder = folder
        self.processes = []
        (home := folder / "dagster").mkdir()
        shutil.copy(REPOSITORY / "deploy/dagster.yaml", home)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.env = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "FTC_SAMPLE": "1",
            "FTC_MIRROR": "http://127.0.0.1:9",
            "DB_URI": self.enter_context(postgres_database()),
            "DAGSTER_HOME": str(home),
            "DAGSTER_POSTGRES_URL": self.enter_context(postgres_database()).replace(":", "+psycopg2:", 1),
            "DAGSTER_WEBSERVER_HOST": "127.0.0.1",
            "DAGSTER_WEBSERVER_PORT": str(self.port),
        }

    def start(self, service, command=None):
        """In a working folder of its own."""
        (folder := self.folder / f"{service}-{len(self.processes)}").mkdir()
        shutil.copy(REPOSITORY / "workspace.yaml", folder)
        env = self._environment(service) | {"FTC_WORKSPACE": str(folder / "workspace")}
        with (folder / "log").open("w") as log:
            command = command or self.services[service]["command"]
            process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log, start_new_session=True)
        self.processes.append(process)
        self.callback(_stop, process)
        return process

    def healthy(self, service):
        kind, *command = self.services[service]["healthcheck"]["test"]
        command = command if kind == "CMD" else ["sh", "-c", command[0].replace("$$", "$")]
        return subprocess.run(command, env=self._environment(service), capture_output=True).returncode == 0

    def wait_for(self, condition, seconds=600):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, self.logs()
            assert not any(process.poll() for process in self.processes), self.logs()
            time.sleep(1)

    def logs(self, whole=False):
        start = 0 if whole else -3000
        return "\n".join(f"== {log.parent.name}\n{log.read_text()[start:]}" for log in self.folder.glob("*/log"))

    def _environment(self, service):
        return os.environ | self.services[service]["environment"] | self.env


def _stop(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
