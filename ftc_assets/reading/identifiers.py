"""Registers' numbers and org ids, as they survive spreadsheets and typing."""

import pyarrow.compute as pc

from ftc_assets.ids import PLACEHOLDER_COMPANY_NUMBERS
from ftc_assets.reading.values import Values, to_series, to_text


def digits(values: Values, width: int = 0, prefix: str = "") -> Values:
    """A whole number padded to `width` with zeros, or null. It may have the prefix, `.0` or thousands separators."""
    text, pattern = to_text(values), rf"(?i)^(?:{prefix})?\s*0*(?P<number>\d+)(?:\.0+)?$"
    if pc.all(pc.and_not(pc.ascii_is_decimal(text), pc.starts_with(text, "0"))).as_py():
        return to_series(pc.utf8_lpad(text, width, "0") if width else text, values.index)
    found = pc.extract_regex(text, pattern)
    if found.null_count > text.null_count:
        grouped = pc.match_substring_regex(text, r"^[1-9]\d{0,2}(?:(?:[,\pZ]\d{3})+|(?:\.\d{3}){2,})$")
        found = pc.extract_regex(pc.if_else(grouped, pc.replace_substring_regex(text, r"\D", ""), text), pattern)
    return to_series(pc.utf8_lpad(pc.struct_field(found, 0), width, "0"), values.index)


def company_number(values: Values) -> Values:
    """Eight characters, with lost zeros put back, or null."""
    text = to_text(values)
    irregular = pc.invert(pc.fill_null(pc.match_substring_regex(text, r"^[A-Z\d]{2}\d[A-Z\d]{5}$"), True))
    if pc.any(irregular).as_py():
        odd = to_series(text.filter(irregular), values.index[irregular.to_numpy(zero_copy_only=False)])
        odd = odd.str.upper().str.replace(r"\s|\.0+$", "", regex=True)
        letters = odd.str.replace(r"^([A-Z]{2})?.*$", r"\1", regex=True)
        padded = (letters + digits(odd, 6, "[A-Z]{2}")).where(letters != "", digits(odd, 8))
        mended = padded.fillna(odd)
        text = pc.replace_with_mask(text, irregular, to_text(mended.where(mended.str.fullmatch(r"\w\w\d\w{5}"))))
    return to_series(text, values.index)


def stated_company_number(values: Values) -> Values:
    """A company number that another register quotes. Fillers, which would chain strangers together, are null."""
    numbers = company_number(values)
    return numbers.mask(numbers.isin(PLACEHOLDER_COMPANY_NUMBERS))


def org_id(scheme: str, numbers: Values) -> Values:
    ids: Values = f"{scheme}-" + numbers.astype("str")
    return ids
