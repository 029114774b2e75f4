"""Research organisations in the UK, from the Research Organization Registry, which took over from GRID."""

import re

from ftc_assets.errors import FetchError, NotFoundError
from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.pipeline.about import CC0, MONTHLY
from ftc_assets.reading import lists, values
from ftc_assets.reading.files import InputFile
from ftc_assets.reading.json_rows import read_json_records_with, shaped
from ftc_assets.reading.rows import Rows
from ftc_assets.sources.registers.register import Register, emit_organisations, emit_pairs
from ftc_assets.sources.registers.ror_records import RorRecord, SchemaOneRecord

SEARCH = "https://zenodo.org/api/communities/ror-data/records?q=&sort=newest"
OLDER_SEARCH = "https://zenodo.org/api/records?communities=ror-data&sort=mostrecent&size=1"
RELEASE = Part("release", r"\.json$")
COLUMNS = ("id", "name", "names", "grid_ids", "url", "town", "region", "country", "types", "funder", "status", "parent")


def download(downloader: Downloader) -> None:
    try:
        search, reply = SEARCH, downloader.http.json(SEARCH)
    except NotFoundError:
        search, reply = OLDER_SEARCH, downloader.http.json(OLDER_SEARCH)
    try:
        files = {file["key"]: file["links"]["self"] for file in reply["hits"]["hits"][0]["files"]}
        newest = max((name for name in files if name.endswith(".zip")), key=_release_day)
    except (LookupError, TypeError, AttributeError, ValueError):
        raise FetchError(f"{search} lists no release of ROR: a zip was expected in hits.hits[0].files.") from None
    downloader.fetch(files[newest], RELEASE, name=newest)


def parse(load: Load) -> None:
    # Releases of 2024 and 2025 hold both schemas.
    file = max(load.files(RELEASE), key=lambda file: (_release_day(file.outer_name), "schema_v2" in file.name))
    kept = [record for record in _records(file, load) if record.place("GB") and "company" not in record.types]
    rows = load.measured(RELEASE.name, file.name, Rows.from_records(file.name, COLUMNS, [*map(_flattened, kept)]))
    emit_organisations(
        load,
        rows,
        id=rows["id"],
        name=rows["name"],
        alternateName=lists.split(rows["names"], "\n"),
        orgIDs=lists.split(rows["grid_ids"], "\n"),
        url=rows["url"],
        addressLocality=rows["town"],
        addressRegion=rows["region"],
        addressCountry=rows["country"],
        status=rows["status"],
        active=values.is_any(rows["status"], "active"),
        parent=rows["parent"],
        organisationType=lists.listed(lists.split(rows["types"].fillna("Other"), "\n"), rows["funder"]),
    )
    parents = [(parent, record.id) for record in kept for parent in record.related("parent")[1:]]
    successions = [(record.id, later) for record in kept for later in record.related("successor")]
    successions += [(earlier, record.id) for record in kept for earlier in record.related("predecessor")]
    for relationship, pairs in (("parent", parents), ("successor", successions)):
        emit_pairs(load, [(_org_id(a), _org_id(b)) for a, b in pairs], relationship)


def _release_day(name: str) -> list[str]:
    return re.findall(r"\d{4}-\d\d-\d\d", name)


def _records(file: InputFile, load: Load) -> list[RorRecord]:
    file.require_data()
    if not file.opening.startswith("["):
        raise file.unreadable("is not a release of ROR, which is a JSON array of records")
    found = read_json_records_with('"GB"', file, load.scratch)
    if found and isinstance(found[0], dict) and "addresses" in found[0]:
        return [record.upgraded() for record in shaped(file, found, list[SchemaOneRecord])]
    return shaped(file, found, list[RorRecord])


def _flattened(record: RorRecord) -> dict[str, str | None]:
    place = record.place("GB")
    assert place is not None
    grid_ids = [grid_id for other in record.external_ids if other.type == "grid" for grid_id in other.all]
    return {
        "id": _org_id(record.id),
        "name": next((name.value for name in record.names if "ror_display" in name.types), None),
        "names": "\n".join(name.value for name in record.names),
        "grid_ids": "\n".join(f"XI-GRID-{grid_id}" for grid_id in grid_ids),
        "url": next((link.value for link in record.links if link.type == "website"), None),
        "town": place.name,
        "region": place.country_subdivision_name,
        "country": place.country_name,
        # Funding is a role and not a kind of body, so it never leads.
        "types": "\n".join(kind.capitalize() for kind in record.types if kind != "funder"),
        "funder": "Funder" if "funder" in record.types else None,
        "status": record.status,
        "parent": next(map(_org_id, record.related("parent")), None),
    }


def _org_id(url: str) -> str | None:
    found = re.search(r"(?:^|/)(0[a-z\d]{8})$", url)
    return f"XI-ROR-{found[1]}" if found else None


REGISTER = Register(
    name="grid",
    title="Research Organization Registry",
    description="Research organisations in the UK, other than companies, with their ROR and GRID ids.",
    publisher="Research Organization Registry",
    website="https://ror.org/",
    licence=CC0,
    cadence=MONTHLY,
    megabytes=60,
    parts=(RELEASE,),
    download=download,
    parse=parse,
)
