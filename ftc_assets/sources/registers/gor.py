"""Government organisations, from GOV.UK. Their ids are the keys of the register that closed in 2021."""

import json
import re
from collections import Counter, defaultdict
from typing import Any
from urllib.parse import urljoin

from pydantic import BaseModel

from ftc_assets.errors import FetchError
from ftc_assets.fetching.client import Client
from ftc_assets.fetching.lanes import Lanes
from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.pipeline.about import OGL, WEEKLY
from ftc_assets.reading import lists, values
from ftc_assets.reading.files import InputFile
from ftc_assets.reading.identifiers import org_id
from ftc_assets.reading.json_rows import read_json, shaped
from ftc_assets.reading.layout import Layout
from ftc_assets.reading.rows import Rows
from ftc_assets.schema.linkage import OTHER_NAME
from ftc_assets.schema.organisations import REGISTER_LINK, REGISTER_RECORD, RENAMED
from ftc_assets.sources.registers.register import (
    CLOSED_REGISTERS,
    Register,
    emit_organisations,
    emit_pairs,
    emit_shipped_names,
    shipped_for,
)

API = "https://www.gov.uk/api/organisations"
FIRST_PAGE = f"{API}?page=1"
MAX_PAGES = 1000
KIND = "Government Organisation"
KEY = "analytics_identifier"
ONLY_IN_FROZEN_COPY = ("OT559", "EA1113", "OT425", "DA1146", "OT690")
_YEARS = re.compile(r" \(\d{4} to \d{4}\)\s*$")
"""Added to a closed body's title when another has taken it."""

LIVE = Part("organisations", r"\.json$", marker=r"\A[\[{]")
FROZEN = Part("closed register", "^government-org", Layout(("key", "name", "end-date"), ("website", "start-date")))


class Reference(BaseModel):
    id: str


class Details(BaseModel):
    slug: str
    govuk_status: str | None
    govuk_closed_status: str | None = None
    abbreviation: str | None = None
    closed_at: str | None = None


class GovukOrganisation(Reference):
    analytics_identifier: str | None
    title: str | None
    details: Details
    format: str | None = None
    web_url: str | None = None
    updated_at: str | None = None
    parent_organisations: list[Reference] = []
    superseded_organisations: list[Reference] = []
    superseding_organisations: list[Reference] = []


class GovukResults(BaseModel):
    results: list[GovukOrganisation]
    total: int = 0


def download(downloader: Downloader) -> None:
    first = _page(downloader.http, FIRST_PAGE)
    content = first["results"] if downloader.is_probe else _all_pages(downloader.http, first)
    whole = downloader.run.scratch / "organisations.json"
    whole.write_text(json.dumps(content), "utf-8")
    _bodies([InputFile.at(whole)])
    downloader.attach(whole, API, LIVE)
    downloader.fetch(f"{CLOSED_REGISTERS}/government-organisation.csv", FROZEN, optional=True)


def _all_pages(http: Client, first: dict[str, Any]) -> dict[str, Any]:
    """All results, by each page's link to the next. The pages that the first one promises are asked for meanwhile."""
    page, results, url, seen = first, list(first["results"]), FIRST_PAGE, {FIRST_PAGE}
    promised = min(first["pages"], MAX_PAGES) if isinstance(first.get("pages"), int) else 1
    with Lanes(http) as lanes:
        likely = [f"{API}?page={number}" for number in range(2, promised + 1)]
        asked = {address: lanes.submit(address, _page, http, address) for address in likely}
        while page["results"] and len(seen) < MAX_PAGES:
            if (url := urljoin(url, str(page.get("next_page_url") or ""))) in seen:
                break
            seen.add(url)
            page = asked[url].result() if url in asked else _page(http, url)
            results += page["results"]
    return {"total": page["total"], "results": results}


def _page(http: Client, url: str) -> dict[str, Any]:
    page = http.json(url, headers={"Accept": "application/json"})
    if not isinstance(page, dict) or not isinstance(page.get("results"), list) or "total" not in page:
        raise FetchError(f"{url} is not a page of organisations: it lacks 'results' or 'total'.")
    return page


def parse(load: Load) -> None:
    frozen = load.read(FROZEN)
    for column in ("start-date", "end-date"):
        whole_months = frozen[column].str.replace(r"^(\d{4})$", r"\1-01", regex=True)
        frozen.frame[column] = whole_months.str.replace(r"^(\d{4}-\d\d)$", r"\1-01", regex=True)
    if files := load.files(LIVE):
        _emit_live(load, files[0].name, _bodies(files), frozen)
        frozen = frozen.where(frozen["key"].isin(ONLY_IN_FROZEN_COPY))
    emit_organisations(
        load,
        frozen,
        id=org_id("GB-GOR", frozen["key"]),
        name=frozen["name"],
        url=frozen["website"],
        dateRegistered=frozen.date("start-date"),
        dateRemoved=frozen.date("end-date"),
        active=frozen["end-date"].isna(),
        organisationType=lists.listed(values.when(frozen["key"].notna(), KIND)),
    )
    # GOV.UK renames a body in place and keeps no old title, and does not say which bodies are companies.
    emit_shipped_names(load, "government_names")
    companies = [(pair["id"], pair["company_id"]) for pair in shipped_for(load, "government_companies")]
    emit_pairs(load, companies, "same_as", source="WhatDoTheyKnow")


def _bodies(files: list[InputFile]) -> list[GovukOrganisation]:
    """The bodies in the files, each of which is one or all of the API's pages, or just their results."""
    contents = [(file, read_json(file)) for file in files]
    pages = [
        shaped(file, {"results": data} if isinstance(data, list) else data, GovukResults) for file, data in contents
    ]
    bodies = {body.id: body for page in pages for body in page.results}
    if len(bodies) < (total := max(page.total for page in pages)):
        raise files[0].unreadable(f"is incomplete: it has {len(bodies):,} of the {total:,} organisations on GOV.UK")
    return list(bodies.values())


def _emit_live(load: Load, file: str, bodies: list[GovukOrganisation], frozen: Rows) -> None:
    ids = {body.id: f"GB-GOR-{body.analytics_identifier}" for body in bodies if body.analytics_identifier}
    sharing: dict[str, list[GovukOrganisation]] = defaultdict(list)
    for body in bodies:
        sharing[body.analytics_identifier or body.id].append(body)
    load.notes += [f"{len(same)} pages share the id {key}, so were merged" for key, same in sharing.items() if same[1:]]
    records = [_record(same, ids) for same in sharing.values()]
    columns = (KEY, "title", "names", "slugs", "url", "format", "state", "reason", "closed_at", "parent")
    rows = load.measured(LIVE.name, file, Rows.from_records(file, columns, records))
    closed = values.is_any(rows["state"], "closed")
    start, end = (values.matched(frozen.date(day), frozen["key"], rows[KEY]) for day in ("start-date", "end-date"))
    load.sound(frozen, frozen["key"], org_id("GB-GOR", rows[KEY]), rows[KEY])

    emit_organisations(
        load,
        rows,
        id=org_id("GB-GOR", rows.checked(KEY, rows[KEY], "an id", required=True)),
        name=rows["title"],
        alternateName=lists.split(rows["names"], "\n"),
        orgIDs=lists.split(rows["slugs"], "\n"),
        url=rows["url"],
        dateRegistered=start,
        dateRemoved=rows.date("closed_at").fillna(end.where(closed)),
        status=values.joined(rows["state"], rows["reason"].where(closed), separator=": "),
        active=~closed,
        parent=rows["parent"],
        organisationType=lists.listed(KIND, values.without(rows["format"], "Other")),
    )
    emit_pairs(load, [(ids.get(p.id), ids.get(b.id)) for b in bodies for p in b.parent_organisations[1:]], "parent")
    successions = [(b.id, later.id) for b in bodies for later in b.superseding_organisations]
    successions += [(earlier.id, b.id) for b in bodies for earlier in b.superseded_organisations]
    # GOV.UK also calls a body superseded when it has only been handed to another government.
    ended = {body.id for body in bodies if body.details.govuk_status == "closed"}
    renamings = _renamings(bodies)
    others = [(a, b) for a, b in successions if a in ended and (a, b) not in renamings]
    emit_pairs(load, [(ids.get(a), ids.get(b)) for a, b in others], "successor")
    emit_pairs(load, [(ids.get(a), ids.get(b)) for a, b in renamings], "successor", description=RENAMED)


def _renamings(bodies: list[GovukOrganisation]) -> list[tuple[str, str]]:
    """The old and new pages of bodies that only changed name. A ministry's new title comes with other duties."""
    ministries = {body.id for body in bodies if body.format == "Ministerial department"}
    pairs = [
        (body.id, body.superseding_organisations[0].id)
        for body in bodies
        if (body.details.govuk_status, body.details.govuk_closed_status) == ("closed", "changed_name")
        and len(body.superseding_organisations) == 1
    ]
    heirs = Counter(later for _, later in pairs)
    return [pair for pair in pairs if ministries.isdisjoint(pair) and heirs[pair[1]] == 1]


def _record(pages: list[GovukOrganisation], ids: dict[str, str]) -> dict[str, str | None]:
    body = max(pages, key=lambda page: (page.details.govuk_status != "closed", page.updated_at or ""))
    names = [name for page in pages for name in (page.details.abbreviation, page.title) if name]
    return {
        KEY: body.analytics_identifier,
        "title": body.title,
        "names": "\n".join([*names, *(_YEARS.sub("", name) for name in names)]),
        "slugs": "\n".join(f"GB-GOVUK-{page.details.slug}" for page in pages),
        "url": body.web_url,
        "format": body.format,
        "state": body.details.govuk_status,
        "reason": body.details.govuk_closed_status,
        # This is local midnight: in UTC, a day in summer would become the day before.
        "closed_at": (body.details.closed_at or "")[:10],
        "parent": next((ids.get(parent.id) for parent in body.parent_organisations), None),
    }


REGISTER = Register(
    name="gor",
    title="Government organisations on GOV.UK",
    description="Open and closed departments, agencies and other public bodies.",
    publisher="Government Digital Service",
    website="https://www.gov.uk/government/organisations",
    licence=OGL,
    credit="Some links to companies were found through mySociety's WhatDoTheyKnow list of authorities (CC BY-SA 4.0).",
    cadence=WEEKLY,
    megabytes=2,
    requests=64,
    parts=(LIVE, FROZEN),
    download=download,
    parse=parse,
    tables=(REGISTER_RECORD, REGISTER_LINK, OTHER_NAME),
)
