from ftc_assets.sdk import INTEGER, TEXT, Column, PageSection, Table

BERTHS = Table(
    "harbour_berths",
    "One row for each port",
    (Column("org_id", TEXT, "The port"), Column("berths", INTEGER, "Its berths")),
    key=("org_id",),
)

TABLES = (BERTHS,)
SECTIONS = (
    PageSection(
        name="berths",
        title="Berths",
        reads=(BERTHS,),
        query="SELECT berths FROM harbour_berths WHERE org_id IN $ids",
    ),
)
