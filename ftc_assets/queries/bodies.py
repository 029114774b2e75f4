"""One body: the records behind any of its ids."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from duckdb import DuckDBPyConnection

from ftc_assets.errors import FtcError, UnknownIdError
from ftc_assets.ids import possible_ids
from ftc_assets.schema.bodies import BODY, RECORD_NAME
from ftc_assets.schema.groups import GROUP_MEMBER
from ftc_assets.schema.linkage import COMPANY_STANDING, LINKED_ORGANISATION, ORGANISATION_LINKS, rank_of
from ftc_assets.schema.organisations import ID_HOLDER, ORGANISATION
from ftc_assets.sources.finances.tables import FINANCE_RETURN
from ftc_assets.sources.warnings.tables import BODY_WARNING
from ftc_assets.storage.database import column_list, literal_list, narrowed, records

_MENTIONING = (BODY_WARNING, FINANCE_RETURN, GROUP_MEMBER)
BODY_TABLES = (*_MENTIONING, ORGANISATION, COMPANY_STANDING, LINKED_ORGANISATION, ORGANISATION_LINKS, RECORD_NAME)
"""The tables that these queries read."""

Record = dict[str, Any]
_SERVED = ORGANISATION.shareable_names()
_SHARED_FACTS = (
    *((name,) for name in ("charityNumber", "companyNumber", "description", "url")),
    ("latestIncome", "latestIncomeDate"),
    ("postalCode", "addressLocality", "addressRegion", "addressCountry", "location"),
)
"""What one record of a body can say for another. The columns of a group come from the same record."""


@dataclass(frozen=True)
class Body:
    ids: list[str]
    """The preferred one first."""
    records: list[Record]
    """Rows of `organisation` without contact details, the leading one first. A company that is only in `company` is
    given the same shape. There are none if only a link, a warning, a return or a holding knows the body."""
    known_as: list[Record] = field(default_factory=list)
    """Its rows of `record_name`, and its company's former names in the same form."""
    filed_as: str | None = None
    """The name by which a company that it owns knows it, for a body with no records."""

    @property
    def id(self) -> str:
        return self.ids[0]

    @property
    def name(self) -> str | None:
        return self.records[0]["name"] if self.records else self.filed_as

    @property
    def active(self) -> bool | None:
        """As its own regulator says, whatever a stub elsewhere does."""
        return self.records[0]["active"] if self.records else None

    @property
    def names(self) -> list[Record]:
        """Each `name` once, the present one first, with the day `until` which it was the body's, if that is known."""
        own = [name for record in self.records for name in (record["name"], *(record["alternateName"] or ()))]
        spellings: dict[str, str] = {}
        for name in (*own, *(row["name"] for row in self.known_as)):
            spellings.setdefault(name.casefold(), name)
        in_use = {record["name"].casefold() for record in self.records}
        ends = {row["name"].casefold(): row["until"] for row in self.known_as if row["until"]}
        return [{"name": name, "until": None if key in in_use else ends.get(key)} for key, name in spellings.items()]

    @property
    def other_names(self) -> list[str]:
        return [row["name"] for row in self.names[1:]]

    @property
    def areas(self) -> list[Record]:
        """The `location` of the first record that has one."""
        return next((record["location"] for record in self.records if record["location"]), [])

    def record(self, org_id: str) -> Record | None:
        return next((record for record in self.records if record["id"] == org_id), None)

    def ids_in(self, scheme: str) -> list[str]:
        return [org_id for org_id in self.ids if org_id.startswith(f"{scheme}-")]

    def merged(self, org_id: str) -> Record:
        """The id's record, or else the leading one, with its blanks filled from the others. The body needs a record."""
        own = self.record(org_id) or self.records[0]
        merged = dict(own)
        for other in self.records:
            for names in _SHARED_FACTS:
                if merged[names[0]] is None:
                    merged |= {name: other[name] for name in names}
        types = [kind for record in (own, *self.records) for kind in record["organisationType"] or () if kind]
        others = [name for name in (self.name, *self.other_names) if name != own["name"]]
        return merged | {"orgIDs": self.ids, "alternateName": others, "organisationType": list(dict.fromkeys(types))}


def trouble_of(record: Record) -> str | None:
    """A live company's status, if that is not plainly `Active`: one in liquidation is still live."""
    is_troubled = record["active"] and record["spider"] == "companies" and record["status"] != "Active"
    return record["status"] if is_troubled else None


def find_bodies(database: DuckDBPyConnection, typed: str) -> list[Body]:
    """The bodies that an id may mean, however it is spelt. A bare number, or a shared id, can give several."""
    ids = sorted(possible_ids(typed), key=rank_of)
    found = list(bodies_by_id(database, ids).values())
    if ids and not any(body.records for body in found):
        # Before linkage has run, or if several records share the id, only their own `orgIDs` lead to them.
        quoting = records(
            database, f"SELECT id FROM register_record WHERE list_has_any(orgIDs[2:], [{literal_list(ids)}])"
        )
        found = list(bodies_by_id(database, sorted(row["id"] for row in quoting)).values()) or found
    if ids and not found:
        found = _mentioned(database, ids)
    return sorted({body.id: body for body in found}.values(), key=lambda body: not body.records)


def one_body(database: DuckDBPyConnection, typed: str) -> Body:
    bodies = find_bodies(database, typed)
    if not bodies:
        raise UnknownIdError(f"No organisation has the id '{typed}'.")
    if len(bodies) > 1 and bodies[1].records:
        raise FtcError(f"'{typed}' could be {' or '.join(body.id for body in bodies)}. Give the whole id.")
    return bodies[0]


def bodies_by_id(database: DuckDBPyConnection, ids: Collection[str]) -> dict[str, Body]:
    """For each of these exact ids that is known, its body."""
    if not ids:
        return {}
    linked = {row["org_id"]: row["linked_ids"] for row in linked_rows(database, "linked_ids", ids)}
    groups = {org_id: linked.get(org_id, [org_id]) for org_id in ids}
    known = _records(database, {org_id for group in groups.values() for org_id in group})
    names = _names(database, {org_id for group in groups.values() if known.keys() & group for org_id in group})
    bodies = {}
    for org_id, group in groups.items():
        held = [known[one] for one in group if one in known]
        if held or org_id in linked:
            held.sort(key=lambda one: (rank_of(one["id"]), not one["active"]))
            bodies[org_id] = Body(group, held, [row for one in group for row in names.get(one, ())])
    return bodies


def body_columns(database: DuckDBPyConnection, ids: Collection[str], columns: Sequence[str]) -> dict[str, Record]:
    """For each of these exact ids that is known, these columns of its body's row in `body`. It reads `BODY`."""
    if unknown := [name for name in columns if name not in BODY.names]:
        raise FtcError(f"A body has no column '{unknown[0]}'. Its columns are: {', '.join(BODY.names)}.")
    preferred = {org_id: org_id for org_id in ids}
    preferred |= {row["org_id"]: row["preferred_id"] for row in linked_rows(database, "preferred_id", ids)}
    query = f"SELECT id, {column_list(columns)} FROM body WHERE id IN ({literal_list(set(preferred.values()))})"
    rows = {org_id: dict(zip(columns, row, strict=True)) for org_id, *row in database.execute(query).fetchall()}
    return {org_id: rows[body] for org_id, body in preferred.items() if body in rows}


def linked_rows(database: DuckDBPyConnection, columns: str, ids: Collection[str]) -> list[Record]:
    query = f"SELECT org_id, {columns} FROM linked_organisation WHERE org_id IN ({literal_list(ids)})"
    return records(database, query) if ids else []


def _mentioned(database: DuckDBPyConnection, ids: Collection[str]) -> list[Body]:
    mentions = " UNION ".join(
        f"SELECT org_id, {'name' if table is GROUP_MEMBER else 'NULL'} AS name FROM {table.name} "
        f"WHERE org_id IN ({literal_list(ids)})"
        for table in _MENTIONING
    )
    rows = records(database, f"SELECT org_id, max(name) AS name FROM ({mentions}) GROUP BY org_id ORDER BY org_id")
    return [Body([row["org_id"]], [], filed_as=row["name"]) for row in rows]


def _names(database: DuckDBPyConnection, ids: set[str]) -> dict[str, list[Record]]:
    query = f"FROM record_name WHERE org_id IN ({literal_list(ids)})"
    if companies := [org_id for org_id in ids if org_id.startswith("GB-COH-")]:
        query += f"""
            UNION ALL BY NAME
            SELECT id AS org_id, unnest(previous_names) AS name, 'former' AS role, unnest(previous_names_until) AS until
            FROM company WHERE id IN ({literal_list(companies)}) AND previous_names_until IS NOT NULL
        """
    names: dict[str, list[Record]] = {}
    for row in records(database, f"{query} ORDER BY until DESC, name") if ids else ():
        names.setdefault(row["org_id"], []).append(row)
    return names


def _records(database: DuckDBPyConnection, ids: set[str]) -> dict[str, Record]:
    chosen = narrowed(ORGANISATION, f"id IN ({literal_list(ids)})")
    found = records(database, f"SELECT {column_list(_SERVED)} FROM ({chosen})") if _may_be_held(database, ids) else []
    known = {record["id"]: record for record in found}
    if companies := [org_id for org_id in ids - known.keys() if org_id.startswith("GB-COH-")]:
        known |= {record["id"]: dict.fromkeys(_SERVED) | record for record in _company_records(database, companies)}
    return known


def _may_be_held(database: DuckDBPyConnection, ids: set[str]) -> bool:
    """Few companies have a record, and finding that out takes a sixth as long as asking for it."""
    held = " UNION ALL ".join(f"SELECT 1 FROM {one.name} WHERE id IN ({literal_list(ids)})" for one in ID_HOLDER.reads)
    return not all(org_id.startswith("GB-COH-") for org_id in ids) or bool(records(database, held))


def _company_records(database: DuckDBPyConnection, ids: list[str]) -> list[Record]:
    return records(
        database,
        f"""
        SELECT
            id, name, number AS companyNumber, town AS addressLocality, postcode AS postalCode,
            incorporated AS dateRegistered, dissolved AS dateRemoved, active,
            if(last_seen IS NULL, status, 'No longer listed') AS status, [id] AS orgIDs,
            previous_names AS alternateName, ['Registered Company', category] AS organisationType,
            category AS organisationTypePrimary, 'companies' AS source, 'companies' AS spider,
            last_seen::DATE AS lastSeen
        FROM company_standing WHERE id IN ({literal_list(ids)})
        """,
    )
