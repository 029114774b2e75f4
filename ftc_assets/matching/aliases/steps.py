"""Finds the aliases. It reads what publishers state and never what was matched, so a match cannot confirm itself."""

from collections.abc import Iterable, Sequence
from functools import partial

from ftc_assets.linkage.words import name_key
from ftc_assets.matching.aliases.tables import BODY_ALIAS, REGISTERED_NAME, STATED_NAME
from ftc_assets.pipeline.about import About
from ftc_assets.pipeline.revision import Revision
from ftc_assets.pipeline.step import Run, Step
from ftc_assets.pipeline.touched import LINKED, NAMES, RECORDS, changed_ids, ids_in
from ftc_assets.reading.redactions import REDACTED
from ftc_assets.schema.bodies import RECORD_NAME
from ftc_assets.schema.linkage import LINKED_ORGANISATION
from ftc_assets.schema.organisations import COMPANY
from ftc_assets.schema.roles import Role
from ftc_assets.schema.table import Keeps, Table
from ftc_assets.storage.database import literal, quoted
from ftc_assets.storage.draft import Draft

FEWEST_PUBLISHERS = 2
_LEAD_OVER_RIVALS = 3
"""A name that is given for other bodies too needs this many times their publishers."""
_NO_NAME = rf"(?i){REDACTED}|^(various|multiple|see |unknown|not |none|tb[ac]\b|n/a)"

_TRACES = RECORDS | NAMES

# The body's own name adds nothing, and another's is a parent, a host or a slip.
_STATED = f"""
    WITH shared AS MATERIALIZED (
        SELECT *, {name_key("name")} AS key FROM statement
        QUALIFY count(DISTINCT publisher) OVER (PARTITION BY key) >= {FEWEST_PUBLISHERS}
    )
    SELECT *, org_id IN (SELECT id FROM company WHERE id IN (SELECT org_id FROM shared)) AS is_company FROM shared
    ANTI JOIN (FROM (SELECT {name_key("name")} AS key FROM company) SEMI JOIN shared USING (key)) USING (key)
"""
_REGISTERED = f"""
    SELECT org_id, {name_key("name")} AS key FROM record_name
    WHERE org_id IN (SELECT org_id FROM stated) OR key IN (SELECT key FROM stated)
"""
_AGREED = f"""
    WITH keyed AS (
        SELECT stated.*, coalesce(preferred_id, org_id) AS body
        FROM (FROM stated ANTI JOIN registered USING (key)) AS stated LEFT JOIN linked_organisation USING (org_id)
        WHERE is_company OR org_id IN (SELECT org_id FROM registered)
    ),
    spelt AS (SELECT *, count(*) OVER (PARTITION BY body, name) AS uses FROM keyed),
    pair AS (
        SELECT
            body, key, min(org_id) AS org_id, arg_min(name, (-uses, name)) AS name,
            least(count(DISTINCT publisher), count(DISTINCT author)) AS publishers
        FROM spelt GROUP BY body, key
    )
    SELECT org_id, name, publishers FROM pair
    QUALIFY publishers >= {FEWEST_PUBLISHERS}
        AND publishers >= {_LEAD_OVER_RIVALS} * (sum(publishers) OVER (PARTITION BY key) - publishers)
        AND length(key) > 2 AND NOT regexp_matches(name, {literal(_NO_NAME)})
    ORDER BY ALL
"""


def find_aliases(sources: Sequence[tuple[Table, Role]], run: Run) -> Draft | None:
    if not run.previous.version and not any(run.manifest.files_of(table) for table, _ in sources):
        return None
    database = run.connect()
    revision = Revision(run, database)
    if revision.is_partial:
        revision.touch(changed_ids(_TRACES))
        revision.narrow(ids_in(_TRACES), shared=True)
    else:
        database.execute(f"CREATE VIEW statement AS {' UNION '.join(_statements(*source) for source in sources)}")
        revision.save(STATED_NAME, _STATED)
    stated = revision.last(STATED_NAME) if revision.is_partial else revision.saved(STATED_NAME)
    database.execute(f"CREATE VIEW stated AS {stated}")
    revision.save(REGISTERED_NAME, _REGISTERED)
    database.execute(f"CREATE VIEW registered AS {revision.saved(REGISTERED_NAME)}")
    revision.save(BODY_ALIAS, _AGREED)
    return revision.draft(f"{revision.count(BODY_ALIAS):,} found")


def _statements(table: Table, role: Role) -> str:
    is_current = "valid_to IS NULL" if table.keeps is Keeps.VERSIONS else "true"
    return f"""
        SELECT org_id, name, {name_key("publisher")} AS publisher, {name_key("author")} AS author FROM (
            SELECT DISTINCT
                {role.stated_ids[0]} AS org_id, {quoted(role.name_column)} AS name,
                {quoted(role.stated_by[0])} AS publisher, {quoted(role.stated_by[-1])} AS author
            FROM {quoted(table.name)} WHERE {is_current}
        ) WHERE org_id IS NOT NULL AND name IS NOT NULL
    """


def _holder(table: Table, role: Role, tables: Sequence[Table]) -> Table:
    """The table, or else the view of it, that says who stated each row."""
    needed = {role.name_column, *role.ids, *role.stated_by}
    for holder in (table, *(view for view in tables if table in view.reads)):
        if role.ids and needed <= set(holder.names):
            return holder
    raise ValueError(f"The role {role.name} has `stated_by`, so it needs `ids`, and one table with all those columns.")


def steps_for(_: Iterable[About], tables: Sequence[Table]) -> list[Step]:
    sources = [(_holder(table, role, tables), role) for table in tables for role in table.roles if role.stated_by]
    registers = RECORD_NAME, LINKED_ORGANISATION, COMPANY
    return [
        Step(
            "matching/aliases",
            "The names that independent publishers give for one id, and that no register has.",
            partial(find_aliases, sources),
            "matching",
            reads=(*(table for table, _ in sources), *registers),
            traces=_TRACES | LINKED,
            writes=(BODY_ALIAS, STATED_NAME, REGISTERED_NAME),
            inputs=lambda _: [repr(role) for _, role in sources],
        )
    ]
