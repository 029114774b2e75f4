"""Fetches and reads Companies House's snapshot of persons with significant control."""

import re
from collections import Counter
from datetime import date, timedelta
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ftc_assets import sdk
from ftc_assets.ingestion.checks import Profile
from ftc_assets.ingestion.pieces import lack, measure_piece
from ftc_assets.reading.files import InputFile
from ftc_assets.reading.identifiers import company_number
from ftc_assets.reading.values import as_mask, each_distinct
from ftc_assets.sources.ownership import filings
from ftc_assets.sources.ownership.reduction import FILED, reduce_file
from ftc_assets.sources.ownership.tables import FILED_HOLDING

PAGE = "https://download.companieshouse.gov.uk/en_pscdata.html"
PIECE = re.compile(r"psc-snapshot-(?P<day>\d{4}-\d\d-\d\d)_(?P<number>\d{1,3})of(?P<of>\d{1,3})", re.IGNORECASE)
# A stored file has been reduced to Parquet.
SNAPSHOT = sdk.Part("snapshot", "psc-snapshot|significant-control-snapshot", marker=r'^PAR1|"company_number"\s*:')

_EARLIEST_YEAR = 1844
"""When companies were first registered."""
_ROWS_AT_ONCE = 100_000


def download(downloader: sdk.Downloader) -> None:
    pieces = {url: found for url in downloader.http.links(PAGE) if (found := PIECE.search(url))}
    if not pieces:
        raise sdk.FetchError(f"{PAGE} is an HTML page with no links to psc-snapshot-DATE_1ofN.zip and so on.")
    day = max(piece["day"] for piece in pieces.values())
    urls = {int(piece["number"]): url for url, piece in pieces.items() if piece["day"] == day}
    if missing := lack(PIECE, urls.values()):
        raise sdk.FetchError(f"{PAGE} {missing}.")
    for number in sorted(urls)[: 1 if downloader.is_probe else None]:
        downloader.fetch(urls[number], SNAPSHOT)


def parse(load: sdk.Load) -> None:
    files = load.files(SNAPSHOT)
    if fault := _fault_of_set([file.name if PIECE.search(file.name) else file.outer_name for file in files]):
        load.gaps.append(f"the set of files {fault}; give every part of one day's snapshot, once, in one command")
    unknown, sums = Counter[str](), Counter[str]()
    for file in files:
        reduced = _reduced(load, file)
        counts = reduced.select(["record", "number"]).group_by("record").aggregate([("number", "sum")])
        own = Counter({row["record"]: row["number_sum"] or 0 for row in counts.to_pylist()})
        sums.update(own)
        measure_piece(load, PIECE, file.outer_name, own["lines"])
        for batch in reduced.filter(pc.field("record") == "holding").to_batches(_ROWS_AT_ONCE):
            rows = sdk.Rows.build(file.name, FILED, {name: batch[name] for name in FILED}, batch["number"].to_numpy())
            _emit(load, load.measured("holdings", file.name, rows))
            for natures, count in rows["natures"].value_counts().items():
                unknown.update(dict.fromkeys(filings.unknown_codes(str(natures)), count))
    load.profiles[SNAPSHOT.name] = Profile(file=files[0].name if len(files) == 1 else "it", records=sums["lines"])
    if sums["totals"] > sums["lines"]:
        load.notes.append(
            f"the files have {sums['lines']:,} lines, but say that the snapshot has {sums['totals']:,} persons with "
            "significant control, so a company with no owner here may have one"
        )
    if unknown:
        codes = ", ".join(f"{code} ({count:,})" for code, count in unknown.most_common(5))
        load.notes.append(f"these natures of control are not known, and make no parent: {codes}")


def _fault_of_set(names: list[str]) -> str | None:
    numbers = [int(piece["number"]) for name in names if (piece := PIECE.search(name))]
    return lack(PIECE, names) or ("has records twice over" if 0 < len(set(numbers)) < len(names) else None)


def _reduced(load: sdk.Load, file: InputFile) -> pa.Table:
    """Stored files are reduced already, but not those that `ftc parse` is given."""
    path = file.path
    if not file.is_parquet:
        reduce_file(file, path := load.scratch / "reduced.parquet")
    wanted = pc.field("record").isin(["holding", "lines", "totals"])
    return pq.read_table(path, columns=["record", "number", *FILED], filters=wanted).combine_chunks()


def _emit(load: sdk.Load, rows: sdk.Rows) -> None:
    child = rows.checked("company_number", company_number(rows["company_number"]), "a company number", required=True)
    jurisdiction, natures = filings.jurisdictions(rows), rows["natures"].fillna("")
    day = partial(_plausible_day, load.day + timedelta(days=1))
    columns = {
        "child_id": sdk.org_id("GB-COH", child),
        "owner_name": sdk.values.one_line(rows["name"]),
        "owner_number": rows["registration_number"],
        "country": rows["country_registered"].fillna(rows["address_country"]),
        "jurisdiction": jurisdiction,
        "stated_id": filings.stated_ids(rows).mask(as_mask(jurisdiction == "abroad")),
        "control": each_distinct(natures, filings.control),
        "natures": each_distinct(natures, str.split, sdk.TEXTS),
        "notified": each_distinct(rows["notified_on"], day, sdk.DATE),
        "ceased": rows["ceased_on"].notna() | as_mask(rows["ceased"] == "true"),
        "ceased_on": each_distinct(rows["ceased_on"], day, sdk.DATE),
    }
    load.emit(FILED_HOLDING, columns, rows)


def _plausible_day(latest: date, text: str) -> date | None:
    """A mistyped date costs only itself, since setting its row aside would lose an owner."""
    try:
        day = date.fromisoformat(text)
    except ValueError:
        return None
    return day if day.year >= _EARLIEST_YEAR and day <= latest else None
