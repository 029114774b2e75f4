"""Who funds charities that have the same cause as a body, and work in the same place."""

from collections.abc import Sequence
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from ftc_assets.errors import FtcError
from ftc_assets.queries.bodies import BODY_TABLES, one_body
from ftc_assets.queries.listing import RowList
from ftc_assets.schema.bodies import LINKED_BODY
from ftc_assets.schema.matching import PARTY_MATCH
from ftc_assets.search.causes import has_cause, operates_in
from ftc_assets.sources.classifications.tables import AREA_OF_OPERATION, CLASSIFICATION, CLASSIFICATION_CODE
from ftc_assets.sources.grants.tables import FUNDER, GRANT_AWARD, GRANTS, RECIPIENT
from ftc_assets.storage.database import literal_list

TABLES = (*BODY_TABLES, GRANT_AWARD, PARTY_MATCH, LINKED_BODY, CLASSIFICATION, CLASSIFICATION_CODE, AREA_OF_OPERATION)
ANYWHERE = "anywhere"

# A body's narrowest codes in the best scheme that has it. The Commission's 101 and 117 are "general" and "other".
_OWN_CAUSES = """
    WITH own AS (
        FROM classification LEFT JOIN classification_code USING (scheme, code)
        WHERE org_id IN ({ids}) AND (scheme <> 'ccew' OR (code ^@ '1' AND code NOT IN ('101', '117')))
        QUALIFY dense_rank() OVER (ORDER BY list_position(['icnptso', 'ukcat', 'ccew'], scheme)) = 1
    )
    SELECT DISTINCT code, coalesce(label, code) FROM own ANTI JOIN own AS narrower ON narrower.parent_code = own.code
    ORDER BY ALL
"""
_FUNDERS = f"""
    SELECT
        coalesce(funder_match_name, funder_name) AS funder, funder_match_id AS funder_id,
        count(DISTINCT recipient_match_id) FILTER (is_alike) AS bodies,
        count(DISTINCT (id, file_id)) FILTER (is_alike) AS grants,
        quantile_disc(amount, 0.5) FILTER (is_alike AND currency = 'GBP' AND amount > 0) AS median_pounds,
        max(awarded) FILTER (is_alike) AS latest,
        bool_or(NOT is_alike) AS has_funded_it
    FROM (
        SELECT *, NOT coalesce(recipient_match_id IN ({{ids}}), false) AS is_alike FROM grant_award {RECIPIENT.join}
        WHERE recipient_match_id IN (SELECT id FROM linked_body WHERE ({{alike}}) OR id IN ({{ids}}))
    ) {FUNDER.join}
    GROUP BY 1, 2 HAVING bodies > 0
"""


@dataclass(frozen=True)
class LikelyFunders:
    rows: RowList
    """Those that have funded the most such bodies come first."""
    explanation: str

    @classmethod
    def of(
        cls, database: DuckDBPyConnection, org_id: str | None, causes: Sequence[str] = (), areas: Sequence[str] = ()
    ) -> "LikelyFunders":
        """Causes and areas that are given take the place of the body's own."""
        if not (org_id or causes or areas):
            raise FtcError("Give a body's id, a cause or an area.")
        body = one_body(database, org_id) if org_id else None
        ids, labels = literal_list(body.ids if body else ()), causes
        if body and not causes:
            if not (own := database.execute(_OWN_CAUSES.format(ids=ids)).fetchall()):
                raise FtcError(f"No cause is known for {body.name}. Give one, or load them with `ftc run finances`.")
            causes, labels = zip(*own, strict=True)
        areas = [area for area in areas or _own_areas(database, ids) if area.lower() != ANYWHERE]
        alike = f"{has_cause(database, causes) if causes else 'true'} AND {_in_any(database, areas)}"
        rows = RowList(database, _FUNDERS.format(ids=ids, alike=alike), "bodies DESC, latest DESC, funder, funder_id")
        what, where = "; ".join(labels) or "any", "; ".join(areas) or ANYWHERE
        return cls(rows, f"Cause: {what}. Area: {where}. These are past grants, not open calls. {GRANTS.caveat}")


def _own_areas(database: DuckDBPyConnection, ids: str) -> list[str]:
    """Where it says that it works, or else where it is."""
    works_in = f"SELECT DISTINCT area FROM area_of_operation WHERE org_id IN ({ids}) ORDER BY 1"
    lies_in = f"SELECT district FROM linked_body WHERE id IN ({ids}) AND district IS NOT NULL"
    return [row[0] for row in database.execute(works_in).fetchall() or database.execute(lies_in).fetchall()]


def _in_any(database: DuckDBPyConnection, areas: Sequence[str]) -> str:
    """A condition on `linked_body`: it works in one of the areas, or lies in one."""
    places = "[lower(district), lower(district_code), lower(region), lower(country)]"
    known = {row[0] for row in database.execute(f"SELECT DISTINCT unnest({places}) FROM linked_body").fetchall()}
    conditions = [f"list_has_any({places}, [{literal_list(area.lower() for area in areas)}])"] if areas else ["true"]
    for area in areas:
        try:
            conditions.append(operates_in(database, [area]))
        except FtcError:
            if area.lower() not in known:
                raise
    return f"({' OR '.join(conditions)})"
