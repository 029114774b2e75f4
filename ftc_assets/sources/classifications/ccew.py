"""The causes and areas that charities choose from the Charity Commission's lists."""

import csv
from pathlib import Path

from ftc_assets import sdk
from ftc_assets.sources.classifications.tables import AREA_OF_OPERATION, CLASSIFICATION, CLASSIFICATION_CODE
from ftc_assets.sources.registers.ccew_extracts import LINKED, NUMBER, extract, of_main_charities

CAUSES = extract("charity_classification", (NUMBER, LINKED, "classification_code", "classification_description"))
AREAS = extract(
    "charity_area_of_operation",
    (NUMBER, LINKED, "geographic_area_type", "geographic_area_description"),
    ("parent_geographic_area_description",),
)
PARTS = (CAUSES, AREAS)
TABLES = (CLASSIFICATION, CLASSIFICATION_CODE, AREA_OF_OPERATION)


def parse(load: sdk.Load) -> None:
    for rows, ids in of_main_charities(load, CAUSES):
        code = rows.checked("classification_code", sdk.digits(rows["classification_code"]), "a number")
        cause = {"scheme": "ccew", "code": code, "label": rows["classification_description"]}
        load.emit(CLASSIFICATION, {"org_id": ids, **cause}, rows)
        sound = rows.only(~rows.faulty)
        load.emit(CLASSIFICATION_CODE, cause, sound.only(~code[sound.index].duplicated()).spare())

    with Path(__file__).with_name("area_codes.csv").open(encoding="utf-8", newline="") as file:
        codes = {area.lower(): listed.split() for area, listed in csv.reader(file)}
    for rows, ids in of_main_charities(load, AREAS):
        columns = {
            "org_id": ids,
            "area_type": rows["geographic_area_type"],
            "area": rows["geographic_area_description"],
            "parent_area": rows["parent_geographic_area_description"],
            "area_codes": sdk.values.each_distinct(rows["geographic_area_description"], codes.get, sdk.TEXTS, True),
        }
        load.emit(AREA_OF_OPERATION, columns, rows)
