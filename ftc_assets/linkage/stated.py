"""Gathers every link that a register, a list, a name or a person states."""

from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from ftc_assets.linkage.by_name import LINKS_BY_NAME, MAY_LINK_BY_NAME, SAME_NAME
from ftc_assets.linkage.decisions import IdentityDecision, LinkVerdict
from ftc_assets.pipeline.revision import TOUCHED, Revision
from ftc_assets.pipeline.touched import RECORDS, Traces, changed_ids, ids_in
from ftc_assets.schema.linkage import OTHER_NAME, STATED_LINK
from ftc_assets.schema.organisations import REGISTER_LINK, RENAMED, SAME_IF_LISTED
from ftc_assets.storage.lists import create_table
from ftc_assets.storage.patches import differing, with_keys

DECISION, APART = "decision", "apart"
TRACES: Traces = {**RECORDS, REGISTER_LINK: ("organisation_id_a", "organisation_id_b"), OTHER_NAME: ("org_id",)}
_DECIDED = {**dict.fromkeys(("a", "b", "relationship", "description"), "TEXT"), "turn": "BIGINT"}
_IS_ORG_ID = r"'[A-Z]{2}-[A-Z]+-\S+'"


def gather(revision: Revision, database: DuckDBPyConnection, decisions: Sequence[IdentityDecision]) -> str:
    """Saves `stated_link`, and returns SQL for the links of the touched ids.

    A partial revision touches the ids whose records or links have changed, and all that claims of identity lead to.
    """
    create_table(database, "decided", _DECIDED, _decided(decisions))
    if not revision.is_partial:
        revision.save(STATED_LINK, _stated("FROM register_record", LINKS_BY_NAME))
        return revision.saved(STATED_LINK)

    revision.touch(f"{changed_ids(TRACES)} UNION ALL SELECT organisation_id_b FROM changed_register_link")
    renamed = " UNION ALL ".join(
        f"SELECT id FROM changed_{one.name} WHERE {MAY_LINK_BY_NAME}" for one in ids_in(RECORDS)
    )
    by_name = revision.has_changed(OTHER_NAME) or bool(database.execute(f"{renamed} LIMIT 1").fetchall())
    keys = f"{TOUCHED} UNION ALL VALUES ('{DECISION}')" + f", ('{SAME_NAME}')" * by_name
    records = with_keys("FROM register_record", "id", TOUCHED)
    revision.save(STATED_LINK, _stated(records, LINKS_BY_NAME if by_name else None), keys)

    links = revision.saved(STATED_LINK)
    before, after = (with_keys(rows, "about", keys) for rows in (revision.last(STATED_LINK), links))
    revision.touch(f"SELECT unnest([a, b]) FROM ({differing(before, after, STATED_LINK.names, 'a, b')})")
    database.execute(f"CREATE TEMP TABLE claimed AS SELECT a, b FROM ({links}) WHERE relationship = 'same_as'")
    ends = (f"SELECT {far} FROM ({with_keys('FROM claimed', near, TOUCHED)})" for near, far in ("ab", "ba"))
    neighbours = " UNION ALL ".join(ends)
    while revision.touch(neighbours):
        pass
    of_a, of_b = (with_keys(links, end, TOUCHED) for end in "ab")
    return f"{of_a} UNION ALL FROM ({of_b}) ANTI JOIN touched ON a = key"


def _stated(records: str, by_name: str | None) -> str:
    named = f"UNION ALL BY NAME SELECT *, source AS about, false AS own FROM ({by_name})" if by_name else ""
    return f"""
        WITH
        record AS MATERIALIZED (SELECT id, orgIDs, parent, source, spider, scrape_id FROM ({records})),
        listed AS NOT MATERIALIZED (SELECT *, organisation_id_a AS a, organisation_id_b AS b FROM register_link),
        link AS (
            SELECT *, a AS about, false AS own FROM listed WHERE relationship <> '{SAME_IF_LISTED}'
            UNION ALL BY NAME
            SELECT b AS about, a, b, 'same_as' AS relationship, source, spider, scrape_id, true AS own
            FROM (FROM listed WHERE relationship = '{SAME_IF_LISTED}') SEMI JOIN record ON id = b
            UNION ALL BY NAME
            SELECT a AS about, a, b, 'same_as' AS relationship, description, source, spider, scrape_id, true AS own
            FROM listed WHERE description = '{RENAMED}'
            UNION ALL BY NAME
            SELECT id AS about, id AS a, unnest(orgIDs) AS b, 'same_as' AS relationship, source, spider, scrape_id,
                true AS own
            FROM record WHERE len(orgIDs) > 1
            UNION ALL BY NAME
            SELECT id AS about, parent AS a, id AS b, 'parent' AS relationship, source, spider, scrape_id, true AS own
            FROM record WHERE regexp_full_match(parent, {_IS_ORG_ID})
            UNION ALL BY NAME
            SELECT *, '{DECISION}' AS about, '{DECISION}' AS source, false AS own FROM decided
            {named}
        )
        FROM link WHERE a <> b ORDER BY about, a, b
    """


def _decided(decisions: Sequence[IdentityDecision]) -> list[tuple[object, ...]]:
    relationships = {LinkVerdict.SAME: "same_as", LinkVerdict.DIFFERENT: APART}
    return [(one.a, one.b, relationships[one.verdict], one.note or None, turn) for turn, one in enumerate(decisions)]
