"""Everything that is known of one body, as plain data."""

from datetime import date
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from ftc_assets.catalogue import SECTIONS
from ftc_assets.errors import FtcError
from ftc_assets.queries.asking import asking_about
from ftc_assets.queries.bodies import BODY_TABLES, Body, Record
from ftc_assets.queries.changes import record_changes, version_on
from ftc_assets.queries.relations import relations
from ftc_assets.queries.spending import Payee, PaymentFilter, totals
from ftc_assets.schema.matching import SUPPLIER_MATCH
from ftc_assets.schema.organisations import ORGANISATION_HISTORY
from ftc_assets.schema.payment_totals import SUPPLIER_MONTH_TOTAL
from ftc_assets.schema.section import Ask, PageSection
from ftc_assets.schema.spending import SPENDING_PUBLISHER

PROFILE_TABLES = (
    *(*BODY_TABLES, ORGANISATION_HISTORY, SUPPLIER_MONTH_TOTAL, SUPPLIER_MATCH, SPENDING_PUBLISHER),
    *(table for section in SECTIONS for table in section.reads),
)
"""The tables that `profile` reads."""


def profile(
    database: DuckDBPyConnection, body: Body, on: date | None = None, payee: Payee | None = None
) -> dict[str, Any]:
    """With `on`, the records and changes are those up to that day. Links, payments and sections have no history.

    A caller that already has the body's `payee` gives it, to spare the query.
    """
    ask, payee = asking_about(database, body.ids), payee or Payee.of(database, body)
    history = record_changes(database, body.records)
    if on:
        versions = [old for record in body.records if (old := _as_it_was(database, record, on))]
        body = Body(body.ids, versions, [row for row in body.known_as if (row["first_seen"] or on) <= on])
        history = [change for change in history if change["at"].date() <= on]
    return {
        "id": body.id,
        "name": body.name,
        "active": body.active,
        "on": on,
        "ids": body.ids,
        "other_names": body.other_names,
        "names": body.names,
        "records": body.records,
        **vars(relations(database, body)),
        "areas": body.areas,
        "changes": history,
        "paid": totals(database, "year", "publisher", of=PaymentFilter(payee)).all() if payee.matched else [],
        "sections": {section.name: _rows_of(section, ask) for section in SECTIONS},
    }


def _rows_of(section: PageSection, ask: Ask) -> list[Record]:
    try:
        return section.rows(ask)
    except duckdb.ProgrammingError as error:
        raise FtcError(f"The query of the section '{section.name}' failed. {error}") from error


def _as_it_was(database: DuckDBPyConnection, record: Record, day: date) -> Record | None:
    version = version_on(database, record["id"], day)
    if version is None:
        return None
    old = {name: version.get(name) for name in record} | {"dateModified": version["valid_from"]}
    # Areas have no versions, but they follow from the postcode.
    return old | {"location": record["location"]} if old["postalCode"] == record["postalCode"] else old
