"""What is known of the matched bodies that are companies: the bulk file's facts, and their people."""

from ftc_assets.pipeline.step import Run
from ftc_assets.schema.linkage import COMPANY_STANDING, LINKED_ORGANISATION
from ftc_assets.schema.matching import (
    COMPANY_CONTROLLER,
    COMPANY_OFFICER,
    PEOPLE_LOOKUP,
    REGISTER_CONTROLLER,
    SUPPLIER_COMPANY,
    SUPPLIER_MATCH,
)
from ftc_assets.storage.database import column_list
from ftc_assets.storage.draft import Draft

MATCHED_COMPANIES_READS = (SUPPLIER_MATCH, LINKED_ORGANISATION, COMPANY_STANDING)
READS = (*MATCHED_COMPANIES_READS, PEOPLE_LOOKUP, REGISTER_CONTROLLER)

MATCHED_COMPANIES = """
    WITH body AS (SELECT DISTINCT match_id FROM supplier_match WHERE match_status = 'matched'),
    company_of AS (
        SELECT match_id, coalesce(org_id, match_id) AS id
        FROM body LEFT JOIN linked_organisation ON preferred_id = match_id
    )
    SELECT match_id, id AS company_id, id[8:] AS number, company.* EXCLUDE (id, number)
    FROM company_of LEFT JOIN company_standing AS company USING (id)
    WHERE regexp_full_match(id, 'GB-COH-[A-Z0-9]{8}')
    QUALIFY row_number() OVER (PARTITION BY match_id ORDER BY name IS NULL, last_seen DESC NULLS FIRST, id) = 1
"""

_WITH_LOOKUPS = f"""
    CREATE TEMP TABLE known AS
    WITH lookup AS (
        SELECT *, if(error IS NULL, if(len(results) > 0, 'found', 'empty'), 'failed') AS outcome FROM people_lookup
    )
    SELECT
        matched.*,
        officers.results AS officers,
        controllers.results AS controllers,
        coalesce(officers.outcome, 'not_asked') AS officers_lookup,
        coalesce(
            controllers.outcome,
            CASE
                WHEN company_id IN (SELECT company_id FROM register_controller) THEN 'found'
                WHEN EXISTS (FROM register_controller) THEN 'empty'
                ELSE 'not_asked'
            END
        ) AS controllers_lookup
    FROM ({MATCHED_COMPANIES}) AS matched
    LEFT JOIN lookup AS officers ON officers.path = number || '/officers'
    LEFT JOIN lookup AS controllers ON controllers.path = number || '/persons-with-significant-control'
"""

_ROWS = {
    SUPPLIER_COMPANY: "FROM known",
    COMPANY_OFFICER: "SELECT unnest(officers, recursive := true) FROM known",
    COMPANY_CONTROLLER: """
        SELECT unnest(controllers, recursive := true) FROM known
        UNION ALL BY NAME
        FROM register_controller WHERE company_id IN (SELECT company_id FROM known WHERE controllers IS NULL)
    """,
}


def build_details(run: Run) -> Draft | None:
    """The API's list of controlling persons is preferred to the snapshot's."""
    if not run.manifest.files_of(SUPPLIER_MATCH):
        return None
    database = run.connect()
    database.execute(_WITH_LOOKUPS)
    tables = {
        table: [database.sql(f"SELECT {column_list(table.names)} FROM ({rows}) ORDER BY ALL").to_arrow_table()]
        for table, rows in _ROWS.items()
    }
    companies, officers, controllers = (len(rows) for (rows,) in tables.values())
    return Draft(f"{companies:,} companies, {officers:,} officers, {controllers:,} controlling persons", tables=tables)
