"""The tables of causes and areas of operation, and their section of a body's page."""

from ftc_assets.sdk import TEXT, TEXTS, Column, PageSection, Table
from ftc_assets.sources.finances.tables import CHARITY_POLICY

_ORG_ID = Column("org_id", TEXT, "The charity's org id. `linked_organisation` leads to the preferred one")
_CODE = (
    Column("scheme", TEXT, "`ccew`, which the charity chose; or `ukcat` or `icnptso`, which a program mostly assigned"),
    Column("code", TEXT, "The scheme's code. The Commission's are 1xx for what, 2xx for whom and 3xx for how"),
    Column("label", TEXT, "What the code stands for; null if its scheme's list lacks it"),
)

CLASSIFICATION = Table(
    "classification",
    "One row for each charity and each cause that it is classed under",
    (_ORG_ID, *_CODE),
    key=("org_id", "scheme", "code"),
    bulk=True,
)
CLASSIFICATION_CODE = Table(
    "classification_code",
    "One row for each code of each scheme of causes",
    (*_CODE, Column("parent_code", TEXT, "The broader code of the same scheme that it falls under")),
    key=("scheme", "code"),
)
AREA_OF_OPERATION = Table(
    "area_of_operation",
    "One row for each area in which a charity in England and Wales says that it works",
    (
        _ORG_ID,
        Column("area_type", TEXT, "`Local Authority`, `Region` or `Country`"),
        Column("area", TEXT, "The Commission's name for it, such as `Kent` or `Throughout England`"),
        Column("parent_area", TEXT, "The metropolitan county or continent that it lies in"),
        Column("area_codes", TEXTS, "For an area of the UK, its GSS code; several if it has since been divided"),
    ),
    key=("org_id", "area_type", "area"),
    bulk=True,
)

TABLES = (CLASSIFICATION, CLASSIFICATION_CODE, AREA_OF_OPERATION)
SECTIONS = (
    PageSection(
        name="activities",
        title="What it does, and where",
        reads=(CLASSIFICATION, AREA_OF_OPERATION, CHARITY_POLICY),
        query="""
            SELECT
                ['What', 'For whom', 'How', 'Where', 'Policies', 'UK-CAT', 'ICNPTSO'][place] AS heading,
                array_to_string(list_sort(list_distinct(list(label))), '; ') AS listed
            FROM (
                SELECT
                    CASE scheme WHEN 'ukcat' THEN 6 WHEN 'icnptso' THEN 7 ELSE least(code[1]::INTEGER, 3) END AS place,
                    coalesce(label, code) AS label
                FROM classification WHERE org_id IN $ids
                UNION ALL SELECT 4, area FROM area_of_operation WHERE org_id IN $ids
                UNION ALL SELECT 5, policy FROM charity_policy WHERE org_id IN $ids
            )
            GROUP BY place ORDER BY place
        """,
        note="As it told the Charity Commission, except UK-CAT and ICNPTSO, which a program mostly assigned.",
    ),
)
