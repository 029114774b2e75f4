from datetime import datetime

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from ftc_assets.schema.table import TEXT, TEXTS, VALIDITY, Column, Table
from ftc_assets.storage.history import advance

TABLE = Table("thing", "", (Column("id", TEXT, ""), Column("value", TEXTS, ""), *VALIDITY), key=("id",))
UNREADABLE = "unreadable"
OBSERVATIONS = st.lists(
    st.dictionaries(st.sampled_from("abc"), st.sampled_from([None, [], ["x"], ["x", "y"], UNREADABLE])), max_size=6
)


def modelled(observations):
    versions, current = [], {}
    for day, seen in enumerate(observations, 1):
        for key, version in list(current.items()):
            if key not in seen or seen[key] not in (UNREADABLE, version["value"]):
                current.pop(key)["to"] = day
        for key, value in seen.items():
            if key not in current and value != UNREADABLE:
                versions.append(current.setdefault(key, {"id": key, "value": value, "from": day, "to": None}))
    return sorted(versions, key=lambda version: (version["id"], version["from"]))


@given(OBSERVATIONS)
def test_history_equals_a_simple_model(observations):
    latest, earlier = TABLE.arrow.empty_table(), []
    for day, seen in enumerate(observations, 1):
        rows = [{"id": key, "value": value} for key, value in seen.items() if value != UNREADABLE]
        unknown = pa.table({"id": pa.array([key for key in seen if seen[key] == UNREADABLE], TEXT)})
        step = advance(TABLE, latest, pa.Table.from_pylist(rows, TABLE.arrow), datetime(2027, 1, day), None, [unknown])
        latest, earlier = step.latest, earlier + step.replaced.to_pylist()

    versions = [
        {"id": v["id"], "value": v["value"], "from": v["valid_from"].day, "to": v["valid_to"] and v["valid_to"].day}
        for v in sorted(earlier + latest.to_pylist(), key=lambda version: (version["id"], version["valid_from"]))
    ]
    assert versions == modelled(observations)
    assert len(set(latest["id"].to_pylist())) == len(latest)
