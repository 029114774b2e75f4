"""What is known of the matched bodies that are companies: the bulk file's facts, and their people."""

from ftc_assets.pipeline.revision import Revision
from ftc_assets.pipeline.step import Run
from ftc_assets.pipeline.touched import Traces
from ftc_assets.schema.linkage import COMPANY_STANDING, LINKED_ORGANISATION
from ftc_assets.schema.matching import (
    COMPANY_CONTROLLER,
    COMPANY_OFFICER,
    PEOPLE_LOOKUP,
    REGISTER_CONTROLLER,
    SUPPLIER_COMPANY,
    SUPPLIER_MATCH,
)
from ftc_assets.storage.draft import Draft

MATCHED_COMPANIES_READS = (SUPPLIER_MATCH, LINKED_ORGANISATION, COMPANY_STANDING)
READS = (*MATCHED_COMPANIES_READS, PEOPLE_LOOKUP, REGISTER_CONTROLLER)
TRACES: Traces = {
    SUPPLIER_MATCH.only("match_id", "match_status"): ("match_id",),
    LINKED_ORGANISATION.only("org_id", "preferred_id"): ("preferred_id",),
}


def matched_companies(wanted: str = "true") -> str:
    """SQL for the company of each matched body that has one, and whose `match_id` meets the condition."""
    return f"""
        WITH body AS MATERIALIZED (
            SELECT DISTINCT match_id FROM supplier_match WHERE match_status = 'matched' AND {wanted}
        ),
        company_of AS MATERIALIZED (
            SELECT match_id, coalesce(org_id, match_id) AS id
            FROM body LEFT JOIN (FROM linked_organisation WHERE preferred_id IN (FROM body)) ON preferred_id = match_id
            WHERE regexp_full_match(id, 'GB-COH-[A-Z0-9]{{8}}')
        )
        SELECT match_id, id AS company_id, id[8:] AS number, company.* EXCLUDE (id, number)
        FROM company_of
        LEFT JOIN (FROM company_standing WHERE id IN (SELECT id FROM company_of)) AS company USING (id)
        QUALIFY row_number() OVER (PARTITION BY match_id ORDER BY name IS NULL, last_seen DESC NULLS FIRST, id) = 1
    """


_WITH_LOOKUPS = """
    WITH lookup AS (
        SELECT path, if(error IS NULL, if(len(results) > 0, 'found', 'empty'), 'failed') AS outcome FROM people_lookup
    )
    SELECT
        matched.*,
        coalesce(officers.outcome, 'not_asked') AS officers_lookup,
        coalesce(
            controllers.outcome,
            CASE
                WHEN company_id IN (SELECT company_id FROM register_controller) THEN 'found'
                WHEN EXISTS (FROM register_controller) THEN 'empty'
                ELSE 'not_asked'
            END
        ) AS controllers_lookup
    FROM ({}) AS matched
    LEFT JOIN lookup AS officers ON officers.path = number || '/officers'
    LEFT JOIN lookup AS controllers ON controllers.path = number || '/persons-with-significant-control'
"""
_ANSWERS = "FROM paid LEFT JOIN people_lookup ON path = number || '/{}'"
_OFFICERS, _CONTROLLERS = _ANSWERS.format("officers"), _ANSWERS.format("persons-with-significant-control")
_PEOPLE = {
    COMPANY_OFFICER: f"SELECT unnest(results, recursive := true) {_OFFICERS}",
    COMPANY_CONTROLLER: f"""
        SELECT unnest(results, recursive := true) {_CONTROLLERS}
        UNION ALL BY NAME
        FROM register_controller WHERE company_id IN (SELECT company_id {_CONTROLLERS} WHERE results IS NULL)
    """,
}
_COMPANIES = "FROM company_touched"


def build_details(run: Run) -> Draft | None:
    """The API's list of controlling persons is preferred to the snapshot's."""
    if not run.manifest.files_of(SUPPLIER_MATCH):
        return None
    database = run.connect()
    if (revision := Revision(run, database)).is_partial:
        revision.touch("FROM changed_supplier_match UNION ALL FROM changed_linked_organisation")
    known = _WITH_LOOKUPS.format(matched_companies(touched := revision.among("match_id")))
    revision.save(SUPPLIER_COMPANY, f"{known} ORDER BY match_id")
    if revision.is_partial:
        versions = f"FROM ({revision.saved(SUPPLIER_COMPANY)}) UNION ALL FROM ({revision.last(SUPPLIER_COMPANY)})"
        database.execute(f"CREATE TEMP TABLE company_touched AS SELECT company_id FROM ({versions}) WHERE {touched}")
    paid = f"SELECT company_id, number FROM ({revision.saved(SUPPLIER_COMPANY)})"
    database.execute(f"CREATE TEMP TABLE paid AS {paid} WHERE {revision.among('company_id', _COMPANIES)}")
    for table, rows in _PEOPLE.items():
        revision.save(table, f"FROM ({rows}) ORDER BY ALL", _COMPANIES)
    companies, officers, controllers = map(revision.count, (SUPPLIER_COMPANY, *_PEOPLE))
    return revision.draft(f"{companies:,} companies, {officers:,} officers, {controllers:,} controlling persons")
