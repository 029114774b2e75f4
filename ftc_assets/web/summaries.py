"""Answers that take a pass over a whole table. Each is worked out when its tables change, not when it is asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from duckdb import DuckDBPyConnection

from ftc_assets.queries import registers, spending
from ftc_assets.schema.matching import SUPPLIER_MATCH
from ftc_assets.schema.organisations import COMPANY, REGISTER_RECORD
from ftc_assets.schema.payees import PAYEE_CLASSES
from ftc_assets.schema.spending import PAYMENT, SPENDING_COVERAGE, SPENDING_PUBLISHER
from ftc_assets.schema.table import Table
from ftc_assets.sources.classifications.tables import AREA_OF_OPERATION, CLASSIFICATION_CODE
from ftc_assets.web.charts import over_time

LARGEST_SUPPLIERS = 20

Answer = TypeVar("Answer")
Row = dict[str, Any]


@dataclass(frozen=True)
class Summary(Generic[Answer]):
    work_out: Callable[[DuckDBPyConnection], Answer]
    reads: tuple[Table, ...]


def _spending(database: DuckDBPyConnection) -> dict[str, Any]:
    groups = spending.totals(database, "year", "publisher").all()
    classes = spending.totals(database, "flow", "class").all()
    return {
        "flows": spending.rolled_up(classes, "flow"),
        "classes": [row | {"label": PAYEE_CLASSES[row["class"]]} for row in classes],
        "totals": spending.rolled_up(groups),
        "chart": over_time(spending.rolled_up(groups, "year"), spending.totals(database, "month").all),
        "by_publisher": spending.rolled_up(groups, "publisher"),
        "suppliers": spending.totals(database, "supplier").page(LARGEST_SUPPLIERS),
    }


def _publishers(database: DuckDBPyConnection) -> dict[str, Row]:
    return {row["publisher"]: row for row in spending.publishers(database)}


def _types(database: DuckDBPyConnection) -> dict[str, list[str]]:
    """For each slug, the titles that have it. The most common type comes first."""
    titles: dict[str, list[str]] = {}
    for row in registers.types(database):
        titles.setdefault(registers.slug_of(row["type"]), []).append(row["type"])
    return titles


def _activities(database: DuckDBPyConnection) -> dict[str, list[str]]:
    """What the search form offers: the broader causes, and the areas of the UK in which charities work."""
    queries = {
        "causes": "SELECT DISTINCT label FROM classification_code WHERE parent_code IS NULL AND label IS NOT NULL",
        "areas": "SELECT DISTINCT area FROM area_of_operation WHERE area_codes IS NOT NULL",
    }
    return {name: sorted(text for (text,) in database.execute(query).fetchall()) for name, query in queries.items()}


ACTIVITIES = Summary(_activities, (CLASSIFICATION_CODE, AREA_OF_OPERATION))
SPENDING = Summary(_spending, (PAYMENT, SUPPLIER_MATCH))
PUBLISHERS = Summary(_publishers, (SPENDING_PUBLISHER, SPENDING_COVERAGE))
TYPES = Summary(_types, (REGISTER_RECORD, COMPANY))
LOADED_REGISTERS = Summary(registers.registers, (REGISTER_RECORD,))

SUMMARIES: tuple[Summary[Any], ...] = (SPENDING, PUBLISHERS, TYPES, LOADED_REGISTERS, ACTIVITIES)
