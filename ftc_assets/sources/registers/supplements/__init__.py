"""Small tables of facts that no publisher offers for download. docs/reference/linking.md credits them."""

import csv
from pathlib import Path


def shipped(table: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(f"{table}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
