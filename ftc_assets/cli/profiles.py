"""Prints what `ftc show` has found."""

from collections.abc import Mapping, Sequence
from typing import Any

from ftc_assets.catalogue import SECTIONS
from ftc_assets.cli.common import Format, printable
from ftc_assets.cli.output import print_records, print_rows
from ftc_assets.exports.plain_values import as_text
from ftc_assets.queries.bodies import trouble_of
from ftc_assets.queries.changes import one_row_for_each_field
from ftc_assets.queries.formats import joined

_SAID_ELSEWHERE = {
    "id",
    "location",
    "orgIDs",
    "spider",
    "scrape_id",
    "active",
    "organisationTypePrimary",
    "alternateName",
}
_LEADING_TOPICS = ("warnings", "finances", "group")
_RELATIVES = ("parents", "children", "successors", "predecessors")


def print_profiles(profiles: Sequence[Mapping[str, Any]], form: Format) -> None:
    if form is Format.JSON:
        print_records(profiles, form)
    elif form is Format.CSV:
        print_records([{"preferred_id": one["id"], **record} for one in profiles for record in one["records"]], form)
    else:
        for number, profile in enumerate(profiles):
            if number:
                print()
            _print_profile(profile)


def _print_profile(profile: Mapping[str, Any]) -> None:
    state = {True: "active", False: "closed", None: "no record" if profile["on"] else "in no loaded register"}
    trouble = trouble_of(profile["records"][0]) if profile["records"] else None
    standing = trouble.lower() if trouble else state[profile["active"]]
    when = f" on {profile['on']}" if profile["on"] else ""
    print(printable(f"{profile['name'] or 'Unknown name'} ({profile['id']}), {standing}{when}"))
    print(printable(f"Ids: {', '.join(profile['ids'])}"))
    if others := [one["name"] + (f" (until {one['until']})" if one["until"] else "") for one in profile["names"][1:]]:
        print(printable(f"Other names: {'; '.join(others)}"))
    _subjects_sections(profile, leading=True)
    for record in profile["records"]:
        print()
        fields = [(name, as_text(joined(value))) for name, value in record.items() if name not in _SAID_ELSEWHERE]
        print_rows(["Record", record["id"]], [field for field in fields if field[1]])
    _section("Links", profile["links"], "organisation_id_a", "organisation_id_b", "source")
    for kind in _RELATIVES:
        _section(kind.capitalize(), profile[kind], "id", "name", "active", "description", "date", "source")
        if kind in profile["unlisted"]:
            print(f"The table organisation_links has {profile['unlisted'][kind]:,} more.")
    _section("Areas", [area for area in profile["areas"] if area["geoCode"]], "geoCodeType", "geoCode", "name")
    _section("Changes", one_row_for_each_field(profile["changes"]), "at", "id", "change", "field", "before", "after")
    paid = [{**row, "publisher": row["publisher_name"] or row["publisher"]} for row in profile["paid"]]
    _section("Paid by government", paid, "year", "publisher", "currency", "amount", "payments")
    _subjects_sections(profile, leading=False)


def _subjects_sections(profile: Mapping[str, Any], leading: bool) -> None:
    for section in SECTIONS:
        if (section.topic in _LEADING_TOPICS) == leading and (rows := profile["sections"][section.name]):
            if section.as_text:
                print(f"\n{section.title}", *map(printable, section.as_text(rows)), sep="\n")
            else:
                _section(section.title, rows, *rows[0])
            if section.note:
                print(section.note)


def _section(title: str, rows: Sequence[Mapping[str, Any]], *columns: str) -> None:
    if rows:
        print(f"\n{title}")
        print_rows(columns, [[joined(row[column]) for column in columns] for row in rows])
