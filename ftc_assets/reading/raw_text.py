"""Questions about a column of text that its UTF-8 bytes answer, many times faster than a pattern would."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
SPACE, _LAST_ASCII = 0x20, 0x7F
_WORD_BYTES = 8


def having(text: pa.Array, marked: Callable[[Bytes], NDArray[np.bool_]]) -> pa.Array:
    """Which values have a byte that `marked` picks out, when it is given the bytes of all of them in a row."""
    offsets, data = _layout(text)
    found = np.zeros(len(text), dtype=bool)
    found[offsets.searchsorted(np.flatnonzero(marked(data)), "right") - 1] = True
    return pc.and_(found, text.is_valid())


def may_need_trimming(text: pa.Array) -> bool:
    """False if every value begins and ends with a visible ASCII character."""
    offsets, data = _layout(text)
    # As signed numbers, the bytes of other alphabets are below a space too.
    ends = (data.view(np.int8).take(places, mode="clip") for places in (offsets, offsets - 1))
    return bool(len(data)) and any(end.min() <= SPACE for end in ends)


def may_repeat(text: pa.Array) -> NDArray[np.bool_]:
    """True at least for each value that is not empty and occurs twice. Only the last eight bytes are compared."""
    offsets, data = _layout(text)
    padded = np.concatenate([np.zeros(_WORD_BYTES, np.uint8), data])
    words = np.ndarray(len(data) + 1, "<u8", padded, strides=1)
    lacking = _WORD_BYTES - np.diff(offsets).clip(1, _WORD_BYTES)
    endings = words[offsets[1:]] >> (8 * lacking).astype(np.uint64)
    ordered = np.sort(endings)
    return np.isin(endings, ordered[1:][ordered[1:] == ordered[:-1]])


def lowered(text: pa.Array) -> pa.Array:
    """In small letters."""
    return pc.utf8_lower(text) if _layout(text)[1].max(initial=0) > _LAST_ASCII else pc.ascii_lower(text)


def _layout(text: pa.Array) -> tuple[NDArray[np.int64], Bytes]:
    """Where each value starts and the last one ends, and the bytes."""
    text = text.cast(pa.large_string())
    if not len(text):
        return np.zeros(1, np.int64), np.zeros(0, np.uint8)
    _, starts, data = text.buffers()
    offsets = np.frombuffer(starts, np.int64)[text.offset : text.offset + len(text) + 1]
    used = np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]]
    return offsets - offsets[0] if offsets[0] else offsets, used
