import re
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from hypothesis import given, settings
from hypothesis import strategies as st

from ftc_assets.catalogue import PUBLIC_TABLES
from ftc_assets.errors import ServerError
from ftc_assets.schema.organisations import ORGANISATION, ORGANISATION_HISTORY, REGISTER_RECORD
from ftc_assets.schema.spending import PAYMENT, PAYMENT_LINE
from ftc_assets.servers.sql import connections, locks
from ftc_assets.servers.sql import postgres as writer
from ftc_assets.servers.sql.connections import engine_for
from ftc_assets.settings import Settings
from ftc_assets_tests.support.charities import as_csv, charities, offer
from ftc_assets_tests.support.files import saved
from ftc_assets_tests.support.publishers import main_reply

both = pytest.mark.parametrize("kind", ["postgres", "sqlite"])
postgres = pytest.mark.parametrize("kind", ["postgres"])
ALEMBIC_INI = Path(__file__).parents[2] / "alembic.ini"
BODIES = [{"id": f"GB-CHC-{number}", "name": f"Body {number}"} for number in range(5)]


def ask(copy, *statements):
    with copy.ftc.environment():
        engine = engine_for(Settings.load())
    with engine.begin() as connection:
        answer = [connection.execute(sa.text(statement)) for statement in statements][-1]
        rows = list(map(tuple, answer)) if answer.returns_rows else None
    engine.dispose()
    return rows


@both
def test_the_migrations_make_exactly_the_declared_tables(copy):
    """If this fails, add a migration: docs/reference/servers.md has the command."""
    ask(copy, "CREATE TABLE their_own (id integer)")
    with copy.ftc.environment():
        command.upgrade(Config(ALEMBIC_INI), "head")
        command.check(Config(ALEMBIC_INI))

    copy.hold(REGISTER_RECORD, *BODIES)
    assert copy.publish(ORGANISATION) == "5 rows written"


@postgres
def test_every_table_of_the_sample_is_copied_exactly(copy, sample):
    copy.ftc.env |= sample.env
    with copy.server() as server:
        server.prepare()
        for table in PUBLIC_TABLES.values():
            server.publish(table)
    for table in PUBLIC_TABLES.values():
        assert copy.on_server(table) == copy.in_store(table), table.name


@both
def test_any_series_of_loads_leaves_the_last(copy):
    maybe = st.sampled_from(["a", "b", "a\0", None])
    payments = st.lists(st.fixed_dictionaries({"file_id": maybe, "supplier": maybe}), max_size=4)
    lists = st.sampled_from([None, [], ["a"], ["a", "b"], ["b", "a"]])
    bodies = st.dictionaries(st.sampled_from(["x", "y", "z\0"]), lists, min_size=1)
    copy.hold(PAYMENT_LINE, {})
    copy.publish(PAYMENT)

    @settings(max_examples=8)
    @given(payments, bodies)
    def load(payments, bodies):
        copy.hold(PAYMENT_LINE, *payments)
        copy.hold(REGISTER_RECORD, *({"id": key, "orgIDs": ids} for key, ids in bodies.items()))
        for table in (PAYMENT, ORGANISATION):
            with copy.server() as server:
                server.publish(table)
            assert copy.on_server(table) == copy.in_store(table)

    load()


@both
def test_only_what_changed_is_written(copy):
    copy.hold(REGISTER_RECORD, *BODIES)
    copy.hold(PAYMENT_LINE, *[{"file_id": "march", "amount": Decimal(1)}] * 3)
    copy.publish(ORGANISATION), copy.publish(PAYMENT)

    copy.hold(REGISTER_RECORD, *BODIES[1:4], BODIES[4] | {"name": "Renamed"})
    copy.hold(PAYMENT_LINE, *[{"file_id": "march", "amount": Decimal(1)}] * 3, *[{"file_id": "april"}] * 2)
    assert (copy.publish(ORGANISATION), copy.publish(PAYMENT)) == ("1 row written", "2 rows written")
    for table in (ORGANISATION, PAYMENT):
        assert copy.on_server(table) == copy.in_store(table)


@postgres
@pytest.mark.parametrize("fresh", [False, True])
def test_views_grants_and_rows_that_refer_to_ours_survive_a_load(copy, fresh):
    copy.hold(REGISTER_RECORD, *BODIES)
    copy.publish(ORGANISATION)
    ask(
        copy,
        "CREATE VIEW names AS SELECT name FROM organisation",
        "GRANT SELECT ON organisation TO pg_monitor",
        "CREATE TABLE note (id text REFERENCES organisation ON DELETE CASCADE)",
        "INSERT INTO note VALUES ('GB-CHC-0')",
    )
    untouched = "SELECT xmin::text FROM organisation WHERE id != 'GB-CHC-0' ORDER BY id LIMIT 3"
    before = ask(copy, untouched)

    copy.hold(REGISTER_RECORD, BODIES[0] | {"name": "A new name"}, *BODIES[1:4])
    copy.publish(ORGANISATION, fresh)

    assert ask(copy, "SELECT min(name), count(*) FROM names") == [("A new name", 4)]
    assert ask(copy, "SELECT has_table_privilege('pg_monitor', 'organisation', 'SELECT'), id FROM note") == [
        (True, "GB-CHC-0")
    ]
    assert ask(copy, untouched) == before


@postgres
def test_a_team_points_its_old_queries_at_our_tables_and_recovers_from_a_broken_source(copy, publishers, caplog):
    def run(*sources):
        errors = copy.ftc.attempt(*sources)
        with copy.server() as server:
            server.prepare()
            for name in ("organisation", "organisation_links", "source", "scrape", "identifier"):
                server.publish(PUBLIC_TABLES[name])
        return errors

    ask(
        copy,
        "CREATE TABLE organisation (id varchar PRIMARY KEY, name varchar, active boolean)",
        "INSERT INTO organisation VALUES ('GB-NIC-1', 'From 2019', true)",
        "CREATE VIEW irish WITH (security_barrier) AS SELECT * FROM organisation WHERE id LIKE 'GB-NIC-%'",
        "CREATE MATERIALIZED VIEW frozen AS SELECT id FROM organisation",
        "GRANT SELECT ON organisation, irish TO pg_monitor",
    )
    publishers.serve_sample()
    offer(publishers, charities(20))
    copy.ftc.env["FTC_MIRROR"] = publishers.url
    with pytest.raises(ServerError) as refusal:
        run("ccew", "ccni", "orgid", "postcodes")
    copy.ftc.env["FTC_TAKE_OVER"] = re.search(r"FTC_TAKE_OVER=([\w-]+)", str(refusal.value))[1]
    assert run("ccni") == []

    as_reader = "SET ROLE pg_monitor", "SELECT count(*) FROM irish JOIN organisation USING (id) WHERE irish.active"
    assert ask(copy, *as_reader) == [(20,)]
    assert ask(copy, "SELECT reloptions FROM pg_class WHERE relname = 'irish'") == [(["security_barrier=true"],)]
    assert "the view frozen stays with" in caplog.text
    found = ask(
        copy,
        """
        SELECT o."charityNumber", o."latestIncome", area->>'geoCodeType', s.distribution->0->>'accessURL', run.items
        FROM organisation o
        JOIN source s ON s.identifier = o.source
        JOIN scrape run ON run.id = o.scrape_id
        JOIN organisation_links link ON link.organisation_id_a = o.id AND o."orgIDs" ? link.organisation_id_b
        JOIN identifier i ON o.id LIKE i.code || '-%'
        CROSS JOIN jsonb_array_elements(o.location) area
        WHERE o.active AND o."organisationType" @> '["Registered Charity"]' AND NOT area ? 'latitude'
            AND o."dateRegistered" < o."dateModified" AND o.spider = 'ccew'
        """,
    )
    assert any(all(row) for row in found)

    publishers.serve(main_reply("ccni").url, "<html>We have moved</html>")
    copy.ftc.env["FTC_CACHE_HOURS"] = "0"
    (error,) = run("ccni")
    assert "`ftc add ccni FILE...`" in error
    assert ask(copy, *as_reader) == [(20,)]
    copy.ftc("add", "ccni", saved("from my browser.csv", as_csv(charities(21))))
    assert run("ccni") == []
    assert ask(copy, *as_reader) == [(21,)]


@both
def test_a_table_that_we_did_not_make_is_refused_or_set_aside(copy):
    ask(
        copy,
        "CREATE TABLE alembic_version (version_num text)",
        "INSERT INTO alembic_version VALUES ('5c0f09a5b2ef')",
        "CREATE TABLE organisation (id text PRIMARY KEY)",
        "INSERT INTO organisation VALUES ('theirs')",
    )
    copy.hold(REGISTER_RECORD, *BODIES)
    with copy.ftc.environment(), pytest.raises(SystemExit, match="organisation, which ftc-assets did not make"):
        command.upgrade(Config(ALEMBIC_INI), "head")
    with pytest.raises(ServerError, match=r"organisation, which ftc-assets did not make.*DB_SCHEMA") as refusal:
        copy.publish(ORGANISATION)
    assert ask(copy, "SELECT * FROM organisation") == [("theirs",)]

    copy.ftc.env["FTC_TAKE_OVER"] = re.search(r"FTC_TAKE_OVER=([\w-]+)", str(refusal.value))[1]
    with copy.server() as server:
        server.prepare()
    assert copy.on_server(ORGANISATION) == copy.in_store(ORGANISATION)
    assert copy.publish(ORGANISATION) is None
    with copy.ftc.environment():
        command.check(Config(ALEMBIC_INI))
    assert ask(copy, "SELECT * FROM organisation_before_ftc, alembic_version") == [("theirs", "5c0f09a5b2ef")]


@postgres
def test_a_schema_keeps_ours_beside_theirs(copy):
    ask(copy, "CREATE TABLE organisation AS SELECT 'theirs' AS id")
    copy.ftc.env["DB_SCHEMA"] = "Open Data"
    copy.hold(REGISTER_RECORD, *BODIES)
    copy.publish(ORGANISATION)
    assert copy.publish(ORGANISATION) is None
    assert ask(copy, 'SELECT id, (SELECT count(*) FROM "Open Data".organisation) FROM organisation') == [("theirs", 5)]


@both
@pytest.mark.parametrize(
    ("damage", "fresh"), [("DROP TABLE organisation", False), ("UPDATE organisation SET name = 'edited'", True)]
)
def test_damage_by_hand_is_repaired(copy, damage, fresh):
    copy.hold(REGISTER_RECORD, *BODIES)
    copy.publish(ORGANISATION)
    ask(copy, damage)
    copy.publish(ORGANISATION, fresh)
    assert copy.on_server(ORGANISATION) == copy.in_store(ORGANISATION)


@pytest.fixture
def seen_during_loads(copy, monkeypatch):
    """The rows that another session counts in `organisation` after each COPY, without waiting for any lock."""
    seen, fill = [], writer._fill

    def fill_and_look(*arguments):
        fill(*arguments)
        seen.extend(ask(copy, "SET lock_timeout = '2s'", "SELECT count(*) FROM organisation")[0])

    monkeypatch.setattr(writer, "_fill", fill_and_look)
    return seen


@postgres
@pytest.mark.parametrize("has_open_reader", [False, True])
def test_a_first_load_neither_waits_for_readers_nor_blocks_them(copy, seen_during_loads, has_open_reader):
    copy.publish(ORGANISATION)
    indexes = "SELECT indexname FROM pg_indexes WHERE tablename = 'organisation' ORDER BY 1"
    declared = ask(copy, indexes)
    copy.hold(REGISTER_RECORD, *BODIES)
    with psycopg.connect(copy.env["DB_URI"], autocommit=not has_open_reader) as reader:
        reader.execute("SELECT FROM organisation")
        assert copy.publish(ORGANISATION) == "5 rows written"
    assert seen_during_loads == [0]
    assert ask(copy, indexes) == declared


@postgres
def test_a_take_over_serves_the_old_rows_until_ours_are_ready(copy, seen_during_loads, monkeypatch, caplog):
    ask(copy, "CREATE TABLE organisation AS SELECT generate_series(1, 300)::text AS id")
    copy.hold(REGISTER_RECORD, *BODIES)
    copy.ftc.env["FTC_TAKE_OVER"] = f"sql-{copy.ftc.store.manifest().id[:8]}"
    with psycopg.connect(copy.env["DB_URI"]) as reader, copy.server() as server:
        reader.execute("SELECT FROM organisation")
        monkeypatch.setattr(locks, "time", SimpleNamespace(sleep=lambda _: reader.commit()))
        server.prepare()
    assert "waiting to alter tables" in caplog.text
    assert (seen_during_loads, ask(copy, "SELECT count(*) FROM organisation")) == ([300], [(5,)])


@postgres
def test_different_tables_load_side_by_side_and_a_migration_waits_for_them(copy, monkeypatch):
    copy.publish(ORGANISATION)
    copy.hold(REGISTER_RECORD, *BODIES)
    fill, meanwhile = writer._fill, []

    def fill_and_load_another(*arguments):
        monkeypatch.setattr(writer, "_fill", fill)
        fill(*arguments)
        with copy.server() as server:
            meanwhile.append(server.publish(ORGANISATION_HISTORY))
        meanwhile.append(ask(copy, f"SELECT pg_try_advisory_xact_lock({connections._LOCK})"))

    monkeypatch.setattr(writer, "_fill", fill_and_load_another)
    assert copy.publish(ORGANISATION) == "5 rows written"
    assert meanwhile == ["5 rows written", [(False,)]]


@both
def test_only_tables_with_rows_that_the_server_lacks_are_behind(copy):
    copy.hold(REGISTER_RECORD, *BODIES)
    copy.publish(ORGANISATION)
    tables = [ORGANISATION, ORGANISATION_HISTORY, PAYMENT]
    with copy.server() as server:
        assert server.behind(tables) == [ORGANISATION_HISTORY]
        assert server.behind(tables, fresh=True) == [ORGANISATION, ORGANISATION_HISTORY]
