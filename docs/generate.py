"""Writes the pages and outlines that are derived from the code. Run it after changing a source, table or setting."""

from collections.abc import Iterable
from pathlib import Path

from ftc_assets.catalogue import PUBLIC_TABLES, SOURCES
from ftc_assets.queries import outlines
from ftc_assets.schema.table import Column
from ftc_assets.settings import Settings
from ftc_assets.storage.database import sql_type

NOTICE = "<!-- Written by docs/generate.py -->"


def table(header: list[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def sources() -> list[str]:
    rows = (
        (
            f"`{source.name}`",
            f"[{source.title}]({source.website})",
            source.publisher,
            f"[{source.licence.name}]({source.licence.url})",
            f"`{source.cadence.cron}`",
            str(source.cadence.stale_after.days),
        )
        for source in SOURCES.values()
    )
    credits = ((f"`{source.name}`", " ".join(source.credit.split())) for source in SOURCES.values() if source.credit)
    return [
        "# Sources",
        "The project's MIT licence covers its code, not this data. When you publish from it, name each publisher and "
        "licence, and add the credits below.",
        table(["Name", "Data", "Publisher", "Licence", "Schedule (UTC)", "Days until stale"], rows),
        "## Credits and conditions",
        "For data under the Open Government Licence: *Contains public sector information licensed under the Open "
        "Government Licence v3.0.*",
        table(["Name", "Credit or condition"], credits),
    ]


def column_row(column: Column) -> list[str]:
    kind = sql_type(column.type)
    kind = "list of records" if kind.startswith("STRUCT") and kind.endswith("[]") else f"`{kind}`"
    return [f"`{column.name}`{' †' * column.personal}", kind, column.description]


def tables() -> list[str]:
    index = ((f"[`{name}`](#{name})", declared.description) for name, declared in PUBLIC_TABLES.items())
    parts = [
        "# Tables",
        "Query these with `ftc sql` or `ftc_assets.connect()`. Timestamps are UTC. Columns marked † can identify a "
        "person or their home: the website never serves them, and `ftc export` leaves them out unless given "
        "`--include-personal`. [Private persons](private-persons.md) are withheld likewise.",
        table(["Table", "Holds"], index),
    ]
    for name, declared in PUBLIC_TABLES.items():
        parts.append(f"## {name}")
        parts += [f"Key: {', '.join(f'`{column}`' for column in declared.key)}."] if declared.key else []
        parts.append(table(["Column", "Type", "Meaning"], map(column_row, declared.columns)))
    return parts


def settings() -> list[str]:
    rows = (
        (f"`{field.validation_alias}`", "" if field.default is None else f"`{field.default}`", field.description)
        for field in Settings.model_fields.values()
    )
    return [
        "# Settings",
        "Settings come from the environment, or from a `.env` file in the working folder. Keys and passwords are "
        "blanked out of logs, tables and the Dagster UI.",
        table(["Variable", "Default", "Meaning"], rows),
    ]


def pages() -> dict[str, str]:
    return {f"{page.__name__}.md": "\n\n".join([NOTICE, *page()]) + "\n" for page in (sources, tables, settings)}


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8")
    outlines.FILE.write_text(outlines.generated(), encoding="utf-8")
