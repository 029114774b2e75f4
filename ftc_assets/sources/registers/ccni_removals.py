"""When Northern Irish charities were removed. Only each one's own page says, so snapshots keep the answers."""

import logging
import re

from ftc_assets.errors import FetchError, NotFoundError
from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.reading import values
from ftc_assets.reading.dates import parse_date
from ftc_assets.reading.identifiers import digits
from ftc_assets.reading.layout import Layout
from ftc_assets.reading.rows import Rows
from ftc_assets.reading.tables import read_rows
from ftc_assets.reading.values import Values

log = logging.getLogger(__name__)

NUMBER, DAY = "Reg charity number", "Date removed"
REMOVALS = Part("removal dates", "^removal-dates", Layout((NUMBER, DAY)))


def look_up(downloader: Downloader, charities: Part, search_page: str) -> None:
    """Ask for each date that is not yet known. If the site stops answering, the next run goes on from there."""
    export, earlier = _read(downloader, charities), _read(downloader, REMOVALS)
    removed = sorted(set(digits(export[NUMBER], 6, "NIC")[values.is_any(export["Status"], "Removed")].dropna()))
    known = dict(zip(earlier[NUMBER], earlier[DAY], strict=True))
    page = f"{search_page}charity-details-page/"
    try:
        for number in removed:
            if number not in known and (day := _removal_date(downloader, f"{page}?regId={number}&subId=0")):
                known[number] = day
    except FetchError as error:
        log.warning("ccni: some removal dates are left for the next run: %s", error)
    file = downloader.run.scratch / "removal-dates.csv"
    lines = [f"{number},{known[number]}\n" for number in removed if number in known]
    file.write_text("".join([f"{NUMBER},{DAY}\n", *lines]), "utf-8")
    downloader.attach(file, page, REMOVALS)


def dates(load: Load, numbers: Values) -> Values:
    rows = load.read(REMOVALS)
    return values.matched(rows.date(DAY), digits(rows[NUMBER], 6, "NIC"), numbers)


def _read(downloader: Downloader, part: Part) -> Rows:
    assert part.layout is not None
    if file := downloader.latest(part):
        return Rows.concat(list(read_rows(file, part.layout, downloader.run.scratch)))
    return Rows.from_records("", part.layout.columns, [])


def _removal_date(downloader: Downloader, url: str) -> str | None:
    try:
        notice = downloader.http.page(url).select_one('div[class*="purpose--removed"]')
    except NotFoundError:
        return None
    found = re.search(r"\b\d{1,2}\s+[A-Za-z]+\s+\d{4}\b", notice.get_text(" ")) if notice else None
    day = parse_date(found[0]) if found else None
    return day.isoformat() if day else None
