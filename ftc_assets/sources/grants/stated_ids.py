"""The register ids that funders state, with the slips mended that can have only one meaning."""

import re
from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets.ids import PLACEHOLDER_COMPANY_NUMBERS, possible_ids, scheme_of, spelt
from ftc_assets.reading.values import map_distinct

_REGULATORS = ("GB-CHC", "GB-SC", "GB-NIC", "GB-COH")
_WELL_FORMED = re.compile(r"GB-(?:CHC-[1-9]\d{5,6}|SC-SC\d{6}|NIC-1\d{5}|COH-[A-Z\d]{2}\d{4}[A-Z\d]{2})", re.ASCII)
_ORG_ID = re.compile(r"[A-Z]{2}-[A-Z]{2,}-\w\S*")
# A suffix is a linked charity or the funder's own key, and a charity's number with a zero in front is a company's.
_NOT_TO_BE_MENDED = re.compile(r"\d-|^GB-CHC-0")
_FILLERS = {f"GB-COH-{number}" for number in PLACEHOLDER_COMPANY_NUMBERS}
_NORTHERN_IRISH = re.compile(r"1\d{5}(\.0)?")


def recipient_ids(stated: Mapping[str, pa.Array]) -> tuple[pa.Array, pa.Array]:
    """Each recipient's org id, from its id or else its charity or company number; and that of its company number."""
    charity, company = (
        map_distinct(stated[column], to_id)
        for column, to_id in (("charity_number", _charity_id), ("company_number", _company_id))
    )
    return pc.coalesce(map_distinct(stated["recipient_id"], register_id), charity, company), company


def register_id(stated: str) -> str | None:
    """The org id. None for a funder's own `360G-` id, a bare number, or one that its register could not give."""
    if _WELL_FORMED.fullmatch(stated):
        return None if stated in _FILLERS else stated
    if stated[:1].isdigit() or "-" not in stated or not _ORG_ID.fullmatch(compact := "".join(stated.upper().split())):
        return None
    if scheme_of(compact) not in _REGULATORS:
        return spelt(compact)
    mended = [] if _NOT_TO_BE_MENDED.search(compact) else possible_ids(compact)
    return register_id(mended[0]) if mended and _WELL_FORMED.fullmatch(mended[0]) else None


def _charity_id(number: str) -> str | None:
    """The org id. Numbers in England and Wales start at 200000, so a smaller one is Northern Ireland's."""
    return _in_scheme("GB-NIC" if _NORTHERN_IRISH.fullmatch(number) else "GB-CHC", number)


def _company_id(number: str) -> str | None:
    return _in_scheme("GB-COH", number.zfill(8) if number.isdecimal() else number)


def _in_scheme(scheme: str, number: str) -> str | None:
    return register_id(number if number[:3].upper() == "GB-" else f"{scheme}-{number}")
