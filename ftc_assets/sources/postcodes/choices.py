"""What PC_FIELD and PC_FIELDS_TO_ADD ask for."""

import re

from ftc_assets.errors import FtcError
from ftc_assets.schema.organisations import REGISTER_RECORD
from ftc_assets.schema.postcodes import AREA_KINDS
from ftc_assets.schema.table import TEXT
from ftc_assets.settings import Settings
from ftc_assets.storage.database import quoted

_OTHER_NAMES = {"lad": "laua", "wd": "ward", "gor": "rgn", "park": "npark", "ccg": "sicbl", "stp": "icb"}
_OF_THE_LATEST_CENSUS = ("oa", "lsoa", "msoa")


def postcode_field(settings: Settings) -> str:
    fields = {column.name.lower(): column.name for column in REGISTER_RECORD.columns if column.type == TEXT}
    if (field := fields.get(settings.pc_field.strip().lower())) is None:
        raise FtcError(f"PC_FIELD is '{settings.pc_field}', but must be one of: {', '.join(fields.values())}.")
    return field


def wanted_areas(settings: Settings) -> dict[str, str]:
    """For each kind of area to add, SQL for its code in a row of `postcode`.

    The setting is a list in any notation. A code that two censuses share is given once.
    """
    words = [_OTHER_NAMES.get(word, word) for word in re.findall(r"\w+", settings.pc_fields_to_add.lower())]
    if unknown := [word for word in words if word not in (*AREA_KINDS, *_OF_THE_LATEST_CENSUS)]:
        choices = ", ".join([*AREA_KINDS, *_OF_THE_LATEST_CENSUS])
        raise FtcError(f"PC_FIELDS_TO_ADD has '{unknown[0]}', but the kinds of area are: {choices}.")
    codes = {}
    for word in words:
        if word in _OF_THE_LATEST_CENSUS:
            codes[f"{word}21"] = f"{word}21"
            codes.setdefault(f"{word}11", f"if({word}21 IS NULL, {word}11, NULL)")
        else:
            codes[word] = quoted(word)
    for area in _OF_THE_LATEST_CENSUS:
        if f"{area}11" in codes and f"{area}21" in codes:
            codes[f"{area}11"] = f"nullif({codes[f'{area}11']}, {area}21)"
    return codes
