"""The SQL that sums up each body's records in one flat row."""

from ftc_assets.schema.linkage import COMPANY_STANDING, LINKED_ORGANISATION, ORGANISATION_LINKS, scheme_rank
from ftc_assets.schema.organisations import ORGANISATION
from ftc_assets.schema.places import DISTRICT_PREFIXES, country_of, region_of
from ftc_assets.schema.postcodes import POSTCODE

READS = (ORGANISATION, COMPANY_STANDING, LINKED_ORGANISATION, ORGANISATION_LINKS, POSTCODE)
_LONGEST_LINE = 20

SUCCESSORS = f"""
    WITH RECURSIVE
    step AS MATERIALIZED (
        SELECT earlier.preferred_id AS body, min(later.preferred_id) AS successor_id
        FROM organisation_links
        JOIN linked_organisation AS earlier ON earlier.org_id = organisation_id_a
        JOIN linked_organisation AS later ON later.org_id = organisation_id_b
        WHERE relationship = 'successor' AND earlier.active IS NOT true AND earlier.preferred_id <> later.preferred_id
        GROUP BY body HAVING count(DISTINCT later.preferred_id) = 1
    ),
    line AS (
        SELECT *, 1 AS length FROM step
        UNION ALL
        SELECT line.body, step.successor_id, length + 1 FROM line JOIN step ON step.body = line.successor_id
        WHERE step.successor_id <> line.body AND length < {_LONGEST_LINE}
    )
    SELECT body, arg_max(successor_id, length) AS successor_id FROM line GROUP BY body
"""


def linked_bodies(successors: str = SUCCESSORS) -> str:
    """The rows of `linked_body`."""
    facts = {
        "name": "name",
        "charity_number": "charityNumber",
        "company_number": "companyNumber",
        "stated_country": "addressCountry",
        "website": "url",
    }
    return f"""
        WITH
        link AS (SELECT org_id AS id, preferred_id, list_position(linked_ids, id) AS place FROM linked_organisation),
        held AS (
            SELECT
                id, organisationTypePrimary AS type, active, status, spider AS register, addressLocality AS town,
                postalCode AS postcode, latestIncome AS income, latestIncomeDate AS income_date,
                dateRegistered AS registered, dateRemoved AS removed, location[1].geoCode AS area,
                [one FOR one IN location IF one.geoCode[:3] IN {DISTRICT_PREFIXES}][1] AS in_district,
                [one.geoCode FOR one IN location IF one.geoCode ^@ 'E12'][1] AS region_code,
                {", ".join(f"{column} AS {name}" for name, column in facts.items())}
            FROM organisation
            UNION ALL BY NAME
            SELECT
                id, name, category AS type, active, if(last_seen IS NULL, status, 'No longer listed') AS status,
                'companies' AS register, number AS company_number, town, postcode, incorporated AS registered,
                dissolved AS removed
            FROM company_standing SEMI JOIN (FROM link ANTI JOIN id_holder USING (id)) USING (id)
        ),
        ranked AS (
            SELECT coalesce(preferred_id, id) AS body, *,
                (({scheme_rank("id")}) * 2 + (active IS NOT true)::INTEGER) * 10000 + coalesce(place, 0) AS rank
            FROM held LEFT JOIN link USING (id)
        ),
        pooled AS (
            SELECT
                body,
                {_together("name", "type", "active", "status", "register", "registered", "removed")},
                {_together("income", "income_date")},
                {_together("town", "postcode", "area", "in_district", "region_code", given="area, postcode, town")},
                {", ".join(f"arg_min({name}, rank) AS {name}" for name in list(facts)[1:])}
            FROM ranked GROUP BY body
        )
        SELECT
            body AS id, pooled.* EXCLUDE (body), successor_id,
            coalesce(in_district.name, laua_name) AS district, coalesce(in_district.geoCode, laua) AS district_code,
            {country_of("coalesce(area, ctry)", "postcode", "stated_country", "body")} AS country,
            {region_of("coalesce(region_code, rgn)", "country")} AS region
        FROM pooled
        LEFT JOIN (SELECT postcode, ctry, rgn, laua, laua_name FROM postcode) USING (postcode)
        LEFT JOIN ({successors}) USING (body)
    """


def _together(*columns: str, given: str = "") -> str:
    """Columns that come from one record: the first that has any of `given`, or else the first of the columns."""
    fields = ", ".join(f"{column} := {column}" for column in columns)
    return f"unnest(arg_min(struct_pack({fields}), rank) FILTER (coalesce({given or columns[0]}) IS NOT NULL))"
