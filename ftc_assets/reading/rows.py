"""Rows of text from a source's file. Each remembers where it came from and what, if anything, is wrong with it."""

import datetime
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets.reading.date_columns import dates_in, time_of_day
from ftc_assets.reading.money import parse_amount
from ftc_assets.reading.values import (
    Values,
    as_mask,
    each_distinct,
    to_arrow,
    to_series,
    to_text,
    trimmed,
    without,
)

FILE, SHEET, ROW, PROBLEM = "_file", "_sheet", "_row", "_problem"
_LARGEST_INTEGER = 2**63 - 1
_DATES_SAMPLED = 1000
_NO_FIGURE = ("n/a", "na", "#n/a", "-", "none", "null", "unknown", "not applicable", "not available")
_ANSWERS = {
    **dict.fromkeys(("true", "yes", "y", "1", "1.0"), True),
    **dict.fromkeys(("false", "no", "n", "0", "0.0"), False),
}
_POINTS_FOR_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(\.\d{3})+")


@dataclass
class Rows:
    """A file's rows. `rows["Name"]` is trimmed text, null where blank, and all null if the file lacks the column."""

    frame: pd.DataFrame
    present: frozenset[str]
    """The columns that the file has."""
    part: str = ""

    @classmethod
    def build(
        cls,
        file: str,
        wanted: Iterable[str],
        cells: Mapping[str, pa.Array | pa.ChunkedArray],
        numbers: Sequence[int] | Any,
        problems: pa.Array | pa.ChunkedArray | None = None,
        sheet: str = "",
    ) -> "Rows":
        index = pd.RangeIndex(len(numbers))
        nothing = pa.nulls(len(index), pa.large_string())
        filled = {name: column for name, column in cells.items() if column.null_count < len(index)}
        columns = {name: trimmed(filled.get(name, nothing)) for name in wanted}
        columns[PROBLEM] = nothing if problems is None else problems
        frame = pd.DataFrame({name: to_series(column, index) for name, column in columns.items()}, copy=False)
        for name, label in ((FILE, file), (SHEET, sheet)):
            frame[name] = pd.Categorical([label]).repeat(len(index))
        frame[ROW] = pd.array(numbers, dtype="int64")
        return cls(frame, frozenset(cells))

    @classmethod
    def from_records(cls, file: str, columns: Sequence[str], records: Sequence[Mapping[str, object]]) -> "Rows":
        """Rows from flat records that a parser has picked out of a nested file itself."""
        cells = {
            name: pa.array([None if r.get(name) is None else str(r[name]) for r in records], pa.large_string())
            for name in columns
        }
        return cls.build(file, columns, cells, range(1, len(records) + 1))

    @classmethod
    def concat(cls, pieces: Sequence["Rows"]) -> "Rows":
        if len(pieces) == 1:
            return pieces[0]
        frame = pd.concat([piece.frame for piece in pieces], ignore_index=True)
        return cls(frame, frozenset().union(*(piece.present for piece in pieces)), pieces[0].part)

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, column: str) -> Values:
        return self.frame[column]

    @property
    def index(self) -> "pd.Index[Any]":
        return self.frame.index

    @property
    def faulty(self) -> "pd.Series[bool]":
        return self.frame[PROBLEM].notna()

    def count(self, column: str) -> int:
        """The column's cells that are not blank."""
        return len(self) - int(pa.array(self[column], from_pandas=True).null_count)

    def only(self, condition: "pd.Series[Any]") -> "Rows":
        mask = as_mask(condition)
        if mask.all():
            return Rows(self.frame.copy(deep=False), self.present, self.part)
        # Given the whole frame, pandas would take the rows one by one, where Arrow's filter copies runs of them.
        columns = {name: column.array[mask] for name, column in self.frame.items()}
        return Rows(pd.DataFrame(columns, index=self.index[mask], copy=False), self.present, self.part)

    def where(self, condition: "pd.Series[Any]") -> "Rows":
        """The rows that meet the condition, and the faulty ones, which cannot be trusted not to."""
        return self.only(self.faulty | as_mask(condition))

    def ranked(self, *merits: Values) -> "Rows":
        """The rows from highest to lowest by the first merit, then by the next."""
        ranking = pd.concat(merits, axis="columns", ignore_index=True)
        order = ranking.sort_values(list(ranking.columns), ascending=False, kind="stable").index
        return Rows(self.frame.loc[order], self.present, self.part)

    def matched(self, by: str, for_keys: Values) -> "Rows":
        """For each of `for_keys`, the first row that has it in that column, or else a row of nulls."""
        positions = pc.index_in(to_text(for_keys), to_text(self[by]), skip_nulls=True)
        frame = self.frame.reset_index(drop=True).reindex(positions.fill_null(-1).to_numpy())
        return Rows(frame.set_axis(for_keys.index), self.present)

    def spare(self) -> "Rows":
        """A copy that the load's checks do not count. A fault that is found in it leaves these rows sound."""
        return Rows(self.frame.copy(deep=False), self.present)

    def in_file_order(self) -> "Rows":
        return Rows(self.frame.sort_index(), self.present, self.part)

    def reject(self, condition: "pd.Series[Any]", reason: "str | Values") -> None:
        """Mark rows to be set aside. A row's first reason stands."""
        mask = as_mask(condition)
        if mask.any():
            self.frame[PROBLEM] = self.frame[PROBLEM].mask(mask & ~self.faulty, reason)

    def checked(self, column: str, cleaned: Values, expected: str, required: bool = False) -> Values:
        """`cleaned`, after marking the rows whose value in the column was lost in cleaning it."""
        lost = cleaned.isna() & self[column].notna()
        if lost.any():
            self.reject(lost, f"{column} is not {expected}: '" + self[column].str.slice(0, 60) + "'")
        if required:
            self.reject(self[column].isna(), f"{column} is empty")
        return cleaned

    def blank(self, *placeholders: str, columns: Iterable[str] | None = None) -> None:
        """Treat these words as empty, in the given columns or in all."""
        for column in self.present if columns is None else columns:
            self.frame[column] = without(self[column], *placeholders)

    def date(self, column: str, filler: datetime.date | None = None) -> Values:
        """Dates, read day first unless the file shows that it was saved month first. `filler` means no date."""
        if not self.count(column):
            return to_series(pa.nulls(len(self), pa.date32()), self.index)
        others = (to_text(self[name].head(_DATES_SAMPLED)) for name in self.present - {column})
        dates = to_series(dates_in(to_text(self[column]), others), self.index)
        self.checked(column, dates, "a date with a four-digit year")
        return dates.mask(as_mask(dates == filler)) if filler else dates

    def timestamp(self, column: str) -> Values:
        """As `date`, with the time of day if there is one."""
        days = to_arrow(self.date(column)).cast(pa.timestamp("us"))
        times = to_arrow(each_distinct(self[column], time_of_day, pa.duration("us")))
        return to_series(pc.add(days, pc.fill_null(times, datetime.timedelta())), self.index)

    def flag(self, column: str) -> Values:
        """As `answer`, where a row must give one."""
        return self.checked(column, self.answer(column), "true or false", required=True).fillna(False)

    def answer(self, column: str) -> Values:
        """True or false, however a spreadsheet spells them; null where the cell is empty."""
        return self.checked(column, each_distinct(self[column], _ANSWERS.get, pa.bool_(), lower=True), "true or false")

    def whole_number(self, column: str) -> Values:
        return self.checked(column, each_distinct(self[column], _count, pa.int64()), "a whole number")

    def number(self, column: str) -> Values:
        """A number with a decimal point or comma, and perhaps a per cent sign."""
        return self.checked(column, each_distinct(self[column], _number, pa.float64()), "a number")

    def pounds(self, column: str) -> Values:
        """A sum of money, to the nearest pound. A word for having none is no fault."""
        with suppress(pa.ArrowInvalid):
            return to_series(to_text(self[column].str.removesuffix(".0")).cast(pa.int64()), self.index)
        self.blank(*_NO_FIGURE, columns=[column])
        return self.checked(column, each_distinct(self[column], _whole_pounds, pa.int64()), "a sum of money")


def _number(text: str) -> float | None:
    readings = (parse_amount(text.rstrip("% "), decimal_comma) for decimal_comma in (False, True))
    return next((float(number) for number in readings if number is not None), None)


def _count(text: str) -> int | None:
    return _whole_pounds(text) if re.fullmatch(r"\d[\d,. ]*", text) else None


def _whole_pounds(text: str) -> int | None:
    whole = text.replace(".", "") if _POINTS_FOR_THOUSANDS.fullmatch(text) else text.removesuffix(".0")
    amount = Decimal(whole) if whole.isdecimal() else parse_amount(text)
    return None if amount is None or abs(amount) > _LARGEST_INTEGER else round(amount)
