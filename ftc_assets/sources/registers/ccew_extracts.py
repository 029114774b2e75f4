"""What the Charity Commission's extracts share."""

from collections.abc import Iterator

from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.reading.identifiers import digits, org_id
from ftc_assets.reading.layout import Layout
from ftc_assets.reading.rows import Rows
from ftc_assets.reading.values import Values

PUBLISHER = "Charity Commission for England and Wales"
PAGE = "https://register-of-charities.charitycommission.gov.uk/en/register/full-register-download"
DATA = "https://ccewuksprdoneregsadata1.blob.core.windows.net/data"
NUMBER, LINKED = "registered_charity_number", "linked_charity_number"


def extract(table: str, required: tuple[str, ...], optional: tuple[str, ...] = ()) -> Part:
    return Part(table, rf"^publicextract\.{table}\b", Layout(required, optional, quoted=False))


def fetch_extract(downloader: Downloader, part: Part, free_text: bool = True) -> None:
    """Fetches either edition. The txt one is smaller and quicker, but only JSON is sure to keep free text whole."""
    editions = ("json", "txt") if free_text else ("txt", "json")
    urls = [f"{DATA}/{edition}/publicextract.{part.name}.zip" for edition in editions]
    downloader.fetch_first(urls, part, optional=part is not downloader.source.parts[0])


def main_charities(rows: Rows) -> Rows:
    """The rows of main charities. Linked ones share their number, but nothing else of theirs is its own."""
    return rows.where(rows.checked(LINKED, digits(rows[LINKED]), "a number", required=True) == "0")


def charity_ids(rows: Rows) -> Values:
    return org_id("GB-CHC", rows.checked(NUMBER, digits(rows[NUMBER]), "a number", required=True))


def of_main_charities(load: Load, part: Part) -> Iterator[tuple[Rows, Values]]:
    """Batches of the part's rows, each with its charities' org ids."""
    for batch in load.batches(part):
        rows = main_charities(batch) if LINKED in batch.present else batch
        yield rows, charity_ids(rows)
