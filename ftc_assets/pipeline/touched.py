"""The bodies that a day's changes touch, for the steps whose rows for a body follow from that body's rows alone."""

from ftc_assets.pipeline.revision import Revision
from ftc_assets.schema.linkage import LINKED_ORGANISATION, OTHER_NAME
from ftc_assets.schema.organisations import COMPANY, ORGANISATION_PLACE, REGISTER_RECORD, SHIPPED_RECORD
from ftc_assets.schema.table import Excerpt, Table

Traces = dict[Table | Excerpt, tuple[str, ...]]
"""For `Step.traces`, with each table's org id first."""

# Steps that trace the same columns share one comparison of the files.
RECORDS: Traces = dict.fromkeys((REGISTER_RECORD, SHIPPED_RECORD), ("id", "organisationType"))
PLACES: Traces = {ORGANISATION_PLACE: ("id",)}
NAMES: Traces = {REGISTER_RECORD.earlier: ("id",), OTHER_NAME: ("org_id",)}
LINKED: Traces = {LINKED_ORGANISATION: ("org_id",)}


def ids_in(traces: Traces) -> dict[Table, str]:
    return {Excerpt.of(read).table: columns[0] for read, columns in traces.items()}


def changed_ids(traces: Traces) -> str:
    return " UNION ALL ".join(f"SELECT {column} FROM changed_{table.name}" for table, column in ids_in(traces).items())


def narrow_to_bodies(revision: Revision, traces: Traces) -> None:
    """Touch every id of each body that has a changed row or a touched id, and leave only theirs in the tables."""
    revision.touch(changed_ids(traces))
    revision.narrow(ids_in(LINKED), shared=True)
    revision.touch("SELECT unnest(linked_ids) FROM linked_organisation")
    revision.narrow(ids_in(traces) | {COMPANY: "id"}, shared=True)
