"""Stores of invented records and links, for tests of identity and search."""

from datetime import datetime

import pyarrow as pa

from ftc_assets.linkage.steps import IDENTITY, STEPS
from ftc_assets.matching.parties.steps import NAME_INDEX
from ftc_assets.pipeline.attempt import rebuild
from ftc_assets.schema.organisations import COMPANY, REGISTER_LINK, REGISTER_RECORD
from ftc_assets.settings import Settings
from ftc_assets.storage.draft import Draft


def record(org_id, name, *other_ids, **fields):
    register = org_id.split("-")[1].lower()
    usual = {"active": True, "stand_in": False, "spider": register, "source": register, "organisationType": ["Body"]}
    return (
        {"id": org_id, "name": name, "orgIDs": [org_id, *other_ids], "valid_from": datetime(2026, 1, 1)}
        | usual
        | fields
    )


def company(number, name, **fields):
    return {"id": f"GB-COH-{number}", "number": number, "name": name, "category": "Private Limited Company"} | fields


def link(a, b, relationship="same_as"):
    return {"organisation_id_a": a, "organisation_id_b": b, "relationship": relationship, "source": "a list"}


def publish(ftc, records=(), links=(), companies=()):
    rows = {REGISTER_RECORD: records, REGISTER_LINK: links, COMPANY: companies}
    tables = {table: [pa.Table.from_pylist(list(given), table.arrow)] for table, given in rows.items()}
    ftc.store.update("invented", lambda _: Draft("invented", tables=tables))


def relink(ftc, index=False):
    with ftc.environment():
        assert rebuild(STEPS if index else [IDENTITY], Settings.load()) is None


def index_names(ftc):
    with ftc.environment():
        assert rebuild([NAME_INDEX], Settings.load()) is None


def ids_of(ftc, org_id):
    return ftc.value("SELECT linked_ids FROM linked_organisation WHERE org_id = $id", id=org_id)
