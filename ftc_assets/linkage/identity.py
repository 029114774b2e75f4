"""The step that judges the stated links, and so says which ids are one body's."""

from collections.abc import Collection
from functools import partial

from duckdb import DuckDBPyConnection

from ftc_assets.linkage import stated
from ftc_assets.linkage.decisions import KIND, standing_decisions
from ftc_assets.linkage.resolution import Claim, Facts, Resolution, resolve
from ftc_assets.pipeline.revision import TOUCHED, Revision
from ftc_assets.pipeline.step import Run, Step
from ftc_assets.pipeline.touched import RECORDS, ids_in
from ftc_assets.schema.linkage import (
    COMPANY_STANDING,
    DOUBTFUL_LINK,
    LINKED_ORGANISATION,
    ORGANISATION_LINKS,
    OTHER_NAME,
    STATED_LINK,
    scheme_rank,
)
from ftc_assets.schema.organisations import COMPANY, ID_HOLDER, REGISTER_LINK, RENAMED
from ftc_assets.storage.decisions import decision_keys
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.lists import create_table
from ftc_assets.wording import counted

MOST_IDS_EXPECTED = 10
_VERDICT = {"a": "TEXT", "b": "TEXT", "owner": "TEXT", "reason": "TEXT", "queried": "BOOLEAN"}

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
    FROM link ORDER BY a, b, relationship, source, date, description, spider, scrape_id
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


def build(run: Run) -> Draft:
    database, decisions = run.connect(), standing_decisions(run.store)
    revision = Revision(run, database)
    links = stated.gather(revision, database, decisions)
    database.execute(f"CREATE TEMP TABLE stated AS FROM ({links}) WHERE relationship <> '{stated.APART}'; {_OVERRULED}")
    if revision.is_partial:
        revision.narrow(ids_in(RECORDS) | {COMPANY: "id"}, shared=True)
        touched = {org_id for (org_id,) in database.execute(TOUCHED).fetchall()}
        decisions = [one for one in decisions if one.a in touched]
    claims = list(map(Claim._make, database.execute(_CLAIMS).fetchall()))
    resolution = resolve(claims, decisions, partial(_facts, database))

    create_table(database, "cluster", {"id": "TEXT", "leader": "TEXT"}, resolution.clusters.leaders().items())
    create_table(database, "verdict", _VERDICT, _verdicts(resolution))
    database.execute(f"{_JUDGED}; {_BODIES}")
    for table, query in {ORGANISATION_LINKS: _LINKS, LINKED_ORGANISATION: _LINKED, DOUBTFUL_LINK: _DOUBTS}.items():
        revision.save(table, query)

    if revision.is_partial:
        summary = f"{counted(len(touched), 'id')} worked out again"
    else:
        ((bodies, largest),) = database.execute("SELECT count(*), max(len(linked_ids)) FROM body").fetchall()
        summary = f"{bodies:,} bodies, the largest with {counted(largest or 0, 'id')}"
    if database.execute(f"FROM ({revision.saved(DOUBTFUL_LINK)}) LIMIT 1").fetchall():
        summary += "; doubtful_link lists the links that were refused or deserve a look"
    return revision.draft(summary)


def _facts(database: DuckDBPyConnection, ids: Collection[str]) -> dict[str, Facts]:
    if not ids:
        return {}
    create_table(database, "wanted", {"id": "TEXT"}, zip(ids))
    found = database.execute("""
        SELECT id, [name] || coalesce(previous_names, []), active FROM company_standing SEMI JOIN wanted USING (id)
        UNION ALL
        SELECT id, [name] || coalesce(alternateName, []), active AND valid_to IS NULL
        FROM id_holder SEMI JOIN wanted USING (id)
    """)
    return {org_id: Facts(names, bool(active)) for org_id, names, active in found.fetchall()}


def _verdicts(resolution: Resolution) -> list[tuple[object, ...]]:
    verdicts: dict[tuple[str, str], tuple[object, ...]] = {}
    verdicts |= {claim.ids: (None, reason, True) for claim, reason in resolution.queried.items()}
    verdicts |= {claim.ids: (None, reason, False) for claim, reason in resolution.refused.items()}
    verdicts |= {claim.ids: (owner, None, None) for claim, owner in resolution.parents.items()}
    return [(*ids, *verdict) for ids, verdict in verdicts.items()]


IDENTITY = Step(
    "linkage/identity",
    "The links between ids, and for each id the body that it belongs to.",
    build,
    "linkage",
    reads=(ID_HOLDER, REGISTER_LINK, COMPANY_STANDING, OTHER_NAME),
    traces=stated.TRACES,
    writes=(ORGANISATION_LINKS, LINKED_ORGANISATION, DOUBTFUL_LINK, STATED_LINK),
    inputs=lambda run: decision_keys(run.store, KIND),
    watches=("inputs",),
)
