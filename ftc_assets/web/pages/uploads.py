"""Matches the names in an uploaded spreadsheet. Nothing of it outlives the request."""

import hashlib
import re
import secrets
import shutil
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import pyarrow as pa
from fastapi import APIRouter, Form, Request, Response, UploadFile

from ftc_assets.errors import FtcError
from ftc_assets.matching.columns import Match, match_cells
from ftc_assets.matching.matcher.answers import Matcher
from ftc_assets.matching.rows import Cells
from ftc_assets.matching.spreadsheets.returning import save
from ftc_assets.matching.spreadsheets.spreadsheet import Spreadsheet, read_spreadsheet
from ftc_assets.matching.stored import INDEX_STEP
from ftc_assets.queries.details import details_named, with_details
from ftc_assets.queries.unloaded import unloaded_registers
from ftc_assets.reading.files import InputFile, Kind
from ftc_assets.schema.bodies import BODY
from ftc_assets.web.downloads import download_file
from ftc_assets.web.editions import Edition
from ftc_assets.web.parameters import Current, Text
from ftc_assets.web.rendering import Json, render
from ftc_assets.web.safety import MAX_BODY_MB
from ftc_assets.web.upload_jobs import UploadJob, UploadJobs
from ftc_assets.wording import counted

MAX_ROWS = 20_000
MAX_UNPACKED_MB = 100
ROWS_TOGETHER = 1000

_LIMITS = {"max_rows": MAX_ROWS, "max_mb": MAX_BODY_MB}
_USE_THE_COMMAND = "`ftc match` takes such files"
_OWN_FORMAT = {".xlsx": "xlsx", ".xlsm": "xlsx", ".xls": "xlsx", ".ods": "ods"}
_jobs = UploadJobs()

router = APIRouter(include_in_schema=False)


@router.get("/match")
def form(request: Request, edition: Current) -> Response:
    return _form(request, edition, dict.fromkeys(["column", "postcode_column", "sheet", "filetype", "add"], ""))


@router.get("/match/progress/{ticket}")
async def progress(ticket: Text) -> Response:
    job = _jobs.with_ticket(ticket) or UploadJob(ticket)
    return Json({"rows": job.rows, "done": job.done})


@router.post("/match")
def match(
    request: Request,
    edition: Current,
    file: UploadFile,
    column: Annotated[Text, Form()],
    postcode_column: Annotated[Text, Form()] = "",
    sheet: Annotated[Text, Form()] = "",
    add: Annotated[list[Text] | None, Form()] = None,
    filetype: Annotated[Literal["", "csv", "xlsx", "ods"], Form()] = "",
    ticket: Annotated[Text, Form()] = "",
) -> Response:
    matcher, name = edition.matcher, re.sub(r"[^\w .()-]", "_", file.filename or "")[-60:].lstrip(".") or "upload"
    typed = {
        "column": column,
        "postcode_column": postcode_column,
        "sheet": sheet,
        "filetype": filetype,
        "add": tuple(add or ()),
    }

    def work(job: UploadJob) -> Response:
        details = details_named(add or ())
        with TemporaryDirectory() as folder, edition.cursor() as database:
            given = InputFile(Path(folder, name), name)
            spreadsheet = _read(file, given, tuple(filter(None, (column, postcode_column))), sheet.strip() or None)
            names = spreadsheet.column(column).to_pylist()
            postcodes = spreadsheet.column(postcode_column).to_pylist() if postcode_column.strip() else None
            ending = filetype or _OWN_FORMAT.get(given.path.suffix.lower(), "csv")
            matched = Path(folder, f"{given.path.stem}-matched.{ending}")
            matches = _matches(job, matcher, edition.decided, names, postcodes)
            save(spreadsheet, with_details(matches, details, database), matched)
            reply = download_file(matched)
        reply.headers["X-Match-Summary"] = _summary(matches)
        return reply

    try:
        return _jobs.run(ticket, (name, hashlib.sha256(file.file.read()).digest(), *typed.values()), work)
    except FtcError as error:
        return _form(request, edition, typed, str(error).replace("with --sheet", "under Sheet"))


def _matches(
    job: UploadJob, matcher: Matcher, decided: Mapping[str, Match], names: Cells, postcodes: Cells | None
) -> pa.Table:
    job.rows, parts = len(names), []
    for start in range(0, len(names) or 1, ROWS_TOGETHER):
        chosen = slice(start, start + ROWS_TOGETHER)
        parts.append(match_cells(matcher, names[chosen], postcodes and postcodes[chosen], decided))
        job.done += len(parts[-1])
    return pa.concat_tables(parts)


def _summary(matches: pa.Table) -> str:
    counts = Counter(matches["match_status"].to_pylist())
    outcomes = f"{counts['matched']:,} matched, {counts['review']:,} to review, {counts['none']:,} not found"
    return f"{counted(len(matches), 'row')}: {outcomes}."


def _form(request: Request, edition: Edition, typed: Mapping[str, object], fault: str = "") -> Response:
    is_ready = bool(edition.manifest.dataset(INDEX_STEP).files)
    about = {
        "is_ready": is_ready,
        "ticket": secrets.token_urlsafe(),
        "caveat": unloaded_registers(edition.manifest, found=True),
        "details": BODY.columns[2:],
    }
    return render(request, "match.html", 400 if fault else 200, typed=typed, fault=fault, **about, **_LIMITS)


def _read(upload: UploadFile, file: InputFile, headings: tuple[str, ...], sheet: str | None) -> Spreadsheet:
    with file.path.open("wb") as copy:
        upload.file.seek(0)
        shutil.copyfileobj(upload.file, copy)
    # A few kilobytes of Parquet or zip can stand for gigabytes.
    if file.unpacked()[0].is_parquet:
        raise file.unreadable(f"is Parquet, not a spreadsheet; {_USE_THE_COMMAND}")
    if file.kind is Kind.ZIP:
        with file.archive() as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MB * 2**20:
                raise file.unreadable(f"unpacks to more than the limit of {MAX_UNPACKED_MB} MB; {_USE_THE_COMMAND}")
    spreadsheet = read_spreadsheet(file.path, headings, sheet)
    if len(spreadsheet.table) > MAX_ROWS:
        raise file.unreadable(f"has more than the limit of {MAX_ROWS:,} rows; {_USE_THE_COMMAND}")
    return spreadsheet
