"""When Northern Irish charities were removed. Only each one's own page says, so snapshots keep the answers."""

import logging
import re
from datetime import date
from functools import partial

from ftc_assets.errors import NotFoundError
from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.lookups import LookUp, Row
from ftc_assets.ingestion.parts import Part
from ftc_assets.reading import values
from ftc_assets.reading.dates import parse_date
from ftc_assets.reading.identifiers import digits
from ftc_assets.reading.layout import Layout
from ftc_assets.reading.rows import Rows
from ftc_assets.reading.tables import read_rows
from ftc_assets.reading.values import Values
from ftc_assets.schema.table import DATE, TEXT, TIMESTAMP, Column, Table

log = logging.getLogger(__name__)

NUMBER, DAY = "Reg charity number", "Date removed"
REMOVALS = Part("removal dates", "^removal-dates", Layout((NUMBER, DAY)))

_ANSWER = Table(
    "ccni_removal",
    "What each removed charity's page said",
    (
        Column("number", TEXT, "Charity number"),
        Column("removed", DATE, "When it was removed, if the page says"),
        Column("asked_at", TIMESTAMP, "When it was asked (UTC)"),
    ),
    key=("number",),
    internal=True,
)
_LOOK_UP = LookUp(_ANSWER, "ccni/removals", stands="removed IS NOT NULL OR recent", rationed=False)


def look_up(downloader: Downloader, charities: Part, search_page: str) -> None:
    """Ask for each date that is not yet known. If the site stops answering, the next run goes on from there."""
    export, earlier = _read(downloader, charities), _read(downloader, REMOVALS)
    removed = sorted(set(digits(export[NUMBER], 6, "NIC")[values.is_any(export["Status"], "Removed")].dropna()))
    known = dict(zip(earlier[NUMBER], earlier[DAY], strict=True))
    page = f"{search_page}charity-details-page/"
    run, unknown = downloader.run, [number for number in removed if number not in known]
    if (report := _LOOK_UP.update(run, unknown, partial(_ask, downloader, page))) and report.failure:
        log.warning("ccni: some removal dates are left for the next run: %s", report.failure)
    known |= {row["number"]: row["removed"] for row in _LOOK_UP.answers(run).to_pylist() if row["removed"]}
    file = run.scratch / "removal-dates.csv"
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


def _ask(downloader: Downloader, page: str, question: Row) -> Row:
    return {"removed": _removal_date(downloader, f"{page}?regId={question['number']}&subId=0")}


def _removal_date(downloader: Downloader, url: str) -> date | None:
    try:
        notice = downloader.http.page(url).select_one('div[class*="purpose--removed"]')
    except NotFoundError:
        return None
    found = re.search(r"\b\d{1,2}\s+[A-Za-z]+\s+\d{4}\b", notice.get_text(" ")) if notice else None
    return parse_date(found[0]) if found else None
