"""Bodies: each once, whatever its ids, and all the names that it has gone by."""

from ftc_assets.schema.groups import BODY_GROUP
from ftc_assets.schema.linkage import COMPANY_STANDING, LINKED_ORGANISATION, OTHER_NAME
from ftc_assets.schema.organisations import ACCOUNTS, REGISTER_RECORD, SHIPPED_RECORD
from ftc_assets.schema.places import country_of, region_of
from ftc_assets.schema.postcodes import POSTCODE
from ftc_assets.schema.table import BOOLEAN, DATE, FLOAT, INTEGER, TEXT, Column, Table

PUBLIC_KINDS = (
    *("Local Authority", "Government Organisation", "Higher Education", "NHS Trust", "Special Health Authority"),
    *("Integrated Care Board", "Clinical Commissioning Group", "Primary Care Trust", "Care Trust"),
    *("Strategic Health Authority", "Local Health Board", "Health Board", "Health and Social Care Trust"),
)
"""The kinds of public body, universities among them. No register gives their income."""

RECORD_NAME = Table(
    "record_name",
    "Each name that any version of a register record has had, or that a list gives it",
    (
        Column("org_id", TEXT, "The record's id"),
        Column("name", TEXT, "The name"),
        Column(
            "role", TEXT, "`present`, `former`, or `other` for a working name or one that is not known to be former"
        ),
        Column("first_seen", DATE, "When a load first had it"),
        Column("until", DATE, "When a former name was given up, or else first seen to have been"),
    ),
    internal=True,
    reads=(REGISTER_RECORD, REGISTER_RECORD.earlier, SHIPPED_RECORD, OTHER_NAME),
    query="""
        SELECT
            org_id, name, ['other', 'former', 'present'][max(standing)] AS role, min(first_seen) AS first_seen,
            if(max(standing) = 2, max(until) FILTER (standing = 2), NULL) AS until
        FROM (
            SELECT org_id, name, if(position = 1, standing, 1) AS standing, first_seen, until FROM (
                SELECT
                    id AS org_id, unnest(names) AS name, generate_subscripts(names, 1) AS position, standing,
                    valid_from::DATE AS first_seen, valid_to::DATE AS until
                FROM (
                    SELECT *, [name] || coalesce(alternateName, []) AS names FROM (
                        SELECT *, 3 AS standing FROM register_record
                        UNION ALL SELECT *, 3 FROM shipped_record
                        UNION ALL SELECT *, 2 FROM register_record_earlier
                    )
                )
            )
            UNION ALL
            SELECT org_id, name, if(role = 'former', 2, 1), NULL, until FROM other_name
        )
        GROUP BY org_id, name
    """,
)

_COLUMNS = (
    Column("id", TEXT, "The preferred id. `linked_organisation` leads here from the body's other ids"),
    Column("name", TEXT, "Its present name, or its last"),
    Column("type", TEXT, "The leading kind of body"),
    Column("active", BOOLEAN, "Whether its own regulator lists it as live"),
    Column("status", TEXT, "That register's word for its state"),
    Column("register", TEXT, "That register's name on the command line"),
    Column("charity_number", TEXT, "Charity number"),
    Column("company_number", TEXT, "Company number, eight characters"),
    Column("town", TEXT, "Town"),
    Column("postcode", TEXT, "Postcode"),
    Column("district", TEXT, "The local authority district that it lies in"),
    Column("district_code", TEXT, "That district's GSS code"),
    Column("region", TEXT, "Its English region, or else Scotland, Wales or Northern Ireland"),
    Column("country", TEXT, "The country that it lies in, or else is registered in; at the least, United Kingdom"),
    Column("income", INTEGER, "Income in the latest financial year, in pounds"),
    Column("income_date", DATE, "End of that financial year"),
    Column("registered", DATE, "When it was registered or opened"),
    Column("removed", DATE, "When it was removed or closed, if the register says"),
    Column("website", TEXT, "Website"),
    Column("successor_id", TEXT, "For a closed body, the last in its line of successors; null if it was split"),
)

LINKED_BODY = Table(
    "linked_body",
    "The rows of `body` for the bodies that a register record or a link mentions",
    _COLUMNS,
    key=("id",),
    patched_by="id",
    internal=True,
    group_rows=8192,
)

_SUMMED_UP = (
    Column("warnings", TEXT, "The kinds of its warnings in `body_warning`: facts to check, and no accusation"),
    Column("warning_details", TEXT, "Each warning, with its date and who says so"),
    Column("spending", INTEGER, "A charity's spending in the year to `income_date`, in pounds"),
    Column("government_income", INTEGER, "Government grants and contracts in that year, as the charity reported"),
    Column("government_share", FLOAT, "Those, as per cent of its income"),
    Column("reserves", INTEGER, "Its reserves at the end of that year"),
    Column("staff", INTEGER, "Its employees in that year"),
    *ACCOUNTS,
    Column("causes", TEXT, "What a charity does, by the Charity Commission's list and by ICNPTSO"),
    Column("operates_in", TEXT, "The areas in which a charity says that it works"),
)

BODY_SUMMARY = Table(
    "body_summary",
    "What other tables say of each body, for those of which they say anything",
    (_COLUMNS[0], *_SUMMED_UP),
    key=("id",),
    patched_by="id",
    internal=True,
    group_rows=8192,
)

COMPANY_PLACE = f"""
    laua_name AS district, laua AS district_code,
    {country_of("ctry", "postcode", "NULL::VARCHAR", "id")} AS country, {region_of("rgn", "country")} AS region
"""
"""Columns of a company that has been joined to `postcode`."""

BODY = Table(
    "body",
    "One row for each body under its preferred id, companies of every type included",
    (*_COLUMNS, *_SUMMED_UP, *BODY_GROUP.columns[1:]),
    key=("id",),
    bulk=True,
    reads=(LINKED_BODY, LINKED_ORGANISATION, COMPANY_STANDING, POSTCODE, BODY_SUMMARY, BODY_GROUP),
    # Companies are nine in ten bodies and change monthly, so their rows are not stored again each day.
    query=f"""
        FROM linked_body LEFT JOIN body_summary USING (id) LEFT JOIN body_group USING (id)
        UNION ALL BY NAME
        SELECT
            id, name, category AS type, active, if(company.last_seen IS NULL, status, 'No longer listed') AS status,
            'companies' AS register, number AS company_number, town, postcode, {COMPANY_PLACE},
            incorporated AS registered, dissolved AS removed, accounts_category, size_proxy, warnings, warning_details,
            group_id, group_name
        FROM (FROM company_standing ANTI JOIN linked_organisation ON org_id = id) AS company
        LEFT JOIN (SELECT postcode, ctry, rgn, laua, laua_name FROM postcode) USING (postcode)
        LEFT JOIN (SELECT id, warnings, warning_details FROM body_summary) USING (id)
        LEFT JOIN body_group USING (id)
    """,
)

TABLES = (BODY, LINKED_BODY, BODY_SUMMARY, RECORD_NAME)
