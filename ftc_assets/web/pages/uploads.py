"""Matches the names in an uploaded spreadsheet. Nothing of it outlives the request."""

import hashlib
import re
import secrets
import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import pyarrow as pa
from fastapi import APIRouter, Form, Request, Response, UploadFile
from pydantic import BaseModel, ConfigDict

from ftc_assets.errors import FtcError
from ftc_assets.matching.columns import Match, as_table
from ftc_assets.matching.matcher.answers import Matcher
from ftc_assets.matching.rows import Row, answer_rows
from ftc_assets.matching.spreadsheets.own_data import Headings
from ftc_assets.matching.spreadsheets.returning import save
from ftc_assets.matching.spreadsheets.spreadsheet import Spreadsheet, read_spreadsheet
from ftc_assets.matching.stored import INDEX_STEP
from ftc_assets.queries.details import details_named, outcome_of, with_details
from ftc_assets.queries.unloaded import unloaded_registers
from ftc_assets.reading.files import InputFile, Kind
from ftc_assets.schema.bodies import BODY
from ftc_assets.web.downloads import download_file
from ftc_assets.web.editions import Edition
from ftc_assets.web.parameters import Current, Text
from ftc_assets.web.rendering import Json, render
from ftc_assets.web.safety import MAX_BODY_MB
from ftc_assets.web.upload_jobs import UploadJob, UploadJobs

MAX_ROWS = 20_000
MAX_UNPACKED_MB = 100
ROWS_TOGETHER = 1000

_LIMITS = {"max_rows": MAX_ROWS, "max_mb": MAX_BODY_MB}
_USE_THE_COMMAND = "`ftc match` takes such files"
_OWN_FORMAT = {".xlsx": "xlsx", ".xlsm": "xlsx", ".xls": "xlsx", ".ods": "ods"}
_jobs = UploadJobs()

router = APIRouter(include_in_schema=False)


class Upload(BaseModel):
    """The form's fields."""

    column: Text = ""
    id_column: Text = ""
    postcode_column: Text = ""
    date_column: Text = ""
    sheet: Text = ""
    add: tuple[Text, ...] = ()
    filetype: Literal["", "csv", "xlsx", "ods"] = ""
    ticket: Text = ""

    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)

    @property
    def headings(self) -> Headings:
        ids = [self.id_column] if self.id_column else []
        return Headings(self.column, self.postcode_column or None, self.date_column or None, ids)


class FileUpload(Upload):
    file: UploadFile


@router.get("/match")
def form(request: Request, edition: Current) -> Response:
    return _form(request, edition, Upload())


@router.get("/match/progress/{ticket}")
async def progress(ticket: Text) -> Response:
    job = _jobs.with_ticket(ticket) or UploadJob(ticket)
    return Json({"rows": job.rows, "done": job.done})


@router.post("/match")
def match(request: Request, edition: Current, typed: Annotated[FileUpload, Form()]) -> Response:
    matcher, file = edition.matcher, typed.file
    name = re.sub(r"[^\w .()-]", "_", file.filename or "")[-60:].lstrip(".") or "upload"

    def work(job: UploadJob) -> Response:
        if not typed.column:
            raise FtcError("Give the heading of the column of names.")
        details = details_named(typed.add)
        with TemporaryDirectory() as folder, edition.cursor() as database:
            given = InputFile(Path(folder, name), name)
            spreadsheet = _read(file, given, typed.headings.given, typed.sheet or None)
            rows = typed.headings.read_sheet(spreadsheet)
            ending = typed.filetype or _OWN_FORMAT.get(given.path.suffix.lower(), "csv")
            matched = Path(folder, f"{given.path.stem}-matched.{ending}")
            matches = with_details(_matches(job, matcher, edition.decided, rows), details, database)
            save(spreadsheet, matches, matched)
            reply = download_file(matched)
        reply.headers["X-Match-Summary"] = " ".join(outcome_of(rows, matches, edition.manifest)).replace("`", "")
        return reply

    content = (name, hashlib.sha256(file.file.read()).digest(), typed.model_dump_json(exclude={"file"}))
    try:
        return _jobs.run(typed.ticket, content, work)
    except FtcError as error:
        return _form(request, edition, typed, str(error).replace("with --sheet", "under Sheet"))


def _matches(job: UploadJob, matcher: Matcher, decided: Mapping[str, Match], rows: list[Row]) -> pa.Table:
    """A row's own id counts for more than a decision about a supplier of its name."""
    job.rows, matches = len(rows), []
    for start in range(0, len(rows), ROWS_TOGETHER):
        answers = answer_rows(matcher, part := rows[start : start + ROWS_TOGETHER])
        matches += [(None if row.ids else decided.get(row.name)) or Match.of(answers[row]) for row in part]
        job.done = len(matches)
    return as_table(matches)


def _form(request: Request, edition: Edition, typed: Upload, fault: str = "") -> Response:
    about = {
        "is_ready": bool(edition.manifest.dataset(INDEX_STEP).files),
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
