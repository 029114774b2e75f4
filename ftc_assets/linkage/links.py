"""charity-lookups: David Kane's lists of the ids that belong together."""

import re

import pandas as pd

from ftc_assets.errors import NotFoundError
from ftc_assets.ids import possible_ids
from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.ingestion.source import Source
from ftc_assets.pipeline.about import ODBL, WEEKLY
from ftc_assets.reading import values
from ftc_assets.reading.identifiers import digits, org_id, stated_company_number
from ftc_assets.reading.layout import Layout
from ftc_assets.reading.rows import Rows
from ftc_assets.reading.values import Values
from ftc_assets.schema.linkage import OTHER_NAME
from ftc_assets.schema.organisations import REGISTER_LINK
from ftc_assets.sources.registers.register import emit_links
from ftc_assets.wording import counted

REPOSITORY = "https://raw.githubusercontent.com/drkane/charity-lookups/master"
A, B = "org_id_a", "org_id_b"
SUB_NUMBERS = ("transferor_subno", "transferee_subno")
RELATIONSHIPS = Layout((A, B, "relationship"), ("source", "valid_from", "valid_to", *SUB_NUMBERS), spare_headings=True)
MEANINGS = {"sameas": "same_as", "same_as": "same_as", "parent": "parent", "successor": "successor"}
# The publisher labels these `sameas`, but in each one body ends and another carries on its work.
SUCCESSIONS = {"register of mergers": "Merged into", "reregistration": "Registered again as"}
_LONGEST_CHARITY_ID = len("GB-CHC-1234567")


def _list(name: str, layout: Layout = RELATIONSHIPS) -> Part:
    return Part(name, rf"^_?{name.removeprefix('_')}\b", layout)


ALL_SAME, ALL_PARENTS = _list("_sameas"), _list("_parent")
PARENT_LISTS = (_list("federated-charities"), _list("oxbridge-charity-numbers"))
SAME_LISTS = tuple(
    _list(name)
    for name in (
        *("ccew-register-of-mergers", "charity-company-numbers", "charity-reregistrations", "cio-company-numbers"),
        *("dual-registered-uk-charities", "grid-lookup", "mutual-companies", "organisation-company-numbers"),
        *("rsp-charity-number", "university-charity-number", "university-royal-charters"),
    )
)
OWN_LISTS = Part("other links", layout=RELATIONSHIPS, by_hand_only=True)
SCHOOLS = _list("independent-schools-ew", Layout(("URN", "charity_number", "company_number")))
NAMES = _list("charity-names", Layout(("org_id", "alternative_name")))


def download(downloader: Downloader) -> None:
    """The roll-ups cover lists that we do not know of, and the single lists have columns that the roll-ups drop."""
    downloader.fetch(f"{REPOSITORY}/relationships/{ALL_SAME.name}.csv", ALL_SAME, optional=True)
    urls = {f"{REPOSITORY}/relationships/{part.name}.csv": part for part in (*SAME_LISTS, ALL_PARENTS, *PARENT_LISTS)}
    downloader.fetch_each(urls | {f"{REPOSITORY}/{part.name}.csv": part for part in (SCHOOLS, NAMES)})
    if {part.name for part in (ALL_SAME, *SAME_LISTS)} <= set(downloader.absent):
        raise NotFoundError(f"{REPOSITORY}/relationships/_sameas.csv answered HTTP 404, as did each list within it.")


def parse(load: Load) -> None:
    covered: set[str] = set()
    for part in (*SAME_LISTS, *PARENT_LISTS, OWN_LISTS):
        if load.files(part):
            rows = _read(load, part)
            covered |= set(rows["source"].dropna().str.lower())
            _emit_relationships(load, part, rows)
    for part in (ALL_SAME, ALL_PARENTS):
        if load.files(part):
            rows = _read(load, part)
            _emit_relationships(load, part, rows.where(~values.is_any(rows["source"], *covered)))
    if load.files(SCHOOLS):
        _emit_schools(load, _read(load, SCHOOLS))
    if load.files(NAMES):
        rows = _read(load, NAMES)
        rows = rows.where(rows["org_id"].notna() & rows["alternative_name"].notna())
        load.emit(OTHER_NAME, {"org_id": _ids(rows, "org_id"), "name": rows["alternative_name"]}, rows)


def _read(load: Load, part: Part) -> Rows:
    rows = load.read(part)
    if not len(rows):
        raise load.files(part)[0].unreadable("has no records: it is empty, or has only a header")
    return rows


def _emit_relationships(load: Load, part: Part, rows: Rows) -> None:
    # A sub-number means that only a linked fund moved, though the ids are those of the main charities.
    whole = pd.concat([digits(rows[column]).fillna("0") == "0" for column in SUB_NUMBERS], axis=1).all(axis=1)
    listed = len(rows)
    rows = rows.where(whole & rows[A].notna() & rows[B].notna() & rows["valid_to"].isna())
    if skipped := listed - len(rows):
        load.notes.append(f"{part.name}: skipped {counted(skipped, 'row')} with no id, ended or for a linked fund")
    a, b = _ids(rows, A), _ids(rows, B)
    meaning = values.lookup(rows["relationship"], MEANINGS)
    relationship = rows.checked("relationship", meaning, "sameas, parent or successor", required=True)
    source = rows["source"].fillna(part.name)
    description = values.each_distinct(source + " " + re.sub(r"\W", " ", part.name), _succession, lower=True)
    succeeds = description.notna() & (relationship == "same_as")
    rows = rows.where(~pd.concat([a, b, relationship, source], axis=1).duplicated())
    emit_links(
        load,
        rows,
        a.loc[rows.index],
        b.loc[rows.index],
        relationship.mask(succeeds, "successor"),
        description=description.where(succeeds),
        date=rows.date("valid_from"),
        source=source,
    )


def _succession(source: str) -> str | None:
    return next((words for mark, words in SUCCESSIONS.items() if mark in source), None)


def _emit_schools(load: Load, rows: Rows) -> None:
    """Where one charity or company has several of these schools, linking makes it their parent."""
    school = org_id("GB-EDU", digits(rows["URN"]))
    charity = values.each_distinct(rows["charity_number"], _charity_id)
    for owner in (charity, org_id("GB-COH", stated_company_number(rows["company_number"]))):
        owned = rows.where(owner.notna())
        emit_links(load, owned, school.loc[owned.index], owner.loc[owned.index], "same_as", source=SCHOOLS.name)


def _charity_id(number: str) -> str | None:
    return next(iter(possible_ids(f"GB-SC-{number}" if number.upper().startswith("SC") else f"GB-CHC-{number}")), None)


def _ids(rows: Rows, column: str) -> Values:
    return rows.checked(column, values.each_distinct(rows[column], _tidy_id), "an org id")


def _tidy_id(text: str) -> str | None:
    ids = possible_ids(text)
    if len(ids) != 1 or (ids[0].startswith("GB-CHC-") and len(ids[0]) > _LONGEST_CHARITY_ID):
        return None
    return ids[0]


SOURCE = Source(
    name="links",
    title="Charity lookups",
    description="Lists of the ids that belong to one body, of mergers, and of federations' members.",
    publisher="David Kane (Find that Charity)",
    website="https://github.com/drkane/charity-lookups",
    licence=ODBL,
    credit="Contains information from charity-lookups by David Kane, made available under the Open Database Licence.",
    cadence=WEEKLY,
    megabytes=20,
    requests=17,
    parts=(OWN_LISTS, ALL_SAME, ALL_PARENTS, *SAME_LISTS, *PARENT_LISTS, SCHOOLS, NAMES),
    download=download,
    parse=parse,
    tables=(REGISTER_LINK, OTHER_NAME),
)
