"""Cleaners for whole columns. Each takes and gives a Series, and keeps its index."""

import html
import re
import unicodedata
from collections.abc import Callable
from html.entities import html5
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ftc_assets.reading.raw_text import SPACE, Bytes, having, lowered, may_need_trimming

Values: TypeAlias = "pd.Series[Any]"

POSTCODE = r"(?:[A-Z]{1,2}\d[A-Z\d]?|GIR|NPT)\d[A-Z]{2}"
_ENTITY = r"&(?:(?:amp|AMP);)*(#?\w{1,10};)"
# No district has the letter I or O after its number, and none starts with a zero that another digit follows.
_MISTYPED_POSTCODE = r"\d[IO]...$|^[CPSY]0\d....?$"
_POSTCODE_PARTS = re.compile(
    r"(?P<area>[CPSY]0(?=\d{2})|0[LX]|[A-Z]{1,2})(?P<numbers>[\dIO][A-Z\d]?[\dIO])(?P<unit>[A-Z]{2})"
)
_ACCENT_STARTS, _NO_BREAK_SPACE_END = (0xCC, 0xCD), 0xA0
"""Bytes of UTF-8: the first of an accent that follows its letter, and the last of U+00A0."""
_NO_TEXT = pa.scalar(None, pa.large_string())


def to_arrow(values: Values) -> pa.Array:
    return unchunked(pa.array(values, from_pandas=True))


def unchunked(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(array, pa.Array):
        return array
    return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()


def to_text(values: Values) -> pa.Array:
    return to_arrow(values).cast(pa.large_string())


def to_series(array: pa.Array | pa.ChunkedArray, index: "pd.Index[Any]") -> Values:
    is_text = pa.types.is_string(array.type) or pa.types.is_large_string(array.type)
    series: Values = pd.Series(array, dtype="str" if is_text else pd.ArrowDtype(array.type), index=index)
    return series


def trimmed(text: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Without surrounding white space, and null where nothing is left."""
    text = unchunked(text)
    if text.null_count == len(text):
        return text
    text = pc.utf8_trim_whitespace(text) if may_need_trimming(text) else text
    blank = pc.equal(pc.binary_length(text), 0)
    return pc.if_else(blank, pa.scalar(None, text.type), text) if pc.any(blank).as_py() else text


def plain_text(values: Values) -> Values:
    """With the characters that HTML entities stand for, and with each accented letter as one character."""

    def marked(data: Bytes) -> NDArray[np.bool_]:
        return np.asarray((data == ord(";")) | (data == _ACCENT_STARTS[0]) | (data == _ACCENT_STARTS[1]))

    text = to_text(values)
    return to_series(_mended(text, having(text, marked), _plain), values.index)


def _plain(text: str) -> str:
    def character(entity: re.Match[str]) -> str:
        name = entity[1]
        if name.startswith("#"):
            return html.unescape(f"&{name}")
        # A register may have put the whole name in capitals.
        return html5.get(name) or html5.get(name.lower(), "").upper() or entity[0]

    return unicodedata.normalize("NFC", re.sub(_ENTITY, character, text))


def _mended(text: pa.Array, suspect: pa.Array, mend: Callable[[str], str | None]) -> pa.Array:
    """Passes the few suspect values through a Python function."""
    suspect = pc.fill_null(suspect, False)
    if not pc.any(suspect).as_py():
        return text
    return pc.replace_with_mask(text, suspect, pa.array(map(mend, text.filter(suspect).to_pylist()), text.type))


def replaced(text: pa.Array, suspect: pa.Array, pattern: str, replacement: str) -> pa.Array:
    """Replaces the pattern in only the suspect values, as finding those is much quicker than replacing."""
    suspect = pc.fill_null(suspect, False)
    if not pc.any(suspect).as_py():
        return text
    return pc.replace_with_mask(text, suspect, pc.replace_substring_regex(text.filter(suspect), pattern, replacement))


def one_line(values: Values) -> Values:
    """As plain text, with each run of white space made one space."""

    def untidy(data: Bytes) -> NDArray[np.bool_]:
        marked = (data < SPACE) | (data == _NO_BREAK_SPACE_END)
        marked[1:] |= (data[1:] == SPACE) & (data[:-1] == SPACE)
        return np.asarray(marked)

    text = to_text(plain_text(values))
    return to_series(replaced(text, having(text, untidy), r"[\s\x{a0}]+", " "), values.index)


def is_any(values: Values, *words: str) -> "pd.Series[bool]":
    """Whether each value is one of the words, in any letter case."""
    found = pc.is_in(lowered(to_text(values)), pa.array([word.lower() for word in words], pa.large_string()))
    return pd.Series(found.to_numpy(zero_copy_only=False), values.index)


def without(values: Values, *placeholders: str) -> Values:
    found = is_any(values, *placeholders)
    return values.mask(found) if found.any() else values


def lookup(values: Values, meanings: dict[str, str]) -> Values:
    """What each value stands for, in any letter case; null for a value that is not listed."""
    return each_distinct(values, {word.lower(): meaning for word, meaning in meanings.items()}.get, lower=True)


def each_distinct(
    values: Values, convert: Callable[[str], object], kind: pa.DataType | None = None, lower: bool = False
) -> Values:
    """Apply a Python function once to each distinct value, to give text or values of another kind."""
    return to_series(map_distinct(to_text(values), convert, kind, lower), values.index)


def map_distinct(
    text: pa.Array, convert: Callable[[str], object], kind: pa.DataType | None = None, lower: bool = False
) -> pa.Array:
    """`each_distinct`, for an array."""
    encoded = text.dictionary_encode()
    distinct = pc.utf8_lower(encoded.dictionary) if lower else encoded.dictionary
    return pa.array(list(map(convert, distinct.to_pylist())), kind or pa.large_string()).take(encoded.indices)


def on_array(clean: Callable[[Values], Values], text: pa.Array) -> pa.Array:
    """Apply one of these cleaners to an array."""
    return text if text.null_count == len(text) else to_text(clean(to_series(text, pd.RangeIndex(len(text)))))


def matched(values: Values, by: Values, for_keys: Values) -> Values:
    """For each of `for_keys`, the first of the values whose `by` is that key, or null."""
    positions = pc.index_in(to_text(for_keys), to_text(by), skip_nulls=True)
    return to_series(to_arrow(values).take(positions), for_keys.index)


def extract(values: Values, pattern: str) -> Values:
    """The text of the pattern's one group, which must be named, or null where it does not match."""
    return to_series(trimmed(pc.struct_field(pc.extract_regex(to_text(values), pattern), 0)), values.index)


def joined(*columns: Values, separator: str = ", ") -> Values:
    """The values of each row that are not null, as one text."""
    between, text = pa.scalar(separator, pa.large_string()), to_text(columns[0])
    for column in map(to_text, columns[1:]):
        text = pc.coalesce(pc.binary_join_element_wise(text, column, between), text, column)
    return to_series(text, columns[0].index)


def postcode(values: Values) -> Values:
    """A UK postcode in capitals with one space, or null."""
    compact = pc.replace_substring(pc.ascii_upper(to_text(values)), " ", "")
    valid = pc.match_substring_regex(compact, f"^{POSTCODE}$")
    suspect = pc.or_(pc.invert(valid), pc.match_substring_regex(compact, _MISTYPED_POSTCODE))
    return to_series(pc.binary_replace_slice(_mended(compact, suspect, _retyped_postcode), -3, -3, " "), values.index)


def _retyped_postcode(typed: str) -> str | None:
    """Without stray punctuation, and with O and 0, or I and 1, each in its place."""
    compact = re.sub(r"[\W_]", "", typed)
    if re.search(r"\d", compact) and (parts := _POSTCODE_PARTS.fullmatch(compact)):
        compact = parts["area"].replace("0", "O") + parts["numbers"].replace("O", "0").replace("I", "1") + parts["unit"]
    return compact if re.fullmatch(POSTCODE, compact, re.ASCII) else None


def url(values: Values) -> Values:
    """An http or https URL, or null. Publishers often leave out the scheme."""
    text = to_text(values)
    odd = pc.invert(pc.match_substring_regex(text, r"^(https?://)?[^/hH]"))
    text = replaced(text, odd, r"(?i)^(?:http(s?)(?::/*|;?//+))+", r"http\1://")
    text = replaced(text, pc.starts_with(text, "httpS"), r"^httpS", "https")
    nothing, scheme = pa.scalar("", pa.large_string()), pa.scalar("http://", pa.large_string())
    has_scheme = pc.match_substring_regex(text, "^https?://")
    text = pc.binary_join_element_wise(pc.if_else(has_scheme, nothing, scheme), text, nothing)
    valid = pc.match_substring_regex(text, r"^https?://[\pL\d][\pL\d._-]*\.[\pL\d-]{2,}\.?(:\d+)?([/?#]\S*)?$")
    return to_series(pc.if_else(valid, text, _NO_TEXT), values.index)


def when(condition: "pd.Series[bool]", text: str) -> Values:
    """The text where the condition holds, and null elsewhere."""
    chosen = pc.if_else(to_arrow(condition), pa.scalar(text, pa.large_string()), _NO_TEXT)
    return to_series(chosen, condition.index)


def as_mask(condition: Values) -> NDArray[np.bool_]:
    return np.asarray(condition.to_numpy(dtype=bool, na_value=False))
