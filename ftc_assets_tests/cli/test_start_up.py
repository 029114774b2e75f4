import json
import subprocess
import sys

from ftc_assets_tests.support.identity import publish, record, relink

SCRIPT = """
import contextlib, pathlib, sys
from ftc_assets.cli import app
from ftc_assets.queries import outlines
outlines.CACHE = pathlib.Path(sys.argv[1])
for command in ["show 1234", "show 900001", "search harbour --source ccew", "status"]:
    with contextlib.suppress(SystemExit):
        app(command.split())
print([name for name in ("pandas", "xlsxwriter", "ftc_assets.sources.registers.ccew") if name in sys.modules])
"""


def test_quick_commands_import_the_parsers_once_for_each_version_of_the_code(ftc, tmp_path):
    publish(ftc, [record("GB-CHC-900001", "Harbour Rescue", spider="ccew")])
    relink(ftc, index=True)
    cache = tmp_path / "outlines.json"

    def run():
        with ftc.environment():
            done = subprocess.run([sys.executable, "-c", SCRIPT, cache], capture_output=True, text=True, check=True)
        *answers, imported = done.stdout.splitlines()
        return answers, done.stderr, imported

    cache.write_text(json.dumps({"code": "of another version", "outlines": {}}))
    first, second = run(), run()
    assert "ccew, ccni" in first[1]
    assert second[:2] == first[:2]
    assert "registers.ccew" in first[2]
    assert second[2] == "[]"
