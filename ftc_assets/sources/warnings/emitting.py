"""How a parser passes on what its publisher says of a body."""

from ftc_assets.ingestion.load import Load
from ftc_assets.reading.rows import Rows
from ftc_assets.reading.values import Values
from ftc_assets.sources.warnings.tables import BODY_WARNING


def emit_warnings(
    load: Load, rows: Rows, where: Values, ids: Values, kind: str, detail: "str | Values", date: object = None
) -> None:
    """One for each sound row that meets the condition. With no date, it is as of the day of the data.

    The load's checks do not count them, as a great many can rightly go on the day of a deadline.
    """
    date = load.data_date or load.day if date is None else date
    chosen = rows.only(where & ~rows.faulty).spare()
    load.emit(BODY_WARNING, {"org_id": ids, "kind": kind, "detail": detail, "date": date}, chosen)
