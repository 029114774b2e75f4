"""Turns the ONS's fields, from the bulk file or the API, into columns of `postcode`."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets.reading import values
from ftc_assets.reading.dates import parse_date
from ftc_assets.reading.rows import Rows
from ftc_assets.reading.values import Values
from ftc_assets.schema.places import REGIONS
from ftc_assets.schema.postcodes import AREA_KINDS
from ftc_assets.sources.registers.areas import is_area

_MONTH = re.compile(r"([12]\d{3})(0[1-9]|1[0-2])(\.0)?")


def postcode_columns(rows: Rows, names: Mapping[str, str] | None = None) -> dict[str, Values]:
    """The columns of `postcode`. Areas are named by `names`, by GSS code, or else by columns such as `ward_name`."""
    latitude, longitude = _degrees(rows, "lat"), _degrees(rows, "long")
    # The ONS gives a postcode with no location the latitude 99.999999. A longitude of 0 is a real one.
    nowhere = ~values.as_mask(latitude.abs() <= 90) | longitude.isna()
    columns = {
        "postcode": rows.checked("pcds", values.postcode(rows["pcds"]), "a postcode"),
        "dointr": _month(rows, "dointr"),
        "doterm": _month(rows, "doterm"),
        "lat": latitude.mask(nowhere),
        "long": longitude.mask(nowhere),
    }
    for kind in filter(rows.present.__contains__, AREA_KINDS):
        encoded = values.to_text(rows[kind]).dictionary_encode()
        distinct = pc.ascii_upper(encoded.dictionary)
        codes = pc.if_else(is_area(distinct), distinct, None)
        columns[kind] = rows[kind] if codes.equals(encoded.dictionary) else _spread(codes, encoded, rows)
        if names is None:
            columns[f"{kind}_name"] = rows[f"{kind}_name"].mask(columns[kind].isna())
        else:
            named = pa.array(list(map(names.get, codes.to_pylist())), pa.large_string())
            columns[f"{kind}_name"] = _spread(named, encoded, rows)
    region, country = (columns.get(kind, rows[kind]) for kind in ("rgn", "ctry"))
    return {**columns, "region": values.each_distinct(region.fillna(country), REGIONS.get)}


def _spread(distinct: pa.Array, encoded: pa.DictionaryArray, rows: Rows) -> Values:
    return values.to_series(distinct.take(encoded.indices), rows.index)


def _degrees(rows: Rows, column: str) -> Values:
    text = values.to_text(rows[column])
    with suppress(pa.ArrowInvalid):
        if pc.all(pc.is_finite(degrees := text.cast(pa.float64()))).as_py():
            return values.to_series(degrees, rows.index)
    text = pc.replace_substring(pc.replace_substring(text, ",", "."), "\N{MINUS SIGN}", "-")
    numeric = pc.match_substring_regex(text, r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$")
    degrees = pc.if_else(numeric, text, None).cast(pa.float64())
    return rows.checked(column, values.to_series(degrees, rows.index), "a number of degrees")


def _month(rows: Rows, column: str) -> Values:
    def first_day(text: str) -> date | None:
        month = _MONTH.fullmatch(text)
        return date(int(month[1]), int(month[2]), 1) if month else parse_date(text)

    return rows.checked(column, values.each_distinct(rows[column], first_day, pa.date32()), "a month such as 201306")
