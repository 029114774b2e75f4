import shutil

import pytest

from ftc_assets.matching.parties.steps import STEPS
from ftc_assets.pipeline.attempt import run_step
from ftc_assets.pipeline.step import Options
from ftc_assets.settings import Settings
from ftc_assets_tests.support.driver import Ftc
from ftc_assets_tests.support.publishers import Publishers

PAYMENTS = """Date,Supplier,Amount,Currency
01/04/2026,KESTREL DIGITAL SERVICES LTD,60000,GBP
02/04/2026,KESTREL DIGITAL SERVICES LTD,50000,USD
03/04/2026,Calder Bridge Engineering plc,40000,GBP
04/04/2026,Kestrel Digital,30000,GBP
05/04/2026,Thornbury Rail,45000,GBP
06/04/2026,Ormskirk Lantern Hire,26000,GBP
07/04/2026,REDACTED,25000,GBP
08/04/2026,Helen Ashgrove,25000,GBP
09/04/2026,09900203,25000,GBP
"""


class Books(Ftc):
    def rerun(self, *steps, **options):
        """Run these matching steps, or all of them, and give each one's outcome by its short name."""
        with self.environment():
            settings = Settings.load()
            return {
                step.name.partition("/")[2]: run_step(step, settings, Options(**options)) for step in steps or STEPS
            }

    def verdict(self, supplier):
        (row,) = self.sql("FROM supplier_match WHERE supplier = $name", name=supplier)
        return row["match_status"], row["match_id"], row["match_method"]


@pytest.fixture(scope="session")
def _built_books(tmp_path_factory):
    folder, server = tmp_path_factory.mktemp("books"), Publishers()
    server.serve_sample("companies")
    driver = Ftc(folder / "store", server.url)
    driver.build("companies", only=True)
    server.close()
    (folder / "april.csv").write_text(PAYMENTS)
    assert driver("add", "spending", folder / "april.csv", "--publisher", "hm-treasury").exit_code == 0
    driver.build("companies", "spending", offline=True)
    return driver.home


@pytest.fixture
def books(_built_books, tmp_path, publishers):
    """A store with the sample's companies and `PAYMENTS`, matched, whose requests go to `publishers`."""
    return Books(shutil.copytree(_built_books, tmp_path / "books"), publishers.url)
