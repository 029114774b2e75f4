"""The table of warnings, and its section of a body's page."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ftc_assets.sdk import DATE, TEXT, Column, PageSection, Table

KINDS = {
    "overdue": "Filing overdue",
    "default": "In default",
    "insolvent": "Insolvency or winding up",
    "qualified_accounts": "Qualified accounts",
    "regulator_report": "Regulator's report",
    "strike_off": "Proposal to strike off or dissolve",
    "paid_while_dormant": "Paid while dormant",
    "paid_when_new": "Paid within a year of being formed",
}
"""Each with its heading."""
HEADING = "CASE kind " + " ".join(f"WHEN '{kind}' THEN $${text}$$" for kind, text in KINDS.items()) + " END"

BODY_WARNING = Table(
    "body_warning",
    "One row for each fact to check about a body. It is no accusation, and goes when its publisher withdraws it",
    (
        Column("org_id", TEXT, "The id that the publisher gives. `linked_organisation` leads to the preferred one"),
        Column("kind", TEXT, ", ".join(f"`{kind}`" for kind in KINDS)),
        Column("detail", TEXT, "Who says what"),
        Column("date", DATE, "When it happened or fell due; for a status, the day of the data that has it"),
        Column("url", TEXT, "The publisher's report, if there is one"),
        Column("source", TEXT, "The source that it comes from"),
    ),
)


def _as_text(warnings: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    for one in warnings:
        yield f"{one['date'] or 'No date'!s:10}  {one['heading']}. {one['detail']} {one['url'] or ''}".rstrip()


TABLES = (BODY_WARNING,)
SECTIONS = (
    PageSection(
        name="warnings",
        title="Warnings",
        reads=(BODY_WARNING,),
        query=f"""
            SELECT DISTINCT date, kind, {HEADING} AS heading, detail, url, source, org_id
            FROM body_warning WHERE org_id IN $ids ORDER BY date DESC, kind, detail
        """,
        note="A warning is a fact to check, not an accusation.",
        topic="warnings",
        template="warnings.html",
        as_text=_as_text,
    ),
)
