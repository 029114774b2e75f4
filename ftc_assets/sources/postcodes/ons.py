"""The ONS's bulk files: the National Statistics Postcode Lookup (NSPL) or the Postcode Directory (ONSPD)."""

import re
from datetime import timedelta

from ftc_assets import clock
from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.ingestion.source import Source
from ftc_assets.pipeline.about import OGL, Cadence
from ftc_assets.reading import values
from ftc_assets.reading.files import InputFile
from ftc_assets.reading.layout import Layout
from ftc_assets.reading.tables import read_rows
from ftc_assets.schema.postcodes import AREA_KINDS, LISTED_POSTCODE, NORTHERN_IRISH
from ftc_assets.sources.postcodes.area_names import area_names
from ftc_assets.sources.postcodes.editions import newest_edition
from ftc_assets.sources.postcodes.rows import postcode_columns

_REQUIRED = ("pcds", "laua", "lat", "long")
LAYOUT = Layout(
    _REQUIRED,
    ("dointr", "doterm", *(kind for kind in AREA_KINDS if kind not in _REQUIRED)),
    # Since August 2025 a column's name has a year that moves with each edition. A census's year does not move.
    spellings={
        **{kind: f"{kind}cd" if kind[-1].isdigit() else rf"{kind}\d\d(cd)?" for kind in AREA_KINDS},
        "pcds": r"pcd[278]?",
        "cty": r"cty\d\dcd|oscty",
        "laua": r"lad\d\dcd|oslaua",
        "ward": r"wd\d\dcd|osward",
        "parish": r"par(ncp)?\d\dcd",
        "npark": r"npark\d\dcd|park",
        "sicbl": r"sicbl\d\dcd|ccg",
        "icb": r"icb\d\dcd|stp",
        "lep1": r"lep\d\dcd1",
        "lep2": r"lep\d\dcd2",
    },
)
POSTCODES = Part("postcodes", r"^(NSPL|ONSPD)\w*\.csv$", LAYOUT, marker=r"\bpcds\b")
NAMES = Part("names", r"names.and.codes|^IMD.lookup|_LU\.", marker=r"\b(\w+)CD\b.*\b\1NM\b")
_ONE_AREA = re.compile(r"_UK_[A-Z]{1,2}\.csv$", re.IGNORECASE)


def download(downloader: Downloader) -> None:
    url, name = newest_edition(downloader.http, downloader.settings.postcode_product)
    downloader.fetch(url, POSTCODES, name=name)


def parse(load: Load) -> None:
    names = area_names(load.files(NAMES))
    if not load.files(NAMES):
        load.notes.append("only regions and countries have names, as the lists in the zip's Documents were not given")
    left_out = 0
    for file in _one_copy(load.files(POSTCODES)):
        for rows in read_rows(file, LAYOUT, load.scratch):
            load.measured(POSTCODES.name, file.name, rows)
            if not load.settings.ni_postcodes:
                northern_irish = values.is_any(rows["pcds"].str.slice(0, 2), NORTHERN_IRISH)
                left_out += int(northern_irish.sum())
                rows = rows.only(~northern_irish)
            load.emit(LISTED_POSTCODE, postcode_columns(rows, names), rows)
    if left_out:
        load.notes.append(f"{left_out:,} Northern Irish postcodes are left out, as FTC_NI_POSTCODES is off")


def _one_copy(files: list[InputFile]) -> list[InputFile]:
    """The files to read. The zip holds its data whole, and again in a file for each postcode area."""
    return [file for file in files if not _ONE_AREA.search(file.name)] or files


SOURCE = Source(
    name="postcodes",
    title="National Statistics Postcode Lookup",
    description="Every UK postcode, live or terminated, with its position and the areas that it lies in.",
    publisher="Office for National Statistics",
    website="https://geoportal.statistics.gov.uk/",
    licence=OGL,
    credit=(
        f"Contains OS data © Crown copyright and database right {clock.now().year}. "
        f"Contains Royal Mail data © Royal Mail copyright and database right {clock.now().year}. "
        "Source: Office for National Statistics licensed under the Open Government Licence v.3.0."
    ),
    # Editions come late in February, May, August and November.
    cadence=Cadence("0 7 9 3,6,9,12 *", timedelta(days=92)),
    megabytes=185,
    is_used=lambda settings: settings.sample or not settings.pc_url,
    parts=(POSTCODES, NAMES),
    download=download,
    parse=parse,
    tables=(LISTED_POSTCODE,),
    settings=("ni_postcodes",),
)
