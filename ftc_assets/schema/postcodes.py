"""The postcode table. Its area columns keep the short names that the ONS used until 2025."""

from ftc_assets.schema.table import DATE, FLOAT, LAST_SEEN, TEXT, TIMESTAMP, Column, Keeps, Table

NORTHERN_IRISH = "BT"
"""These postcodes have a licence of their own. They leave the table when they are no longer loaded."""

AREA_KINDS = {
    "ctry": "country",
    "rgn": "English region",
    "cty": "county",
    "ced": "county electoral division",
    "laua": "local authority district",
    "ward": "electoral ward",
    "parish": "parish or community (ONSPD only)",
    "pcon": "Westminster constituency",
    "ttwa": "travel to work area",
    "itl": "area from which its international territorial levels follow",
    "nhser": "NHS England region",
    "icb": "integrated care board",
    "sicbl": "sub-ICB location or health board",
    "pfa": "police force area",
    "npark": "national park",
    "lep1": "first local enterprise partnership",
    "lep2": "second local enterprise partnership",
    "bua": "built-up area",
    "msoa21": "middle layer super output area of the 2021 census",
    "lsoa21": "lower layer super output area of the 2021 census",
    "oa21": "output area of the 2021 census",
    "msoa11": "middle layer super output area of the 2011 census (not in the NSPL)",
    "lsoa11": "lower layer super output area of the 2011 census (not in the NSPL)",
    "oa11": "output area of the 2011 census (not in the NSPL)",
}

_FIELDS = (
    Column("postcode", TEXT, "Postcode, in capitals with one space"),
    Column("dointr", DATE, "First day of the month in which it was introduced"),
    Column("doterm", DATE, "First day of the month in which it was terminated; null while it is live"),
    Column("lat", FLOAT, "Latitude; null where the ONS has no location"),
    Column("long", FLOAT, "Longitude"),
    Column("region", TEXT, "Name of its English region, or else of its country"),
    *(
        column
        for kind, words in AREA_KINDS.items()
        for column in (Column(kind, TEXT, f"GSS code of its {words}"), Column(f"{kind}_name", TEXT, "That area's name"))
    ),
)

LISTED_POSTCODE = Table(
    "listed_postcode",
    "The postcodes in the ONS bulk file, and those that only an earlier one had",
    (*_FIELDS, LAST_SEEN),
    key=("postcode",),
    keeps=Keeps.DEPARTED,
    bulk=True,
    internal=True,
)

POSTCODE_ANSWER = Table(
    "postcode_answer",
    "What the API at PC_URL said of each postcode that it was asked about",
    (
        *_FIELDS,
        Column("asked_at", TIMESTAMP, "When it was asked (UTC)"),
        Column("unknown_to", TEXT, "If the API did not know the postcode, a digest of its URL"),
    ),
    key=("postcode",),
    internal=True,
)

POSTCODE = Table(
    "postcode",
    "One row for each postcode, live or terminated, with the areas that it lies in",
    LISTED_POSTCODE.columns,
    key=("postcode",),
    bulk=True,
    reads=(LISTED_POSTCODE, POSTCODE_ANSWER),
    query=f"""
        FROM listed_postcode WHERE last_seen IS NULL OR NOT starts_with(postcode, '{NORTHERN_IRISH}')
        UNION ALL BY NAME
        SELECT * EXCLUDE (asked_at, unknown_to)
        FROM (FROM postcode_answer WHERE unknown_to IS NULL) ANTI JOIN listed_postcode USING (postcode)
    """,
)

TABLES = (POSTCODE,)
