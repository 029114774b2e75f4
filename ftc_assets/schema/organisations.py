"""The registers' tables. `organisation` keeps the column names of find-that-charity-scrapers."""

import pyarrow as pa

from ftc_assets.schema.table import (
    BOOLEAN,
    DATE,
    FLOAT,
    INTEGER,
    LAST_SEEN,
    TEXT,
    TEXTS,
    TIMESTAMP,
    VALIDITY,
    Column,
    Keeps,
    Table,
)

AREA = pa.struct(
    [(name, TEXT) for name in ("id", "name", "geoCode", "geoCodeType", "countryCode", "description")]
    + [("latitude", FLOAT), ("longitude", FLOAT)]
)
AREAS = pa.list_(AREA)

_FIELDS = (
    Column("id", TEXT, "Org id: the register's scheme and its number, such as GB-CHC-216250"),
    Column("name", TEXT, "Name, as the register spells it"),
    Column("charityNumber", TEXT, "Charity number"),
    Column("companyNumber", TEXT, "Company number, eight characters"),
    Column("streetAddress", TEXT, "Street address", personal=True),
    Column("addressLocality", TEXT, "Town"),
    Column("addressRegion", TEXT, "County or region"),
    Column("addressCountry", TEXT, "Country"),
    Column("postalCode", TEXT, "Postcode, in capitals with one space"),
    Column("telephone", TEXT, "Telephone number", personal=True),
    Column("email", TEXT, "Email address", personal=True),
    Column("description", TEXT, "What the body does, in its own words"),
    Column("url", TEXT, "Website; always http or https"),
    Column("latestIncome", INTEGER, "Income in the latest financial year, in pounds"),
    Column("latestIncomeDate", DATE, "End of that financial year"),
    Column("dateRegistered", DATE, "When it was registered or opened"),
    Column("dateRemoved", DATE, "When it was removed or closed, if the register says"),
    Column("active", BOOLEAN, "Whether the register lists it as live"),
    Column("status", TEXT, "The register's own word for its state"),
    Column("parent", TEXT, "The body that it belongs to: an org id, or a name where the register gives no id"),
    Column("location", AREAS, "The areas that it lies in, and its latitude and longitude"),
    Column("orgIDs", TEXTS, "Its own id, then the other ids that the register gives it"),
    Column("alternateName", TEXTS, "Former and working names"),
    Column("organisationType", TEXTS, "Kinds of body that it is"),
    Column("organisationTypePrimary", TEXT, "The leading kind"),
    Column("source", TEXT, "`source.identifier` of the register", compared=False),
    Column("spider", TEXT, "The register's name on the command line", compared=False),
    Column("scrape_id", TEXT, "`scrape.id` of the run that first saw this version", compared=False),
)

REGISTER_RECORD = Table(
    "register_record",
    "The latest version of each record of each register",
    (*_FIELDS, Column("stand_in", BOOLEAN, "Another register issues this id", compared=False), *VALIDITY),
    key=("id",),
    keeps=Keeps.VERSIONS,
    group_rows=8192,
    internal=True,
)

SHIPPED_RECORD = Table(
    "shipped_record",
    "The records that come with this package, of bodies that their register's files leave out",
    REGISTER_RECORD.columns,
    key=("id",),
    internal=True,
)

RENAMED = "Renamed"
"""The description of a succession in which one body only took a new name, and with it a new id."""
SAME_IF_LISTED = "same_if_listed"
"""A relationship: `same_as`, provided that a register has a record with the second id."""

REGISTER_LINK = Table(
    "register_link",
    "A link that a source states outright",
    (
        Column("organisation_id_a", TEXT, "The parent, the predecessor, or either id of one body"),
        Column("organisation_id_b", TEXT, "The child, the successor, or the other id"),
        Column("relationship", TEXT, "`same_as`, `successor` or `parent`"),
        Column("description", TEXT, "The publisher's words for the link"),
        Column("date", DATE, "When the link took effect"),
        Column("source", TEXT, "Who states it"),
        Column("spider", TEXT, "The source's name on the command line"),
        Column("scrape_id", TEXT, "`scrape.id` of the run that read it"),
    ),
    internal=True,
)

ORGANISATION_PLACE = Table(
    "organisation_place",
    "Where each record's postcode lies",
    (
        Column("id", TEXT, "The record's org id"),
        Column("spider", TEXT, "The record's register"),
        Column("postalCode", TEXT, "The record's postcode when it was placed"),
        Column("location", AREAS, "Its areas"),
        Column("postcodeTerminated", BOOLEAN, "Whether Royal Mail has withdrawn the postcode"),
    ),
    key=("id",),
    patched_by="id",
    group_rows=4096,
    internal=True,
)

ID_HOLDER = Table(
    "id_holder",
    "For each id, the record of the register that issues it, or else a stand-in from another",
    REGISTER_RECORD.columns,
    internal=True,
    reads=(REGISTER_RECORD, SHIPPED_RECORD),
    query="""
        FROM register_record WHERE NOT stand_in
        UNION ALL
        FROM (FROM register_record WHERE stand_in UNION ALL FROM shipped_record)
        ANTI JOIN (SELECT id FROM register_record WHERE NOT stand_in) USING (id)
        QUALIFY row_number() OVER (PARTITION BY id ORDER BY spider) = 1
    """,
)

ORGANISATION = Table(
    "organisation",
    "One row for each register record, including those that have left their register",
    (
        *_FIELDS,
        Column("dateModified", TIMESTAMP, "When the record was last seen to change (UTC)"),
        Column("lastSeen", DATE, "For a record that has left its register, the day it was last there"),
        ORGANISATION_PLACE.columns[-1],
    ),
    key=("id",),
    reads=(ID_HOLDER, ORGANISATION_PLACE),
    query="""
        SELECT
            record.* REPLACE (
                active AND valid_to IS NULL AS active,
                if(valid_to IS NULL, status, 'No longer listed') AS status,
                coalesce(place.location, record.location) AS location
            ),
            coalesce(valid_to, valid_from) AS dateModified,
            last_seen::DATE AS lastSeen,
            postcodeTerminated
        FROM id_holder AS record
        LEFT JOIN organisation_place AS place
            ON place.id = record.id
            AND place.spider = record.spider
            AND place.postalCode IS NOT DISTINCT FROM record.postalCode
    """,
)

ORGANISATION_HISTORY = Table(
    "organisation_history",
    "One row for each version of a record, as its register published it",
    (*_FIELDS, *VALIDITY),
    key=("id", "valid_from"),
    reads=(ID_HOLDER, REGISTER_RECORD.earlier),
    query="""
        FROM id_holder
        UNION ALL
        FROM register_record_earlier SEMI JOIN id_holder USING (id, spider)
    """,
)

ACCOUNTS = (
    Column("accounts_category", TEXT, "The kind of accounts last filed at Companies House, such as `DORMANT`"),
    Column("size_proxy", TEXT, "`micro`, `small` or `medium`: a proxy for size, from the kind of accounts last filed"),
)

COMPANY = Table(
    "company",
    "One row for each company of any type, including those that have since left the register",
    (
        Column("id", TEXT, "Org id: GB-COH- and the number"),
        Column("number", TEXT, "Company number, eight characters"),
        Column("name", TEXT, "Registered name"),
        Column("previous_names", TEXTS, "Former names, latest first"),
        Column("category", TEXT, "Legal form, in Companies House's words"),
        Column("status", TEXT, "Status when it was last listed"),
        Column("incorporated", DATE, "Date of incorporation"),
        Column("dissolved", DATE, "Date of dissolution, which the file seldom gives"),
        Column("street_address", TEXT, "First line of the registered office", personal=True),
        Column("town", TEXT, "Town of the registered office"),
        Column("postcode", TEXT, "Postcode of the registered office"),
        Column("sic_codes", TEXTS, "Standard Industrial Classification codes"),
        LAST_SEEN,
        Column("previous_names_until", pa.list_(DATE), "For each of `previous_names`, the day that it was given up"),
        *ACCOUNTS,
        Column("accounts_made_up_to", DATE, "End of the year that those accounts cover"),
        Column("accounts_due", DATE, "When its next accounts are due"),
        Column("confirmation_due", DATE, "When its next confirmation statement is due"),
        Column("charges", INTEGER, "Mortgages and other charges ever registered against it. They are no warning"),
        Column("charges_outstanding", INTEGER, "Those of which no part is recorded as paid off"),
    ),
    key=("id",),
    keeps=Keeps.DEPARTED,
    bulk=True,
)

TABLES = (ORGANISATION, ORGANISATION_HISTORY, COMPANY, REGISTER_LINK)
