"""Tables as assets, for a user's own to build on."""

from decimal import Decimal

import dagster as dg

from ftc_assets.catalogue import PUBLIC_TABLES, SOURCES
from ftc_assets.definitions import defs
from ftc_assets_tests.support.charities import charities, offer

SPENDING = "Date,Supplier,Amount,Transaction number\n03/04/2026,Oak Ltd,30000,1\n04/04/2026,Elm Ltd,40000,2\n"


def test_every_public_table_is_an_asset_with_its_columns_and_a_code_version():
    dg.Definitions.validate_loadable(defs)
    specs = {spec.key.to_user_string(): spec for spec in defs.resolve_all_asset_specs()}
    for table in PUBLIC_TABLES.values():
        spec = specs[table.name]
        assert [column.name for column in spec.metadata["dagster/column_schema"].columns] == table.names
        assert list(spec.deps), f"nothing writes {table.name}"
    assert all(spec.code_version for spec in specs.values())


def test_a_sources_job_has_no_upstream_asset_for_the_ui_to_warn_of():
    graph = defs.resolve_asset_graph()
    for name in SOURCES:
        keys = defs.resolve_job_def(f"update_{name}").asset_layer.executable_asset_keys
        assert all(graph.get(key).parent_keys <= keys for key in keys)


def test_a_users_asset_depends_on_a_table_loads_it_and_stores_a_frame(ui, publishers):
    offer(publishers, charities(2))
    first = ui.launch("ccni/download", "ccni/parsed", "organisation", "names", "counted")
    assert first.succeeded
    assert [first.rows(asset) for asset in ("ccni/parsed", "organisation", "names", "counted")] == [2] * 4
    preview = first.built["organisation"].metadata["preview"].value
    assert "Charity 1" in preview
    assert "High Street" not in preview

    def version(run):
        return run.built["organisation"].tags["dagster/data_version"]

    again = ui.launch("organisation")
    assert (version(again), again.rows("organisation")) == (version(first), 2)
    assert again.built["organisation"].metadata["outcome"].value == "unchanged"
    offer(publishers, charities(3))
    grown = ui.launch("ccni/download", "ccni/parsed", "organisation", fresh=True)
    assert version(grown) != version(first)
    assert grown.rows("organisation") == 3


def test_payments_are_handed_on_and_counted_without_their_superseded_lines(ui, ftc, tmp_path):
    for name, more in (("april-2026.csv", ""), ("april-2026-revised.csv", "05/04/2026,Ash Ltd,50000,3\n")):
        (tmp_path / name).write_text(SPENDING + more)
        assert ftc("add", "spending", tmp_path / name, "--publisher", "HM Treasury").exit_code == 0
    run = ui.launch(job="update_spending", offline=True)

    assert run.rows("superseded_payment") == 2
    status = {row["source"]: row["records"] for row in ftc.json("status")}
    assert run.rows("spending/payments") == run.rows("payment") == status["spending"] == 3
    for key in (["spending", "payments"], ["payment"]):
        assert defs.load_asset_value(key)["amount"].sum() == Decimal(120_000)


def test_a_preview_withholds_private_persons(ui, ftc, tmp_path):
    (file := tmp_path / "april-2026.csv").write_text(f"{SPENDING}05/04/2026,Mrs Jane Smith,50000,3\n")
    assert ftc("add", "spending", file, "--publisher", "HM Treasury").exit_code == 0
    run = ui.launch("spending/payments", "matching/suppliers", "supplier", offline=True)
    preview = run.built["supplier"].metadata["preview"].value
    assert "Oak Ltd" in preview
    assert "Smith" not in preview
