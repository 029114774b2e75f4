"""A user's own list of organisations, as records for the index."""

from pathlib import Path

import pandas as pd
import pyarrow as pa


def read_register(path: Path) -> pa.Table:
    r = pd.read_parquet(path)
    names = dict(zip(r["id"], r["name"], strict=True))
    return pa.table(
        {
            "id": r["id"],
            "name": r["name"],
            "body_id": r["linked_group"],
            "body_name": r["linked_group"].map(names),
            "alternate_names": pa.array(r["alternate_names"]),
            "postcode": r["postcode"],
            "active": pa.array(r["active"]),
        }
    )
