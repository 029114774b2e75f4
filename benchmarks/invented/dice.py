"""Random columns, drawn for many rows at once."""

import zlib
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from functools import cache
from statistics import NormalDist

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_FIRST_DAY = date(1900, 1, 1)
_NORMAL_QUANTILES = np.array([NormalDist().inv_cdf((step + 0.5) / 4096) for step in range(4096)])


class Dice:
    """A series of draws for some numbered rows. A row's values do not depend on which others are drawn with it."""

    def __init__(self, rows: np.ndarray, topic: str, seed: int) -> None:
        self._state = _mixed(rows.astype(np.uint64) + np.uint64(zlib.crc32(f"{topic} {seed}".encode()) << 32))

    def uniform(self) -> np.ndarray:
        self._state = _mixed(self._state)
        return (self._state >> np.uint64(11)) / 2**53

    def below(self, limit: int | np.ndarray, skew: float = 1) -> np.ndarray:
        """Whole numbers from 0. With a `skew` above 1, the low ones are commoner."""
        return (self.uniform() ** skew * limit).astype(np.int64)

    def chance(self, share: float) -> np.ndarray:
        return self.uniform() < share

    def pick(self, weights: Mapping[str | None, float]) -> pa.Array:
        shares = np.cumsum(list(weights.values())) / sum(weights.values())
        return pa.array(weights, pa.string()).take(np.searchsorted(shares[:-1], self.uniform()))

    def one_of(self, values: Sequence[str] | pa.Array, skew: float = 1) -> pa.Array:
        return pa.array(values).take(self.below(len(values), skew))

    def sometimes(self, share: float, values: object) -> pa.Array:
        return where(self.chance(share), values)

    def digits(self, count: int) -> pa.Array:
        return padded(self.below(10**count), count)

    def hexadecimal(self, length: int) -> pa.Array:
        fours = (_hexadecimals().take(self.below(2**16)) for _ in range(length // 4))
        return pc.binary_join_element_wise(*fours, "")

    def pounds(self, median: int, spread: float) -> np.ndarray:
        """Log-normal amounts."""
        normal = np.interp(self.uniform(), np.linspace(0, 1, len(_NORMAL_QUANTILES)), _NORMAL_QUANTILES)
        return (median * np.exp(spread * normal)).astype(np.int64)

    def days(self, first_year: int, last_year: int, skew: float = 1) -> np.ndarray:
        """Days for `dated`. With a `skew` above 1, the late ones are commoner."""
        end = day_of(last_year + 1)
        return end - 1 - self.below(end - day_of(first_year), skew)


def day_of(year: int, month: int = 1, day: int = 1) -> int:
    return (date(year, month, day) - _FIRST_DAY).days


def dated(days: np.ndarray, form: str) -> pa.Array:
    return _calendar(form).take(days)


def where(mask: np.ndarray, values: object, otherwise: object = None) -> pa.Array:
    return pc.if_else(mask, as_text(values), as_text(otherwise))


def as_text(values: object) -> pa.Array | pa.Scalar:
    is_column = isinstance(values, np.ndarray | pa.Array)
    return (pa.array(values) if is_column else pa.scalar(values)).cast(pa.string())


def padded(numbers: np.ndarray, width: int) -> pa.Array:
    return pc.ascii_lpad(as_text(numbers), width, "0")


def joined(*pieces: object, by: str = "") -> pa.Array:
    """Columns and constants, end to end. Nulls are left out."""
    return pc.binary_join_element_wise(*map(as_text, pieces), by, null_handling="skip")


@cache
def _calendar(form: str) -> pa.Array:
    return pa.array((_FIRST_DAY + timedelta(day)).strftime(form) for day in range(day_of(2040)))


@cache
def _hexadecimals() -> pa.Array:
    return pa.array(f"{number:04x}" for number in range(2**16))


def _mixed(state: np.ndarray) -> np.ndarray:
    """One round of SplitMix64."""
    state = state + np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))
