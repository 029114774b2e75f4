"""Moves the views and grants on the 2019 scrapers' tables to ours, as they would follow the renamed tables."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from ftc_assets.servers.server import SET_ASIDE_SUFFIX

log = logging.getLogger(__name__)
_SCRAPERS_TABLES = {"organisation", "organisation_links", "source", "scrape", "identifier"}

# A view that is replaced must keep its options and its columns' types, and the scrapers' text was `varchar`.
_VIEWS = """
    SELECT 'the view ' || view.oid::regclass, format(
        'CREATE OR REPLACE VIEW %s %s AS SELECT %s FROM (%s) AS original',
        view.oid::regclass,
        'WITH (' || array_to_string(view.reloptions, ', ') || ')',
        (
            SELECT string_agg(format('%I::%s', attname, format_type(atttypid, atttypmod)), ', ' ORDER BY attnum)
            FROM pg_attribute WHERE attrelid = view.oid AND attnum > 0
        ),
        rtrim(pg_get_viewdef(view.oid), ';')
    )
    FROM pg_class AS view
    WHERE view.oid != ALL(CAST(:tables AS regclass[])) AND view.oid IN (
        SELECT ev_class FROM pg_rewrite JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = pg_rewrite.oid
        WHERE ev_type = '1' AND refobjid = ANY(CAST(:tables AS regclass[]))
    )
"""
# Where row security limited what a role saw, the same grant on our table would show it more.
_GRANTS = """
    SELECT 'the grant to ' || reader, format('GRANT SELECT ON %s TO %s', oid::regclass, reader)
    FROM pg_class, aclexplode(relacl), coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC') AS reader
    WHERE oid = ANY(CAST(:tables AS regclass[])) AND privilege_type = 'SELECT' AND NOT relrowsecurity
"""


@contextmanager
def carrying_over(connection: sa.Connection, replaced: Iterable[str]) -> Iterator[None]:
    """Notes the views and grants on these tables, and makes them again once the block has put ours in their place."""
    tables = sorted(_SCRAPERS_TABLES.intersection(replaced))
    found = bool(tables) and connection.dialect.name == "postgresql"
    dependants = connection.execute(sa.text(f"{_VIEWS} UNION ALL {_GRANTS}"), {"tables": tables}).all() if found else []
    yield
    for name, statement in dependants:
        try:
            with connection.begin_nested():
                connection.exec_driver_sql(statement, execution_options={"no_parameters": True})
        except sa.exc.DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            log.warning("sql: %s stays with the NAME%s tables, so create it again (%s)", name, SET_ASIDE_SUFFIX, cause)
