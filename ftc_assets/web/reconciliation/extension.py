"""The columns that a client can add to ids."""

from collections.abc import Callable
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from ftc_assets.ids import possible_ids, scheme_of
from ftc_assets.queries.bodies import Body, Record, bodies_by_id, body_columns
from ftc_assets.queries.spending import sterling_by_body
from ftc_assets.schema.bodies import BODY, LINKED_BODY
from ftc_assets.web.labels import domain_of
from ftc_assets.web.pages.organisations import areas_of
from ftc_assets.web.reconciliation.protocol import ExtensionQuery


class Extended(NamedTuple):
    body: Body
    record: Record
    paid: Decimal | None
    details: Record
    """Of its row of `body`, the columns that were asked for."""


class Property(NamedTuple):
    name: str
    value: Callable[[Extended], object]


def _column(column: str, name: str) -> tuple[str, Property]:
    return column, Property(name, lambda extended: extended.record[column])


def _area(label: str, part: str) -> Callable[[Extended], object]:
    return lambda extended: areas_of(extended.body).get(label, {}).get(part)


def _detail(column: str) -> tuple[str, Property]:
    return column, Property(column.replace("_", " ").capitalize(), lambda extended: extended.details.get(column))


_DETAILS = [name for name in BODY.names if name not in LINKED_BODY.names]
"""What `body` has beyond the registers' records, such as warnings."""
LOOKUP, PAID = "lookup", "governmentPayments"
PROPERTIES: dict[str, Property] = dict(
    [
        (LOOKUP, Property("Whether the id was found", lambda _: "found")),
        ("org_id", Property("Org id", lambda extended: extended.record["id"])),
        _column("name", "Name"),
        _column("alternateName", "Other names"),
        _column("charityNumber", "Charity number"),
        _column("companyNumber", "Company number"),
        _column("orgIDs", "All org ids"),
        ("linked_orgs", Property("Linked org ids", lambda extended: extended.body.ids)),
        ("linked_orgs_verified", Property("Linked org ids (verified)", lambda extended: extended.body.ids)),
        ("org_id_scheme", Property("Org id scheme", lambda extended: scheme_of(extended.record["id"]))),
        _column("organisationTypePrimary", "Type"),
        _column("organisationType", "All types"),
        _column("description", "Description"),
        _column("url", "Website"),
        ("domain", Property("Website's domain", lambda extended: domain_of(extended.record["url"]))),
        _column("latestIncome", "Latest income"),
        _column("latestIncomeDate", "End of that financial year"),
        (PAID, Property("Paid by government, in pounds", lambda extended: extended.paid)),
        _column("active", "Active"),
        _column("status", "Status"),
        _column("dateRegistered", "Date registered"),
        _column("dateRemoved", "Date removed"),
        _column("dateModified", "Date last changed"),
        _column("parent", "Parent"),
        _column("postalCode", "Postcode"),
        ("region", Property("Region", _area("Region", "name"))),
        ("localAuthority", Property("Local authority", _area("Local authority", "name"))),
        ("localAuthorityCode", Property("Local authority code", _area("Local authority", "geoCode"))),
        ("constituency", Property("Constituency", _area("Constituency", "name"))),
        _column("source", "Source"),
        *map(_detail, _DETAILS),
    ]
)


def extend(database: DuckDBPyConnection, query: ExtensionQuery) -> dict[str, Any]:
    """Every row has every key, or OpenRefine would shift the later values into the wrong columns."""
    wanted = list(dict.fromkeys(one.id for one in query.properties))
    meanings = {typed: [typed, *possible_ids(typed)] for typed in query.ids}
    bodies = bodies_by_id(database, {org_id for ids in meanings.values() for org_id in ids})
    paid = sterling_by_body(database, [body.ids for body in bodies.values()]) if PAID in wanted else {}
    columns = [name for name in _DETAILS if name in wanted]
    details = body_columns(database, {body.id for body in bodies.values()}, columns) if columns else {}
    rows = {}
    for typed, ids in meanings.items():
        found = {bodies[one].id: one for one in ids if one in bodies and bodies[one].records}
        if len(found) == 1:
            body = bodies[org_id := found.popitem()[1]]
            extended = Extended(body, body.merged(org_id), paid.get(body.id), details.get(body.id, {}))
            values = {pid: PROPERTIES[pid].value(extended) for pid in wanted if pid in PROPERTIES}
        else:
            values = {LOOKUP: "ambiguous id" if found else "unknown id"}
        rows[typed] = {pid: _cells(values.get(pid)) for pid in wanted}
    names = {pid: PROPERTIES[pid].name if pid in PROPERTIES else f"{pid} (not offered)" for pid in wanted}
    return {"meta": [{"id": pid, "name": name} for pid, name in names.items()], "rows": rows}


def _cells(value: object) -> list[dict[str, object]]:
    """OpenRefine reads `int` as 32 bits, which an income can pass, and the schema has no booleans."""
    match value:
        case None:
            return []
        case list():
            return [cell for item in value for cell in _cells(item)]
        case bool():
            return [{"str": str(value).lower()}]
        case int() | float() | Decimal():
            return [{"float": float(value)}]
        case date():
            moment = value if isinstance(value, datetime) else datetime.combine(value, time.min)
            return [{"date": f"{moment.isoformat(timespec='seconds')}Z"}]
    return [{"str": value}]
