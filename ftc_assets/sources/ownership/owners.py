"""Finds who each current holder is, and whether it is the company's parent."""

from ftc_assets import sdk
from ftc_assets.pipeline.revision import Revision
from ftc_assets.pipeline.touched import Traces
from ftc_assets.schema.groups import COMPANY_ID, OWNERSHIP
from ftc_assets.schema.linkage import LINKED_ORGANISATION
from ftc_assets.sources.ownership.tables import FILED_HOLDING, HOLDER_KEY, HOLDER_NAMESAKE

READS = (FILED_HOLDING, sdk.COMPANY, LINKED_ORGANISATION)
TRACES: Traces = {LINKED_ORGANISATION: ("org_id", "name")}
MEMORY_LIMIT = "600MB"

_MEMBER_ID = f"coalesce([one FOR one IN linked_ids IF regexp_full_match(one, '{COMPANY_ID}')][1], preferred_id)"
# Names are the same if they differ only in case, punctuation, "The", or Ltd for Limited. LTD is not PLC.
_NAME_KEY = r"""
    CREATE MACRO name_key(name) AS (hash(regexp_replace(
        upper(strip_accents(name))
            .replace('PUBLIC LIMITED COMPANY', 'PLC').replace('LIMITED', 'LTD').replace('&', 'AND'),
        '^THE |\(THE\)|[^\pL\pN]+', '', 'g'
    )) >> 1)::BIGINT
"""
_HOLDINGS = """
    CREATE TEMP TABLE standing AS SELECT row_number() OVER () AS filing, * FROM filed_holding WHERE NOT ceased;

    CREATE TEMP TABLE holding AS
    SELECT
        filing, child_id, nullif(stated_id, child_id) AS stated_id, jurisdiction, notified,
        if(owner_name IS NULL, NULL, name_key(owner_name)) AS key, stated_id[8:] = owner_number AS is_whole
    FROM standing WHERE jurisdiction IS DISTINCT FROM 'abroad'
"""
_NAMESAKES = "SELECT name_key(name) AS key, id, incorporated FROM company WHERE key IN (SELECT key FROM holding)"
_HOLDERS = f"""
    CREATE TEMP TABLE numbered AS
    SELECT id, id AS owner_id, [name_key(one) FOR one IN list_prepend(name, previous_names)] AS keys
    FROM company WHERE id IN (SELECT stated_id FROM holding)
    UNION ALL
    SELECT org_id, {_MEMBER_ID}, [name_key(name)] FROM linked_organisation
    WHERE name IS NOT NULL AND NOT org_id ^@ 'GB-COH-' AND org_id IN (SELECT stated_id FROM holding);

    CREATE TEMP TABLE by_number AS
    SELECT
        filing, child_id, key, jurisdiction, notified, coalesce(owner_id, stated_id) AS owner_id,
        CASE
            WHEN list_contains(keys, key) THEN 'number and name'
            WHEN NOT stated_id ^@ 'GB-COH-' THEN NULL
            WHEN stated_id IS NOT NULL AND jurisdiction = 'uk' THEN 'number'
            WHEN is_whole AND stated_id IS NOT NULL AND jurisdiction IS NULL AND keys IS NULL THEN 'number'
        END AS found_by
    FROM holding LEFT JOIN numbered ON id = stated_id;

    CREATE TEMP TABLE named AS
    SELECT key, min(id) AS owner_id, max(incorporated) AS incorporated
    FROM (
        FROM namesake
        UNION ALL
        SELECT name_key(name), {_MEMBER_ID}, NULL FROM linked_organisation
        WHERE org_id = preferred_id AND name IS NOT NULL AND NOT list_bool_or([one ^@ 'GB-COH-' FOR one IN linked_ids])
    )
    WHERE key IN (SELECT key FROM by_number WHERE found_by IS NULL)
    GROUP BY key HAVING count(DISTINCT id) = 1;
"""

_OWNERSHIP = """
    WITH
    found AS (
        SELECT filing, owner_id, found_by FROM by_number WHERE found_by IS NOT NULL
        UNION ALL
        -- A company that was formed after the holding began has only taken over the holder's name.
        SELECT filing, named.owner_id, 'name' FROM by_number JOIN named USING (key)
        WHERE found_by IS NULL AND jurisdiction IS DISTINCT FROM 'unclear' AND named.owner_id <> child_id
            AND coalesce(incorporated <= notified, true)
    ),
    holder AS (
        SELECT standing.*, owner_id, found_by, list_position(['majority', 'board', 'minority'], control) AS rank
        FROM standing LEFT JOIN found USING (filing)
        QUALIFY row_number() OVER (
            PARTITION BY child_id, owner_id, if(owner_id IS NULL, name_key(owner_name), 0)
            ORDER BY rank, notified DESC, filing
        ) = 1
    ),
    strongest AS (
        SELECT
            child_id, min(rank) AS best,
            count(*) FILTER (rank = 1) AS majorities, count(*) FILTER (rank = 2) AS boards
        FROM holder GROUP BY child_id
    )
    SELECT
        *, coalesce(jurisdiction = 'abroad', false) AS abroad,
        if(rank = best AND [majorities, boards, 0][rank] = 1, 'parent', 'stake') AS relationship
    FROM holder JOIN strongest USING (child_id) ORDER BY child_id, owner_name, filing
"""


def find_owners(run: sdk.Run) -> sdk.Draft | None:
    if not (run.manifest.files_of(FILED_HOLDING) or run.previous.version):
        return None
    database = run.connect(memory_limit=MEMORY_LIMIT)
    database.execute(_NAME_KEY)
    revision = Revision(run, database)
    if revision.is_partial:
        if not revision.touch(_held_by_changed_bodies(revision.last(HOLDER_KEY))):
            return revision.draft("no holder has changed")
        revision.narrow({FILED_HOLDING: "child_id"})
        database.execute(f"{_HOLDINGS}; CREATE VIEW namesake AS {revision.last(HOLDER_NAMESAKE)}")
    else:
        database.execute(_HOLDINGS)
        revision.save(HOLDER_KEY, "FROM holding")
        revision.save(HOLDER_NAMESAKE, _NAMESAKES)
        database.execute(f"CREATE VIEW namesake AS {revision.saved(HOLDER_NAMESAKE)}")
    database.execute(_HOLDERS)
    revision.save(OWNERSHIP, _OWNERSHIP)
    counts = f"SELECT count(*), count(owner_id) FROM ({revision.saved(OWNERSHIP)})"
    ((holdings, found),) = database.sql(counts).fetchall()
    return revision.draft(f"{holdings:,} current holdings, {found:,} with a known holder")


def _held_by_changed_bodies(holder_keys: str) -> str:
    """The companies whose holders have the id, or the old or new name, of a changed body other than a company."""
    return f"""
        WITH changed AS MATERIALIZED (FROM changed_linked_organisation WHERE NOT org_id ^@ 'GB-COH-')
        SELECT child_id FROM ({holder_keys})
        WHERE stated_id IN (SELECT org_id FROM changed) OR key IN (SELECT name_key(name) FROM changed)
    """
