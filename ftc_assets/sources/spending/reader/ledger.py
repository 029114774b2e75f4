"""The account of a file's rows that are not payments."""

import pyarrow as pa

from ftc_assets.schema.spending import MONEY

LEFT_OUT_SCHEMA = pa.schema({"sheet": pa.string(), "row": pa.int64(), "reason": pa.string(), "amount": MONEY})
