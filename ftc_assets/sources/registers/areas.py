"""Builds `location`: the list of areas that a record lies in."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets.reading.values import Values, to_arrow, to_series, to_text
from ftc_assets.schema.organisations import AREA

AREA_TYPES = {
    "E01": "LSOA",
    "E02": "MSOA",
    "E05": "WD",
    "E06": "UA",
    "W06": "UA",
    "E07": "NMD",
    "E08": "MD",
    "E09": "LONB",
    "E10": "CTY",
    "E12": "RGN/GOR",
    "E14": "WPC",
    "E30": "TTWA",
    "S12": "CA",
}
"""By the first three characters of a GSS code."""
POINT_ID = "postcode-lat-long"


def is_area(codes: pa.Array) -> pa.Array:
    """Whether each is a GSS code, and not one of the placeholders that end in 999999."""
    return pc.and_(pc.match_substring_regex(codes, r"^[A-Z]\d{8}$"), pc.invert(pc.ends_with(codes, "999999")))


def areas(fields: dict[str, tuple[Values, Values]], point: tuple[Values, Values] | None = None) -> Values:
    """For each row, an area for each field's GSS code and name, then its postcode's latitude and longitude.

    The field, such as `ward`, is the type of any code that `AREA_TYPES` does not list. Placeholder codes are left out.
    """
    index = next(iter([*fields.values(), *filter(None, [point])]))[0].index
    columns = [_areas(field, to_text(codes), to_text(names)) for field, (codes, names) in fields.items()]
    columns += [_points(to_arrow(point[0]), to_arrow(point[1]))] if point else []
    present = np.array([column.is_valid().to_numpy(zero_copy_only=False) for column in columns])
    row, column = np.nonzero(present.T)
    items = pa.concat_arrays(columns).take(column * len(index) + row)
    counts = present.sum(axis=0)
    offsets = pa.array(np.concatenate([[0], counts.cumsum()]), pa.int32())
    return to_series(pa.ListArray.from_arrays(offsets, items, mask=pa.array(counts == 0)), index)


def _areas(field: str, codes: pa.Array, names: pa.Array) -> pa.Array:
    encoded = codes.dictionary_encode()
    listed = pc.index_in(pc.utf8_slice_codeunits(encoded.dictionary, 0, 3), pa.array(list(AREA_TYPES)))
    kinds = pa.array(list(AREA_TYPES.values())).take(listed).fill_null(field).take(encoded.indices)
    real = is_area(encoded.dictionary).take(encoded.indices)
    return _items(real, id=codes, name=names, geoCode=codes, geoCodeType=kinds, countryCode=pa.repeat("GB", len(codes)))


def _points(latitudes: pa.Array, longitudes: pa.Array) -> pa.Array:
    ids = pa.repeat(POINT_ID, len(latitudes))
    return _items(latitudes.is_valid(), id=ids, latitude=latitudes, longitude=longitudes)


def _items(present: pa.Array, **known: pa.Array) -> pa.Array:
    children = [known.get(field.name, pa.nulls(len(present))).cast(field.type) for field in AREA]
    return pa.StructArray.from_arrays(children, fields=AREA, mask=pc.invert(present.fill_null(False)))
