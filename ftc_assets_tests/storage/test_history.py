from datetime import datetime

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from ftc_assets.schema.table import INTEGER, TEXT, TEXTS, VALIDITY, Column, Table
from ftc_assets.storage.history import advance

COLUMNS = (Column("id", TEXT, ""), Column("year", INTEGER, ""), Column("value", TEXTS, ""), *VALIDITY)
TABLE = Table("thing", "", COLUMNS, key=("id", "year"))
UNREADABLE = "unreadable"
KEYS = st.tuples(st.sampled_from("ab"), st.sampled_from([2025, 2026]))
OBSERVATIONS = st.lists(st.dictionaries(KEYS, st.sampled_from([None, [], ["x"], ["x", "y"], UNREADABLE])), max_size=6)


def modelled(observations, by_year):
    versions, current = [], {}
    for day, seen in enumerate(observations, 1):
        for key, version in list(current.items()):
            is_gone = key not in seen and (not by_year or key[1] in {year for _, year in seen})
            if is_gone or seen.get(key, UNREADABLE) not in (UNREADABLE, version["value"]):
                current.pop(key)["to"] = day
        for key, value in seen.items():
            if key not in current and value != UNREADABLE:
                versions.append(current.setdefault(key, {"key": key, "value": value, "from": day, "to": None}))
    return sorted(versions, key=lambda version: (version["key"], version["from"]))


def rows(values):
    return pa.Table.from_pylist([{"id": key[0], "year": key[1], "value": v} for key, v in values], TABLE.arrow)


@given(OBSERVATIONS, st.booleans())
def test_history_equals_a_simple_model(observations, by_year):
    latest, earlier = TABLE.arrow.empty_table(), []
    for day, seen in enumerate(observations, 1):
        read = rows(item for item in seen.items() if item[1] != UNREADABLE)
        unknown = rows((key, None) for key in seen if seen[key] == UNREADABLE).select(TABLE.key)
        covered = rows((key, None) for key in seen).select(["year"]) if by_year else None
        step = advance(TABLE, latest, read, datetime(2027, 1, day), None, [unknown], covered)
        latest, earlier = step.latest, earlier + step.replaced.to_pylist()

    versions = [
        {
            "key": (v["id"], v["year"]),
            "value": v["value"],
            "from": v["valid_from"].day,
            "to": v["valid_to"] and v["valid_to"].day,
        }
        for v in earlier + latest.to_pylist()
    ]
    assert sorted(versions, key=lambda version: (version["key"], version["from"])) == modelled(observations, by_year)
    assert len({(row["id"], row["year"]) for row in latest.to_pylist()}) == len(latest)
