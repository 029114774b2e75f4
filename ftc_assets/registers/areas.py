"""Builds `location`: the list of areas that a record lies in."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets.reading.values import Values, to_series, to_text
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


def areas(fields: dict[str, tuple[Values, Values]]) -> Values:
    """For each row, an area for each field's GSS code and name. Placeholder codes are left out.

    The field, such as `ward`, is the type of any code that `AREA_TYPES` does not list.
    """
    index = next(iter(fields.values()))[0].index
    codes, names = (pa.concat_arrays([to_text(pair[side]) for pair in fields.values()]) for side in (0, 1))
    real = pc.and_(pc.match_substring_regex(codes, r"^[A-Z]\d{8}$"), pc.invert(pc.ends_with(codes, "999999")))
    present = pc.fill_null(real, False).to_numpy(zero_copy_only=False).reshape(len(fields), len(index))
    row, field = np.nonzero(present.T)
    code, name = (column.take(field * len(index) + row).cast(pa.string()) for column in (codes, names))

    listed = pc.index_in(pc.utf8_slice_codeunits(code, 0, 3), pa.array(list(AREA_TYPES)))
    kind = pc.coalesce(pa.array(list(AREA_TYPES.values())).take(listed), pa.array(list(fields)).take(field))
    known = {"id": code, "name": name, "geoCode": code, "geoCodeType": kind, "countryCode": pa.repeat("GB", len(code))}
    items = pa.StructArray.from_arrays([known.get(f.name, pa.nulls(len(code), f.type)) for f in AREA], fields=AREA)
    counts = present.sum(axis=0)
    offsets = pa.array(np.concatenate([[0], counts.cumsum()]), pa.int32())
    return to_series(pa.ListArray.from_arrays(offsets, items, mask=pa.array(counts == 0)), index)
