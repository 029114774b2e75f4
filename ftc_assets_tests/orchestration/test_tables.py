"""Tables as assets, for a user's own to build on."""

from datetime import date
from decimal import Decimal

import dagster as dg
import pandas as pd
import pyarrow as pa
import pytest

from ftc_assets.catalogue import PUBLIC_TABLES, SOURCES
from ftc_assets.definitions import defs
from ftc_assets.orchestration.parquet_io import ParquetIOManager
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


def store(key, frame):
    ParquetIOManager().handle_output(dg.build_output_context(asset_key=dg.AssetKey(key)), frame)


def stored(key):
    return ParquetIOManager().load_input(dg.build_input_context(asset_key=dg.AssetKey(key)))


def test_a_stored_frame_comes_back_with_the_types_of_our_tables(ftc):
    rows = pa.table({"id": ["a"], "ids": [["b"]], "areas": [[{"code": "E1"}]], "amount": [Decimal("1.50")]})
    frame = rows.to_pandas(types_mapper=pd.ArrowDtype).assign(share=0.5).set_index("id")
    with ftc.environment():
        for one in (frame, frame.head(0)):
            store("mine", one)
            pd.testing.assert_frame_equal(stored("mine"), one)
        store("by_month", pd.DataFrame([[1]], columns=pd.Index([date(2026, 4, 1)], dtype="date32[pyarrow]")))
        assert stored("by_month").to_dict("list") == {"2026-04-01": [1]}


def test_a_stored_frame_is_never_taken_for_another_asset(ftc):
    with ftc.environment():
        store(["a", "b"], pd.DataFrame({"n": [1]}))
        store("a__b", pd.DataFrame({"n": [2]}))
        assert stored(["a", "b"])["n"].tolist() == [1]
        with pytest.raises(dg.Failure, match="another name"):
            store("payment", pd.DataFrame())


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
