"""Reads a spending file from its content alone, or refuses it and says why."""

from ftc_assets.sources.spending.reader.ledger import LEFT_OUT_SCHEMA
from ftc_assets.sources.spending.reader.lines import LINE_SCHEMA
from ftc_assets.sources.spending.reader.refusals import NotSpendingError
from ftc_assets.sources.spending.reader.returns import MAX_FILE_BYTES, SpendingReturn, read_return

__all__ = ["LEFT_OUT_SCHEMA", "LINE_SCHEMA", "MAX_FILE_BYTES", "NotSpendingError", "SpendingReturn", "read_return"]
