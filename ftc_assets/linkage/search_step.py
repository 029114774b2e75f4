"""The steps that store a row for each body, and the search index."""

from duckdb import DuckDBPyConnection

from ftc_assets.errors import FtcError
from ftc_assets.linkage import linked_bodies, search_tables
from ftc_assets.linkage.words import words_of
from ftc_assets.pipeline.revision import TOUCHED, Revision
from ftc_assets.pipeline.step import Run, Step
from ftc_assets.pipeline.touched import LINKED, NAMES, PLACES, RECORDS, Traces, ids_in, narrow_to_bodies
from ftc_assets.schema import search
from ftc_assets.schema.bodies import LINKED_BODY, RECORD_NAME
from ftc_assets.schema.linkage import ORGANISATION_LINKS
from ftc_assets.schema.organisations import ORGANISATION, REGISTER_LINK, REGISTER_RECORD
from ftc_assets.schema.postcodes import LISTED_POSTCODE, POSTCODE, POSTCODE_ANSWER
from ftc_assets.schema.table import Table
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import INDEXED_VERSION
from ftc_assets.storage.patches import with_keys

_OF_A_BODY = RECORDS | PLACES | LINKED
_OF_AN_ENTRY: Traces = _OF_A_BODY | NAMES | {LINKED_BODY: ("id",)}
_SUCCESSION_CHANGED = """
    SELECT true FROM changed_organisation_links WHERE relationship = 'successor'
    UNION ALL
    SELECT true FROM (
        SELECT unnest([organisation_id_a, organisation_id_b]) AS org_id FROM organisation_links
        WHERE relationship = 'successor'
    ) SEMI JOIN changed_linked_organisation USING (org_id)
    LIMIT 1
"""
_POSTCODES = """
    SELECT postalCode FROM id_holder UNION ALL SELECT postcode FROM company_standing SEMI JOIN touched ON id = key
"""


def sum_up_bodies(run: Run) -> Draft:
    database = run.connect()
    revision, successors = Revision(run, database), linked_bodies.SUCCESSORS
    if revision.is_partial:
        successors = _narrow_to_changed_bodies(revision, database)
    revision.save(LINKED_BODY, f"{linked_bodies.linked_bodies(successors=successors)} ORDER BY id")
    return revision.draft("a row for each body")


def _narrow_to_changed_bodies(revision: Revision, database: DuckDBPyConnection) -> str:
    """Returns SQL for their successors. A line of those reaches beyond one body, so all are followed, or none."""
    last = revision.last(LINKED_BODY)
    if revision.has_changed(POSTCODE_ANSWER):
        revision.touch(f"SELECT id FROM ({last}) SEMI JOIN changed_postcode_answer USING (postcode)")
    successors = f"SELECT id AS body, successor_id FROM ({with_keys(last, 'id', TOUCHED)})"
    if database.execute(_SUCCESSION_CHANGED).fetchall():
        database.execute(f"CREATE TEMP TABLE succession AS {linked_bodies.SUCCESSORS}")
        revision.touch(f"""
            SELECT id FROM ({last}) AS last LEFT JOIN succession ON id = body
            WHERE last.successor_id IS DISTINCT FROM succession.successor_id
        """)
        successors = "FROM succession"
    narrow_to_bodies(revision, _OF_A_BODY)
    database.execute(f"CREATE TEMP TABLE wanted_postcode AS {_POSTCODES}")
    revision.narrow({POSTCODE: "postcode"}, "FROM wanted_postcode")
    return successors


def index_companies(run: Run) -> Draft:
    database = run.connect()
    revision = Revision(run, database)
    revision.save(search.COMPANY_TYPE, search_tables.COMPANY_TYPES)
    database.execute(f"CREATE TEMP VIEW company_type AS {revision.saved(search.COMPANY_TYPE)}")
    revision.save(search.COMPANY_ENTRY, search_tables.company_entries())
    revision.save(search.COMPANY_WORD, words_of(f"({revision.saved(search.COMPANY_ENTRY)})", search.COMPANY_WORD))
    return _draft(run, revision, search.COMPANY_ENTRY, "companies that have no record")


def index_bodies(run: Run) -> Draft:
    if not run.manifest.files_of(search.COMPANY_ENTRY):
        raise FtcError("The index of companies must be built first. Until then, search works but is slow.")
    database = run.connect()
    revision = Revision(run, database)
    if any(map(revision.has_changed, ids_in(RECORDS))):
        revision.save(search.BODY_TYPE, search_tables.BODY_TYPES)
    entries = f"SELECT {search_tables.body_number('key')} {TOUCHED}"
    if revision.is_partial:
        narrow_to_bodies(revision, _OF_AN_ENTRY)
        database.execute(f"CREATE TEMP TABLE body_entry AS {search_tables.body_entries()}")
        revision.save(search.BODY_ENTRY, "FROM body_entry", entries)
    else:
        revision.save(search.BODY_ENTRY, f"{search_tables.body_entries()} ORDER BY entry")
        database.execute(f"CREATE TEMP VIEW body_entry AS {revision.saved(search.BODY_ENTRY)}")
    revision.save(search.BODY_WORD, words_of("body_entry", search.BODY_WORD), entries)
    companies = f"SELECT {search_tables.company_number('key')} {TOUCHED} WHERE key ^@ 'GB-COH-'"
    revision.save(search.COVERED_COMPANY, search_tables.COVERED_COMPANIES, companies)
    return _draft(run, revision, search.BODY_ENTRY, "bodies")


def _draft(run: Run, revision: Revision, entries: Table, noun: str) -> Draft:
    state = {INDEXED_VERSION: run.manifest.version_of(*entries.indexes)}
    return revision.draft(f"the names of {revision.count(entries):,} {noun}", state)


BODIES = Step(
    "linkage/bodies",
    "One flat row for each body: its kind, state, place, income and successor.",
    sum_up_bodies,
    "linkage",
    reads=linked_bodies.READS,
    traces={**_OF_A_BODY, ORGANISATION_LINKS: ("relationship",), POSTCODE_ANSWER: ("postcode",)},
    writes=(LINKED_BODY,),
)
COMPANY_SEARCH = Step(
    "linkage/company_search",
    "The index through which search finds a company by any of its names.",
    index_companies,
    "linkage",
    reads=(
        *search.COMPANY_ENTRY.indexes,
        LISTED_POSTCODE,
        REGISTER_RECORD.only("id", "spider", dataset="companies/parsed"),
    ),
    writes=(search.COMPANY_ENTRY, search.COMPANY_WORD, search.COMPANY_TYPE),
    # The other index needs this one, so this one is checked whenever that is.
    follows=(ORGANISATION, REGISTER_LINK),
)
SEARCH = Step(
    "linkage/search",
    "The index through which search finds a body by any name in any of its records.",
    index_bodies,
    "linkage",
    reads=(*search.BODY_ENTRY.indexes, LINKED_BODY, RECORD_NAME),
    traces=_OF_AN_ENTRY,
    writes=(search.BODY_ENTRY, search.BODY_WORD, search.BODY_TYPE, search.COVERED_COMPANY),
)
