"""The Förderdatenbank as a source, with two routes to the same records."""

from collections.abc import Sequence
from datetime import timedelta

import pandas as pd
import pyarrow as pa

from ftc_assets.fetching.walls import CHALLENGE, is_challenge
from ftc_assets.ingestion.checks import Profile
from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.ingestion.source import Source
from ftc_assets.pipeline.about import Cadence, Licence
from ftc_assets.pipeline.code import code_version
from ftc_assets.reading.files import InputFile, Kind, decode
from ftc_assets.reading.rows import Rows
from ftc_assets.schema.funding import EXPORT_ONLY, FUNDING_RECORD
from ftc_assets.settings import FUNDING_LICENCE, FUNDING_LICENCE_URL
from ftc_assets.sources.foerderdatenbank import site
from ftc_assets.sources.foerderdatenbank.categories import CATEGORIES
from ftc_assets.sources.foerderdatenbank.crawl import VISITS_FOLDER, crawl, read_crawl
from ftc_assets.sources.foerderdatenbank.documents import MAX_DOCUMENT_BYTES, PROGRAMME_FOLDER
from ftc_assets.sources.foerderdatenbank.errors import UnreadableProgrammeError
from ftc_assets.sources.foerderdatenbank.export import read_export
from ftc_assets.sources.foerderdatenbank.pages import read_programme
from ftc_assets.sources.foerderdatenbank.programme import Harvest, credit
from ftc_assets.wording import counted

EXPORT = Part("export", marker=r"<document\b", members=PROGRAMME_FOLDER.replace("/", r"[/\\]") + r".*\.xml$")
PAGES = Part("pages", marker=r"<html\b", members=rf"^{VISITS_FOLDER}\d+\.json$", replaces=EXPORT.name)

MOST_LOST_IN_A_RUN = 100
"""How many programmes may go before a load is held back. One to three go in a normal week."""


def download(downloader: Downloader) -> None:
    if downloader.settings.funding_reader == "crawl" and not downloader.settings.sample:
        crawl(downloader, PAGES)
    else:
        downloader.fetch(site.EXPORT_URL, EXPORT, name="export.zip")


def parse(load: Load) -> None:
    export, pages = load.files(EXPORT), load.files(PAGES)
    if export and pages:
        raise pages[0].unreadable(f"cannot be read together with {export[0].name}: give the export or pages, not both")
    load.edition = PAGES.name if pages else EXPORT.name
    harvest = _read_pages(pages) if pages else read_export(export)
    load.notes += [f"{oddity} ({counted(count, 'time')})" for oddity, count in harvest.oddities.items()]
    files = pages or export
    _emit(load, harvest, files[0].name if len(files) == 1 else f"the set of {len(files):,} files")


def _read_pages(files: Sequence[InputFile]) -> Harvest:
    harvest = Harvest()
    for file in files:
        if file.kind is Kind.ZIP:
            read_crawl(file, harvest)
        elif is_challenge(file.head):
            raise file.unreadable(f"is {CHALLENGE}")
        else:
            try:
                read_programme(decode(file.read_bytes(MAX_DOCUMENT_BYTES)), harvest)
            except UnreadableProgrammeError as problem:
                raise file.unreadable(str(problem)) from problem
    return harvest


def _emit(load: Load, harvest: Harvest, file: str) -> None:
    reader = f"{load.edition} {code_version(parse)}"
    for record in harvest.records:
        if "checksum" in record:
            record["license_info"] = credit(record["title"], record["url"], load.settings)
            record |= {"reader": reader, "first_reader": reader, "first_checksum": record["checksum"]}
    frame = pa.Table.from_pylist(harvest.records, FUNDING_RECORD.arrow).to_pandas(types_mapper=pd.ArrowDtype)
    problems = pa.array(harvest.problems, pa.large_string())
    # Both routes count towards one profile, so that a load is checked against the last even across a switch.
    rows = load.measured(EXPORT.name, file, Rows.build(file, (), {}, range(1, len(frame) + 1), problems))
    load.emit(FUNDING_RECORD, dict(frame.items()), rows)
    profile = load.profiles[EXPORT.name]
    profile.most_lost = MOST_LOST_IN_A_RUN
    for column in EXPORT_ONLY:
        del profile.fields[column.name]
    if load.edition == EXPORT.name:
        # A long text that has lost one of its parts to a renaming is still there, so its own count shows nothing.
        load.profiles["properties"] = Profile(file=file, fields=harvest.properties)
        if not any(profile.fields[category.column] for category in CATEGORIES):
            load.doubts.append(f"{file} gives no programme a type, subject, region or kind of applicant")


FOERDERDATENBANK = Source(
    name=site.NAME,
    title="Förderdatenbank",
    description="The funding programmes of Germany's federal government and states, and of the EU.",
    publisher=site.PUBLISHER,
    website=site.ROOT,
    licence=Licence(FUNDING_LICENCE, FUNDING_LICENCE_URL),
    cadence=Cadence("0 2 */2 * *", timedelta(days=2), once_a_day=True),
    megabytes=50,
    group="funding",
    parts=(EXPORT, PAGES),
    download=download,
    parse=parse,
    tables=(FUNDING_RECORD,),
    settings=("funding_licence", "funding_licence_url"),
)
