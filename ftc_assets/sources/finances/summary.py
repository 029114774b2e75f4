"""Sums up each body's warnings, latest figures and causes, for the table `body`."""

from ftc_assets import sdk
from ftc_assets.pipeline.revision import Revision
from ftc_assets.pipeline.touched import LINKED, Traces, narrow_to_bodies
from ftc_assets.schema.bodies import BODY_SUMMARY, LINKED_BODY
from ftc_assets.sources.classifications.tables import AREA_OF_OPERATION, CLASSIFICATION
from ftc_assets.sources.finances.tables import (
    BEST_FIRST,
    FINANCE_RETURN,
    GOVERNMENT_INCOME,
    GOVERNMENT_SHARE,
    reported_years,
)
from ftc_assets.sources.warnings.tables import BODY_WARNING

_TRACES: Traces = {
    **dict.fromkeys((BODY_WARNING, FINANCE_RETURN, CLASSIFICATION, AREA_OF_OPERATION), ("org_id",)),
    LINKED_BODY: ("id",),
    **LINKED,
}
_BODY = "coalesce(preferred_id, org_id) AS id"
_LINKED = "LEFT JOIN link USING (org_id)"


def _joined(text: str, separator: str = "; ") -> str:
    """SQL for the distinct texts in order. An ordered aggregate would take many times the memory."""
    return f"array_to_string(list_sort(list_distinct(list({text}))), '{separator}')"


# Millions of companies can have warnings, but most have the same ones as others. Each set is put into words once,
# and as enums those words cost little to sort.
_WARNINGS = f"""
    CREATE TEMP TABLE warned AS
    SELECT {_BODY}, hash(sum(hash(hash(kind, date, detail)))) AS digest FROM body_warning {_LINKED} GROUP BY id;
    CREATE TEMP TABLE worded AS
    SELECT digest, {_joined("kind")} AS kinds, {_joined("concat_ws(': ', date, detail)", " ")} AS details
    FROM (SELECT {_BODY}, kind, date, detail FROM body_warning {_LINKED})
    JOIN (SELECT digest, any_value(id) AS id FROM warned GROUP BY digest) USING (id) GROUP BY digest;
    CREATE TYPE kinds AS ENUM (SELECT DISTINCT kinds FROM worded WHERE kinds IS NOT NULL);
    CREATE TYPE details AS ENUM (SELECT DISTINCT details FROM worded)
"""
_WARNED = """
    warned
    JOIN (SELECT digest, kinds::kinds AS warnings, details::details AS warning_details FROM worded) USING (digest)
"""

# Each is made in turn, so that memory is needed for only one.
_PIECES = {
    "figures": f"""
        WITH latest AS (
            SELECT coalesce(org_id, id) AS org_id, income_date AS year_end, id
            FROM linked_body LEFT JOIN linked_organisation ON id = preferred_id WHERE income_date IS NOT NULL
        )
        SELECT
            id, spending, {GOVERNMENT_INCOME} AS government_income, {GOVERNMENT_SHARE} AS government_share,
            reserves, staff
        FROM ({reported_years("(org_id, year_end) IN (SELECT org_id, year_end FROM latest)")})
        JOIN latest USING (org_id, year_end)
        QUALIFY row_number() OVER (PARTITION BY id ORDER BY {BEST_FIRST}) = 1
    """,
    "filed": """
        SELECT id, accounts_category, size_proxy
        FROM (SELECT id, 'GB-COH-' || company_number AS org_id FROM linked_body)
        JOIN (SELECT id AS org_id, accounts_category, size_proxy FROM company) USING (org_id)
        WHERE accounts_category IS NOT NULL
            AND (org_id = id OR (org_id, id) IN (SELECT org_id, preferred_id FROM link))
    """,
    "classed": f"""
        SELECT {_BODY}, {_joined("label")} AS causes FROM classification {_LINKED}
        WHERE (scheme = 'ccew' AND code < '200') OR scheme = 'icnptso' GROUP BY id
    """,
    "placed": f"SELECT {_BODY}, {_joined('area')} AS operates_in FROM area_of_operation {_LINKED} GROUP BY id",
}


def sum_up(run: sdk.Run) -> sdk.Draft:
    database = run.connect()
    revision = Revision(run, database)
    if revision.is_partial:
        narrow_to_bodies(revision, _TRACES)
    links = "SELECT org_id, preferred_id FROM linked_organisation WHERE org_id <> preferred_id"
    for name, query in {"link": links, **_PIECES}.items():
        database.execute(f"CREATE TEMP TABLE {name} AS {query}")
    database.execute(_WARNINGS)
    first, *others = _PIECES
    pieces = f"FROM {first} {' '.join(f'FULL JOIN {name} USING (id)' for name in others)}"
    revision.save(BODY_SUMMARY, f"FROM {_WARNED} FULL JOIN ({pieces}) USING (id) ORDER BY id")
    return revision.draft("each body's warnings, figures and causes")


SUMMARY = sdk.Step(
    "finances/summary",
    "Each body's warnings, latest figures, size and causes, as columns of `body`.",
    sum_up,
    "finances",
    reads=(*_TRACES, sdk.COMPANY),
    traces=_TRACES,
    writes=(BODY_SUMMARY,),
)
