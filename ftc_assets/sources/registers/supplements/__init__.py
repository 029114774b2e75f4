"""Small tables of facts that no publisher offers in a form that can be fetched. docs/identity.md credits them."""

import csv
from pathlib import Path


def shipped(table: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(f"{table}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
