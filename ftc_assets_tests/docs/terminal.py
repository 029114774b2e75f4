"""A reader's terminal, in which every address that the docs give leads to a server of the test's own."""

import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
import tomllib
from contextlib import ExitStack, suppress
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

import psycopg
import requests
from celery import Celery

from ftc_assets.servers import sql
from ftc_assets_tests.docs.user_files import provide
from ftc_assets_tests.support.servers import address, place_on, postgres_database

ROOT = Path(__file__).parents[2]

NOT_RUN = re.compile(
    r"docker |dokku |kubectl |helm |git "  # They need an engine or another machine.
    r"|python3 -m venv |pip install |source |uv tool |pipx "  # They would change the tests' environment.
    r"|pytest|.*\.ci/"  # They run the tests.
    r"|python -m (benchmarks|ftc_assets\.matching\.training)"  # They take minutes, and training replaces the model.
)
_ONLY_A_SHELL_CAN = re.compile(r"[|<>$]")


class Terminal(ExitStack):
    """Skips the test when a command first needs a server that is not running."""

    def __init__(self, ftc, publishers, request):
        super().__init__()
        self.ftc, self._publishers, self._request = ftc, publishers, request
        self._stand_ins = {
            r"postgresql://ftc@localhost/ftc": lambda: self._place("postgres")["DB_URI"],
            r"postgresql\+psycopg2://\S+": self._dagster_database,
            r"(http://)?localhost:9200/charitysearch": lambda: "{ES_URL}/{ES_INDEX}".format(**ftc.env),
            r"http://localhost:9200": lambda: self._place("search")["ES_URL"],
            r"mongodb://\S+": lambda: self._place("mongo")["MONGO_URI"],
            r"redis://\S+": lambda: f"{address('REDIS')}/1",
            r"s3://my-bucket": self._bucket,
            r"https://s3\.example\.org": lambda: ftc.env["AWS_ENDPOINT_URL"],
            r"https://your-bucket\.example/data": self._public_zips,
            r"http://127\.0\.0\.1:8000": lambda: self._website,
            r"/opt/dagster": self._dagster_home,
            # A process for each of a hundred steps takes a minute.
            r"--select '\*'": lambda: "--select '*ccni/parsed'",
        }
        Path(".curlrc").write_text("fail-with-body\n")
        ftc.env |= {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "CURL_HOME": str(Path.cwd()),
            # An address that is not replaced meets a proxy on which nothing listens.
            **dict.fromkeys(["http_proxy", "https_proxy"], "http://127.0.0.1:9"),
            "no_proxy": "127.0.0.1",
        }

    def shell(self, block):
        for command in commands(block):
            if NOT_RUN.match(command):
                _check_without_running(command)
            else:
                self._run(self._on_loopback(command))

    def python(self, block):
        code = compile(self._on_loopback(block), "the docs", "exec")
        with self.ftc.environment():
            exec(code, {"__name__": "example"})

    def sql(self, block):
        if url := self.ftc.env.get("DB_URI"):
            with psycopg.connect(url) as connection:
                connection.execute(block)
        else:
            self.ftc.sql(block)

    def _run(self, command):
        words = shlex.split(command, comments=True)
        exported = words[0] == "export"
        words, settings = words[exported:], {}
        while words and re.match(r"\w+=", words[0]):
            settings.update([words.pop(0).split("=", 1)])
        kept = dict(self.ftc.env)
        self.ftc.env |= settings
        match words:
            case []:
                return
            case ["ftc", "serve" | "ui", *_]:
                with ExitStack() as running:
                    self._serve(words, running)
            case ["celery", *_]:
                with ExitStack() as running, Celery(broker=self.ftc.env["FTC_CELERY_BROKER"]) as app:
                    self._start(words, lambda: app.control.ping(limit=1), running)
            case ["ftc", *arguments] if not _ONLY_A_SHELL_CAN.search(re.sub(r"""(["']).*?\1""", "", command)):
                provide(arguments, self.ftc.home)
                result = self.ftc(*arguments, input="q\n")
                assert result.exit_code == 0, f"{command}\n{result.output}"
            case _:
                if words[0] == "alembic":
                    _copy_migrations()
                provide(words[1:], self.ftc.home)
                result = _bash(command, env=os.environ | self.ftc.env)
                assert result.returncode == 0, f"{command}\n{result.stdout}{result.stderr}"
        self.ftc.env = kept

    def _serve(self, words, running):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        url = f"http://127.0.0.1:{port}"
        self._start([*words, "--port", str(port)], lambda: _answers(url, words[1]), running)
        return url

    def _start(self, words, answers, running):
        with Path("server.log").open("w") as log:
            process = subprocess.Popen(words, env=os.environ | self.ftc.env, stdout=log, stderr=log, process_group=0)
        running.callback(_end, process)
        deadline = time.monotonic() + 300
        while not answers():
            assert process.poll() is None, Path(log.name).read_text()
            assert time.monotonic() < deadline, Path(log.name).read_text()
            time.sleep(0.2)

    def _on_loopback(self, text):
        replacements = list(self._stand_ins.values())
        pattern = "|".join(f"(?P<at{number}>{documented})" for number, documented in enumerate(self._stand_ins))
        text = re.sub(pattern, lambda found: replacements[int(found.lastgroup[2:])](), text)
        assert not re.search(r"//(\S+@)?localhost|localhost:", text), f"Give the test a server of its own for: {text}"
        return text

    @cached_property
    def _website(self):
        return self._serve(["ftc", "serve"], self)

    def _place(self, kind):
        settings = self.enter_context(place_on(kind, Path.cwd()))
        self.ftc.env |= settings
        return settings

    def _bucket(self):
        """It holds a copy of the store, moved as the docs say."""
        bucket = self._request.getfixturevalue("bucket")
        if not bucket.keys():
            for key in self.ftc.store.folder.keys(""):
                if not key.startswith("sample/"):
                    bucket.client.put_object(Bucket=bucket.name, Key=f"ftc/{key}", Body=self.ftc.store.folder.read(key))
        self.ftc.env |= bucket.env
        return f"s3://{bucket.name}"

    def _public_zips(self):
        for file in self.ftc.home.glob("published/**/*.zip"):
            self._publishers.serve(f"https://bucket.example/{file.name}", file)
        return f"{self._publishers.url}/bucket.example"

    def _dagster_database(self):
        return self.enter_context(postgres_database()).replace(":", "+psycopg2:", 1)

    def _dagster_home(self):
        (home := Path("dagster-home").absolute()).mkdir()
        shutil.copy(ROOT / "deploy/dagster.yaml", home)
        return str(home)


def commands(block):
    """A command ends at `&&`, or at a line's end outside quotation marks."""
    pieces = re.findall(r"""(?:'[^']*'|"[^"]*"|(?<!\S)#.*|\\\n|(?!&&).)+""", block.replace("&& ", "\n"))
    found = (piece.replace("\\\n", " ").strip().removeprefix(".venv/bin/") for piece in pieces)
    return [command for command in found if command and not command.startswith("#")]


def _check_without_running(command):
    """It is good shell, and the extras, modules and files of ours that it names exist."""
    assert _bash(command, "-n").returncode == 0, command
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert all(set(named.split(",")) <= extras.keys() for named in re.findall(r"\.\[(.*?)\]", command)), command
    assert all(map(find_spec, re.findall(r"python3? -m (\S+)", command))), command
    assert all((ROOT / path).exists() for path in re.findall(r"(?:deploy|\.ci)/[\w.]+", command)), command


def _answers(url, command):
    with suppress(requests.ConnectionError), requests.Session() as session:
        session.trust_env = False
        if command == "serve":
            return session.get(url).ok
        assets = session.post(f"{url}/graphql", json={"query": "{ assetNodes { assetKey { path } } }"})
        return "ccew" in assets.text
    return False


def _copy_migrations():
    """So that a new one is not written into the package."""
    shutil.copytree(Path(sql.__file__).with_name("migrations"), "migrations", dirs_exist_ok=True)
    Path("alembic.ini").write_text((ROOT / "alembic.ini").read_text().replace(f"{sql.__name__}:", "./"))


def _bash(command, *options, **keywords):
    return subprocess.run(
        ["bash", *options, "-o", "pipefail", "-c", command], capture_output=True, text=True, **keywords
    )


def _end(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
