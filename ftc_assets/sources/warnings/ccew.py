"""What the Charity Commission says of a charity: in its register, and in its list of published reports."""

from ftc_assets.ingestion.load import Load
from ftc_assets.reading import values
from ftc_assets.reading.rows import Rows
from ftc_assets.sources.registers.ccew_extracts import LINKED, NUMBER, extract, of_main_charities
from ftc_assets.sources.warnings.emitting import emit_warnings
from ftc_assets.sources.warnings.tables import BODY_WARNING

REPORTS = extract("charity_published_report", (NUMBER, LINKED, "report_name", "date_published"), ("report_location",))
_WITHDRAWALS_ALLOWED = 30
"""Of about 130 reports, one or two go in a week."""

_STATUS = "charity_reporting_status"
_STATES = (
    (_STATUS, "Submission Overdue", "overdue", "its reporting as overdue"),
    (_STATUS, "Submission Double Default", "default", "its reporting as in double default: two years are missing"),
    ("charity_insolvent", "true", "insolvent", "it as insolvent"),
    ("charity_in_administration", "true", "insolvent", "it as in administration"),
    ("cio_is_dissolved", "true", "strike_off", "it as to be dissolved"),
)
REGISTER_COLUMNS = tuple(dict.fromkeys(column for column, *_ in _STATES))


def emit_states(load: Load, rows: Rows, ids: values.Values, registered: values.Values) -> None:
    """A removed charity has nothing left to file, and cannot be dissolved again."""
    for column, value, kind, words in _STATES:
        stands = values.is_any(rows[column], value) & (registered | (kind == "insolvent"))
        emit_warnings(load, rows, stands, ids, kind, f"The Charity Commission lists {words}.")


def parse(load: Load) -> None:
    for rows, ids in of_main_charities(load, REPORTS):
        load.profiles[REPORTS.name].free_losses = _WITHDRAWALS_ALLOWED
        names = rows.checked("report_name", rows["report_name"], "a name", required=True)
        columns = {
            "org_id": ids,
            "kind": "regulator_report",
            "detail": values.each_distinct(names, _described),
            "date": rows.date("date_published"),
            "url": values.url(values.each_distinct(rows["report_location"], _in_its_own_case)),
        }
        load.emit(BODY_WARNING, columns, rows)


def _described(report: str) -> str:
    caveat = " Opening an inquiry is not a finding of fault." * (report.upper() == "STATEMENT OF INQUIRY")
    return f"The Charity Commission published: {report}.{caveat}"


def _in_its_own_case(url: str) -> str:
    """The extract puts most links in capitals, and GOV.UK's pages have none."""
    return url.lower() if url.isupper() else url
