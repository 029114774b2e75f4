"""The search filters for what a charity does and where it works, as conditions on `body_entry`."""

import re
from collections.abc import Collection, Sequence
from difflib import get_close_matches

from duckdb import DuckDBPyConnection

from ftc_assets.errors import FtcError
from ftc_assets.queries.registers import slug_of
from ftc_assets.storage.database import literal_list, records


def has_cause(database: DuckDBPyConnection, causes: Sequence[str]) -> str:
    """Each cause is a code or label of any scheme, or else words of labels. It takes in the narrower codes."""
    codes = records(database, "FROM classification_code")
    known = {slug_of(text) for row in codes for text in (row["code"], row["label"]) if text}
    wanted: set[str] = set()
    for cause in causes:
        slug = slug_of(cause)
        fitting = {slug} if slug in known else {one for one in known if slug and f"-{slug}-" in f"-{one}-"}
        if not fitting:
            require_known([cause], known, "is classed under the cause")
        wanted |= fitting
    chosen = {row["code"] for row in codes if wanted & {slug_of(row["code"]), slug_of(row["label"] or row["code"])}}
    while narrower := {row["code"] for row in codes if row["parent_code"] in chosen} - chosen:
        chosen |= narrower
    return _of_any_record("classification", f"code IN ({literal_list(chosen)})")


def operates_in(database: DuckDBPyConnection, areas: Sequence[str]) -> str:
    """Each area is a name or a GSS code. A metropolitan county or a continent takes in its parts."""
    query = "SELECT area, any_value(parent_area), any_value(area_codes) FROM area_of_operation GROUP BY area"
    names = {
        area: {_plain(name) for name in (area, parent, *(codes or ())) if name}
        for area, parent, codes in database.execute(query).fetchall()
    }
    require_known(list(map(_plain, areas)), set().union(*names.values()), "says that it works in")
    chosen = [area for area, known in names.items() if known.intersection(map(_plain, areas))]
    return _of_any_record("area_of_operation", f"area IN ({literal_list(chosen)})")


def _plain(area: str) -> str:
    """The Commission writes `Throughout Wales`, `Bristol City`, `City Of York` and `Greater London`."""
    slug = slug_of(area.replace("&", " and "))
    return re.sub(r"^(throughout|greater(?=-london)|city-of(?!-london))-|-city$", "", slug)


def require_known(
    typed: Sequence[str], known: Collection[str], relation: str, otherwise: str = "needs `ftc run finances`"
) -> None:
    """Refuses a filter's value whose slug is not known, with what may have been meant."""
    for text in typed:
        if (slug := slug_of(text)) not in known:
            close = get_close_matches(slug[:100], known, n=1) or sorted(one for one in known if slug in one)[:3]
            hint = f"Did you mean {' or '.join(close)}?" if close else f"It is misspelt, or {otherwise}."
            raise FtcError(f"No body here {relation} '{text[:100]}'. {hint}")


def _of_any_record(table: str, condition: str) -> str:
    links = "(SELECT org_id, preferred_id FROM linked_organisation WHERE org_id <> preferred_id)"
    return (
        f"id IN (SELECT coalesce(preferred_id, org_id) FROM {table} LEFT JOIN {links} USING (org_id) WHERE {condition})"
    )
