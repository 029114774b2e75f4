"""Builds the link tables from the registers' cross-references, the lists of links and people's decisions."""

from collections.abc import Collection, Sequence
from functools import partial

import pyarrow as pa
from duckdb import DuckDBPyConnection

from ftc_assets.linkage.by_name import LINKS_BY_NAME
from ftc_assets.linkage.decisions import KIND, IdentityDecision, LinkVerdict, standing_decisions
from ftc_assets.linkage.resolution import Claim, Facts, Resolution, resolve
from ftc_assets.pipeline.step import Run
from ftc_assets.schema.linkage import (
    COMPANY_STANDING,
    DOUBTFUL_LINK,
    LINKED_ORGANISATION,
    ORGANISATION_LINKS,
    OTHER_NAME,
    scheme_rank,
)
from ftc_assets.schema.organisations import (
    ORGANISATION_HISTORY,
    REGISTER_LINK,
    REGISTER_RECORD,
    RENAMED,
    SAME_IF_LISTED,
)
from ftc_assets.schema.table import BOOLEAN, TEXT
from ftc_assets.storage.database import save_for_look_ups
from ftc_assets.storage.decisions import decision_keys
from ftc_assets.storage.draft import Draft
from ftc_assets.wording import counted

MOST_IDS_EXPECTED = 10
READS = (REGISTER_RECORD, REGISTER_LINK, ORGANISATION_HISTORY, COMPANY_STANDING, OTHER_NAME)
_IS_ORG_ID = r"'[A-Z]{2}-[A-Z]+-\S+'"

_STATED = f"""
    CREATE TEMP TABLE stated AS
    WITH link AS (
        SELECT organisation_id_a AS a, organisation_id_b AS b, * EXCLUDE (organisation_id_a, organisation_id_b),
            false AS own
        FROM register_link WHERE relationship <> '{SAME_IF_LISTED}'
        UNION ALL BY NAME
        SELECT organisation_id_a AS a, organisation_id_b AS b, 'same_as' AS relationship, source, spider, scrape_id,
            true AS own
        FROM (FROM register_link WHERE relationship = '{SAME_IF_LISTED}')
        SEMI JOIN register_record ON id = organisation_id_b
        UNION ALL BY NAME
        SELECT organisation_id_a AS a, organisation_id_b AS b, 'same_as' AS relationship, description, source, spider,
            scrape_id, true AS own
        FROM register_link WHERE description = '{RENAMED}'
        UNION ALL BY NAME
        SELECT *, false AS own FROM ({LINKS_BY_NAME})
        UNION ALL BY NAME
        SELECT id AS a, unnest(orgIDs) AS b, 'same_as' AS relationship, source, spider, scrape_id, true AS own
        FROM register_record WHERE len(orgIDs) > 1
        UNION ALL BY NAME
        SELECT parent AS a, id AS b, 'parent' AS relationship, source, spider, scrape_id, true AS own
        FROM register_record WHERE regexp_full_match(parent, {_IS_ORG_ID})
        UNION ALL BY NAME
        SELECT *, 'same_as' AS relationship, 'decision' AS source, false AS own FROM decided
    )
    FROM link WHERE a <> b
"""
# A register that calls a company its record's parent knows better than a list that calls them the same.
_OVERRULED = """
    DELETE FROM stated USING (FROM stated WHERE relationship = 'parent' AND own) AS known
    WHERE stated.relationship = 'same_as' AND stated.source <> 'decision'
        AND least(stated.a, stated.b) = least(known.a, known.b)
        AND greatest(stated.a, stated.b) = greatest(known.a, known.b)
"""
_CLAIMS = f"""
    SELECT a, b, bool_or(own) AS own, bool_or(description IS NOT DISTINCT FROM '{RENAMED}')
    FROM stated WHERE relationship = 'same_as' AND source <> 'decision'
    GROUP BY a, b ORDER BY own DESC, a, b
"""
# A refused claim stands after all if others have made one body of its two ids.
_JUDGED = """
    CREATE TEMP TABLE judged AS
    SELECT stated.*, verdict.owner, verdict.reason, verdict.queried, coalesce(x.leader = y.leader, false) AS joined
    FROM stated
    LEFT JOIN verdict ON verdict.a = stated.a AND verdict.b = stated.b AND relationship = 'same_as'
    LEFT JOIN cluster AS x ON x.id = stated.a
    LEFT JOIN cluster AS y ON y.id = stated.b
"""
_LINKS = """
    WITH link AS (
        FROM judged WHERE relationship <> 'same_as' OR joined
        UNION ALL
        SELECT * REPLACE (
            owner AS a, if(owner = a, b, a) AS b, 'parent' AS relationship, 'Runs several sites' AS description
        )
        FROM judged WHERE owner IS NOT NULL AND NOT joined
    )
    SELECT DISTINCT ON (a, b, relationship, source) *, a AS organisation_id_a, b AS organisation_id_b
    FROM link ORDER BY a, b, relationship, source, date, description, spider
"""
_BODIES = f"""
    CREATE TEMP TABLE body AS
    WITH
    mentioned AS MATERIALIZED (SELECT DISTINCT unnest([a, b]) AS id FROM stated),
    recorded AS MATERIALIZED (SELECT id, name, active AND valid_to IS NULL AS active, stand_in FROM id_holder),
    unrecorded AS MATERIALIZED (FROM mentioned ANTI JOIN recorded USING (id)),
    known AS (
        FROM recorded
        UNION ALL BY NAME
        FROM unrecorded LEFT JOIN (
            SELECT id, name, active FROM company_standing SEMI JOIN unrecorded USING (id)
        ) USING (id)
    ),
    ranked AS (
        SELECT *, coalesce(leader, id) AS body,
            ({scheme_rank("id")}, id IN (SELECT a FROM stated WHERE own AND description = '{RENAMED}')) AS rank
        FROM known LEFT JOIN cluster USING (id)
    )
    SELECT
        list_transform(list_sort(list((rank, id))), lambda pair: pair[2]) AS linked_ids,
        arg_min(name, (rank, NOT active, id)) AS name,
        arg_min(active, (rank, NOT active, id)) AS active
    FROM ranked GROUP BY body
"""
_LINKED = "SELECT unnest(linked_ids) AS org_id, linked_ids[1] AS preferred_id, * FROM body ORDER BY org_id"
_DOUBTS = f"""
    SELECT DISTINCT a AS organisation_id_a, b AS organisation_id_b, joined, reason, source FROM judged
    WHERE reason IS NOT NULL AND joined = queried
    UNION ALL
    SELECT linked_ids[1], linked_ids[-1], true, 'the body has ' || len(linked_ids) || ' ids', NULL FROM body
    WHERE len(linked_ids) > {MOST_IDS_EXPECTED}
    ORDER BY ALL
"""


def inputs(run: Run) -> object:
    return decision_keys(run.store, KIND)


def build(run: Run) -> Draft:
    database = run.connect()
    decisions = standing_decisions(run.store)
    database.register("decided", _decided(decisions))
    database.execute(f"{_STATED}; {_OVERRULED}")
    claims = list(map(Claim._make, database.execute(_CLAIMS).fetchall()))
    resolution = resolve(claims, decisions, partial(_facts, database))

    leaders = resolution.clusters.leaders()
    database.register("cluster", pa.table([[*leaders], [*leaders.values()]], pa.schema({"id": TEXT, "leader": TEXT})))
    database.register("verdict", _verdicts(resolution))
    database.execute(f"{_JUDGED}; {_BODIES}")
    queries = {ORGANISATION_LINKS: _LINKS, LINKED_ORGANISATION: _LINKED, DOUBTFUL_LINK: _DOUBTS}
    tables = {table: [save_for_look_ups(database, table, query, run.scratch)] for table, query in queries.items()}

    ((bodies, largest),) = database.execute("SELECT count(*), max(len(linked_ids)) FROM body").fetchall()
    summary = f"{bodies:,} bodies, the largest with {counted(largest or 0, 'id')}"
    if resolution.refused or resolution.queried:
        summary += "; doubtful_link lists the links that were refused or deserve a look"
    return Draft(summary, tables=tables)


def _decided(decisions: Sequence[IdentityDecision]) -> pa.Table:
    same = [{"a": d.a, "b": d.b, "description": d.note or None} for d in decisions if d.verdict is LinkVerdict.SAME]
    return pa.Table.from_pylist(same, pa.schema(dict.fromkeys(("a", "b", "description"), TEXT)))


def _facts(database: DuckDBPyConnection, ids: Collection[str]) -> dict[str, Facts]:
    if not ids:
        return {}
    database.register("wanted", pa.table({"id": list(ids)}))
    found = database.execute("""
        SELECT id, [name] || coalesce(previous_names, []), active FROM company_standing SEMI JOIN wanted USING (id)
        UNION ALL
        SELECT id, [name] || coalesce(alternateName, []), active AND valid_to IS NULL
        FROM id_holder SEMI JOIN wanted USING (id)
    """)
    return {org_id: Facts(names, bool(active)) for org_id, names, active in found.fetchall()}


def _verdicts(resolution: Resolution) -> pa.Table:
    verdicts: dict[tuple[str, str], dict[str, object]] = {}
    verdicts |= {claim.ids: {"reason": reason, "queried": True} for claim, reason in resolution.queried.items()}
    verdicts |= {claim.ids: {"reason": reason, "queried": False} for claim, reason in resolution.refused.items()}
    verdicts |= {claim.ids: {"owner": owner} for claim, owner in resolution.parents.items()}
    schema = pa.schema({"a": TEXT, "b": TEXT, "owner": TEXT, "reason": TEXT, "queried": BOOLEAN})
    return pa.Table.from_pylist([{"a": a, "b": b, **verdict} for (a, b), verdict in verdicts.items()], schema)
