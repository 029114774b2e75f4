"""Which ids belong to one body, how bodies are related, and the schemes that ids come from."""

from ftc_assets.schema.dissolved import DISSOLVED_COMPANY
from ftc_assets.schema.organisations import COMPANY, REGISTER_LINK
from ftc_assets.schema.table import BOOLEAN, DATE, INTEGER, TEXT, TEXTS, Column, Table

PREFERRED_SCHEMES = (
    *("GB-CHC", "GB-SC", "GB-NIC", "GB-WALEDU", "GB-EDU", "GB-LAE", "GB-PLA", "GB-LAS", "GB-LANI", "GB-GOR"),
    *("GB-MPR", "GB-COH", "GB-SCOTEDU", "GB-NIEDU", "GB-NHS", "GB-SHPE", "GB-CASC", "GB-HESA", "GB-UKPRN", "XI-ROR"),
)
"""A body goes by its id in the earliest of these. Up to GB-COH, this is Find that Charity's order."""

_LAST_RANK = len(PREFERRED_SCHEMES) + 1


def rank_of(org_id: str) -> int:
    """Where the id's scheme comes in the order of preference, from 1."""
    scheme = "-".join(org_id.split("-")[:2])
    return PREFERRED_SCHEMES.index(scheme) + 1 if scheme in PREFERRED_SCHEMES else _LAST_RANK


def scheme_rank(column: str) -> str:
    """`rank_of` in SQL."""
    cases = " ".join(f"WHEN {column} ^@ '{scheme}-' THEN {n}" for n, scheme in enumerate(PREFERRED_SCHEMES, 1))
    return f"CASE {cases} ELSE {_LAST_RANK} END"


ORGANISATION_LINKS = Table(
    "organisation_links",
    "One row for each link between two ids and each source that states it. Only `same_as` joins records",
    REGISTER_LINK.columns,
    key=("organisation_id_a", "organisation_id_b", "relationship", "source"),
    patched_by="organisation_id_a",
    group_rows=8192,
)

LINKED_ORGANISATION = Table(
    "linked_organisation",
    "One row for each id that a register record or a link mentions, with the id that its body goes by",
    (
        Column("org_id", TEXT, "An org id"),
        Column("preferred_id", TEXT, "The preferred id of the same body"),
        Column("linked_ids", TEXTS, "All the body's ids, the preferred one first"),
        Column("name", TEXT, "The name in the body's leading record; null if no loaded register has it"),
        Column("active", BOOLEAN, "Whether the leading record, which is its own regulator's, is live"),
    ),
    key=("org_id",),
    patched_by="org_id",
    group_rows=8192,
)

DOUBTFUL_LINK = Table(
    "doubtful_link",
    "One row for each claim of identity that was refused, or was accepted but deserves a look",
    (
        Column("organisation_id_a", TEXT, "One id"),
        Column("organisation_id_b", TEXT, "The id that is said to be the same body's"),
        Column("joined", BOOLEAN, "Whether the link was accepted"),
        Column("reason", TEXT, "What is doubtful about it"),
        Column("source", TEXT, "Who states it"),
    ),
    patched_by="organisation_id_a",
)

STATED_LINK = Table(
    "stated_link",
    "Each link as it is stated, before it is judged",
    (
        Column("about", TEXT, "The id whose records and links it follows from, or else `same name` or `decision`"),
        Column("a", TEXT, "As `organisation_id_a`"),
        Column("b", TEXT, "As `organisation_id_b`"),
        *REGISTER_LINK.columns[2:],
        Column("own", BOOLEAN, "Whether the register of one of the two says so itself"),
        Column("turn", INTEGER, "For a decision, its place among those that stand"),
    ),
    internal=True,
    patched_by="about",
    group_rows=8192,
)

OTHER_NAME = Table(
    "other_name",
    "A name that a body is known by, though its register does not give it",
    (
        Column("org_id", TEXT, "An org id"),
        Column("name", TEXT, "The name"),
        Column("role", TEXT, "`former`, if it is known to be"),
        Column("until", DATE, "When a former name was given up, if that is known"),
    ),
    internal=True,
)

COMPANY_STANDING = Table(
    "company_standing",
    "Each company, and whether it is live",
    (*COMPANY.columns, Column("active", BOOLEAN, "Whether Companies House lists it as live")),
    internal=True,
    reads=(COMPANY, DISSOLVED_COMPANY),
    query="""
        SELECT *, last_seen IS NULL AND dissolved IS NULL
            AND coalesce(lower(status), '') NOT IN ('dissolved', 'converted / closed') AS active
        FROM company
        UNION ALL BY NAME
        SELECT *, []::VARCHAR[] AS previous_names, false AS active FROM dissolved_company
    """,
)

_QUALITY_POINTS = {
    "Availability": (
        *("API", "BulkDownload", "CSVFormat", "ExcelFormat", "JSONFormat", "PDFFormat", "RDFFormat", "XMLFormat"),
    ),
    "License": ("ClosedLicense", "NoLicense", "OpenLicense"),
    "ListType": ("Local", "Primary", "Secondary", "ThirdParty"),
}

IDENTIFIER = Table(
    "identifier",
    "One row for each scheme of org ids that org-id.guide lists. Lists are text, separated by commas",
    (
        Column("code", TEXT, "The scheme's prefix, such as GB-CHC"),
        Column("name_en", TEXT, "Its name in English"),
        Column("name_local", TEXT, "Its name in the local language"),
        Column("description_en", TEXT, "What it covers"),
        Column("url", TEXT, "Its keeper's website"),
        Column("coverage", TEXT, "Country codes"),
        Column("subnationalCoverage", TEXT, "Codes of the parts of a country that it is limited to"),
        Column("structure", TEXT, "The legal forms that it lists"),
        Column("sector", TEXT, "The sectors that it is limited to"),
        Column("listType", TEXT, "`primary`, `secondary`, `third_party` or `local`"),
        Column("registerType", TEXT, "An older name for the list type, where a record has it"),
        Column("confirmed", BOOLEAN, "Whether org-id.guide has reviewed the entry"),
        Column("deprecated", BOOLEAN, "Whether the scheme should no longer be used"),
        Column("formerPrefixes", TEXT, "Its earlier prefixes"),
        Column("access_availableOnline", BOOLEAN, "Whether the list is online"),
        Column("access_onlineAccessDetails", TEXT, "How to reach it"),
        Column("access_publicDatabase", TEXT, "Where to search it"),
        Column("access_guidanceOnLocatingIds", TEXT, "Where a record shows its id"),
        Column("access_exampleIdentifiers", TEXT, "Examples of its ids"),
        Column("access_languages", TEXT, "Language codes"),
        Column("data_availability", TEXT, "The forms in which its data is offered"),
        Column("data_dataAccessDetails", TEXT, "How to get the data"),
        Column("data_features", TEXT, "What the data holds"),
        Column("data_licenseStatus", TEXT, "`open_license`, `closed_license` or `no_license`"),
        Column("data_licenseDetails", TEXT, "The data's licence"),
        Column("License", TEXT, "A licence, where a record names one outside `data`"),
        Column("meta_source", TEXT, "Where the entry came from"),
        Column("meta_lastUpdated", TEXT, "When the entry last changed, as it is written there"),
        Column("links_opencorporates", TEXT, "Its page at OpenCorporates"),
        Column("links_wikipedia", TEXT, "Its page at Wikipedia"),
        Column("quality", INTEGER, "org-id.guide's score for it"),
        *(
            Column(f"quality_explained_{aspect}_{point}", INTEGER, f"The part of the score for {aspect}: {point}")
            for aspect, points in _QUALITY_POINTS.items()
            for point in points
        ),
    ),
    key=("code",),
)

TABLES = (ORGANISATION_LINKS, LINKED_ORGANISATION, DOUBTFUL_LINK, STATED_LINK, IDENTIFIER, OTHER_NAME, COMPANY_STANDING)
