"""Picks out the payments among a table's rows, and gives each other row its reason."""

from collections.abc import Iterator

import numpy as np

from ftc_assets.sources.spending.reader.amounts import as_pounds
from ftc_assets.sources.spending.reader.entries import Entries
from ftc_assets.sources.spending.reader.grids import Indexes, Mask
from ftc_assets.sources.spending.reader.headings import ColumnRole
from ftc_assets.sources.spending.reader.ledger import Reason
from ftc_assets.sources.spending.reader.nil_returns import names_nobody
from ftc_assets.sources.spending.reader.refusals import DoubtError
from ftc_assets.sources.spending.reader.sums import PaymentsAbove, find_habits, rounding, sum_of_the_rest
from ftc_assets.sources.spending.reader.totals import OddRow, may_be_labelled

_MATERIAL_SHARE = 0.01


def left_out_rows(entries: Entries, notes: list[str]) -> dict[int, Reason]:
    """The reason for each row that is not a payment, by its index."""
    cells = entries.section.grid.filled_counts[entries.section.rows]
    is_entry = (entries.dated | entries.named) & (cells > 1)
    reasons = {
        index: Reason.NO_AMOUNT if is_entry[index] else Reason.NOTE
        for index in np.flatnonzero(~entries.has_amount).tolist()
    }
    suppliers = entries.section.contents[entries.layout.columns[ColumnRole.SUPPLIER]].texts
    if not (np.abs(entries.pence) > 0).any() and all(map(names_nobody, suppliers)):
        return dict.fromkeys(range(len(cells)), Reason.NOT_A_PAYMENT) | reasons
    return reasons | _Sifter(entries, notes).sift()


class _Sifter:
    """Goes down the rows that are not plainly payments, and judges each by the payments above it."""

    def __init__(self, entries: Entries, notes: list[str]) -> None:
        self._entries, self._section, self._notes = entries, entries.section, notes
        self._whole = np.flatnonzero(entries.whole)
        self._last_whole = int(self._whole.max(initial=-1))
        self._habits = find_habits(entries)
        self._above = PaymentsAbove(len(entries.pence))
        self._reasons: dict[int, Reason] = {}
        self._doubts: dict[int, str] = {}
        """The refusal that each unexplained row calls for; empty if it is placed as a total is."""
        self._has_subtotals = bool(self._habits.group_totals.any())
        self._is_closed = False

    def sift(self) -> dict[int, Reason]:
        if (is_odd := self._odd_rows()).any():
            self._judge_in_turn(is_odd)
            self._settle_doubts()
        self._check_largest()
        return self._reasons

    def _judge_in_turn(self, is_odd: Mask) -> None:
        entries = self._entries
        is_plain, odd = entries.has_amount & ~is_odd, np.flatnonzero(is_odd)
        likely = np.where(is_plain | entries.whole, entries.pence, 0)
        start, sum_of_likely = 0, float(likely.sum())
        for index, (cells, cells_above) in zip(odd.tolist(), self._with_rows_above(odd), strict=True):
            self._above.add(entries.pence[start:index][is_plain[start:index]])
            start = index + 1
            row = OddRow(
                entries,
                index,
                cells,
                cells_above,
                run=self._above.run_adding_up_to(entries.pence[index]),
                payments_above=self._above.count,
                rest=sum_of_likely - likely[index],
                is_last=index >= self._last_whole,
                is_further_line=bool(self._habits.further_lines[index]),
            )
            if reason := self._judge(row):
                self._reasons[index] = reason
                sum_of_likely -= likely[index]
            else:
                self._above.add(entries.pence[index:start])
                sum_of_likely += entries.pence[index] - likely[index]

    def _odd_rows(self) -> Mask:
        entries, habits = self._entries, self._habits
        is_described = entries.has_details & ~habits.group_totals
        is_plain = entries.whole & (~entries.lacks_details | entries.numbered)
        is_plain |= (entries.named | entries.dated | habits.further_lines) & is_described
        is_plain &= (entries.pence != 0) & ~may_be_labelled(entries)
        is_plain[max(0, self._last_whole + bool(entries.usual_details)) :] = False
        # The first row may number the columns.
        is_plain[0] &= bool(entries.usual_details) and not self._section.grid.values[:, self._section.rows[0]].all()
        return entries.has_amount & ~is_plain

    def _with_rows_above(self, odd: Indexes) -> Iterator[tuple[list[str], list[str]]]:
        """The cells of each row, and of the nearest whole row above it."""
        above = np.concatenate([[-1], self._whole])[np.searchsorted(self._whole, odd)]
        rows = self._section.texts(np.concatenate([odd, above]))
        for place, index in enumerate(above):
            yield rows[place], rows[len(odd) + place] if index >= 0 else []

    def _judge(self, row: OddRow) -> Reason | None:
        if row.is_no_payment():
            return Reason.NOT_A_PAYMENT
        if self._habits.group_totals[row.index] or row.is_total():
            return self._as_total(row)
        if self._is_closed and not row.has_own_number:
            if len(row.labels) <= 1:
                return Reason.NOT_A_PAYMENT
            return self._in_doubt(row, "has an amount below its total, on row {}, which could be a payment or a note")
        if row.is_payment() and not self._could_head_its_line(row):
            return None
        is_too_small = abs(row.pence) < 0.9 * abs(self._above.since_last_total) and not self._has_subtotals
        if not row.named and not is_too_small and (row.is_last or not row.labels):
            return self._as_total(row)
        # An amount may have fallen from the row above on to a line of its own.
        has_fallen = self._entries.dated[row.index - 1] and not self._entries.has_amount[row.index - 1]
        is_placed_as_total = row.is_last and not has_fallen
        message = "has little but an amount on row {}, which could be a payment or a total"
        return self._in_doubt(row, "" if is_placed_as_total else message)

    def _could_head_its_line(self, row: OddRow) -> bool:
        """Whether it is a lone name and amount, over one line with the same."""
        if row.is_last or row.dated or not row.lacks_details or row.has_own_number or row.is_further_line:
            return False
        below = self._section.texts([row.index + 1])[0]
        return row.supplier in below and self._entries.pence[row.index + 1] == row.pence

    def _as_total(self, row: OddRow) -> Reason:
        is_of_all_above = row.run == row.payments_above > 0
        is_of_group = row.run > 0 or self._habits.group_totals[row.index]
        self._has_subtotals |= row.run > 0
        self._is_closed |= row.is_last and is_of_all_above and self._entries.has_dates
        self._above.pass_total()
        if row.is_last:
            return Reason.SUBTOTAL if is_of_group and not is_of_all_above else Reason.TOTAL
        is_of_the_rest = abs(row.pence - row.rest) <= rounding(len(self._whole))
        return Reason.TOTAL if is_of_the_rest or (row.is_large and not is_of_group) else Reason.SUBTOTAL

    def _in_doubt(self, row: OddRow, message: str) -> Reason:
        self._doubts[row.index] = message.format(self._section.number(row.index))
        return Reason.UNEXPLAINED

    def _kept(self) -> Indexes:
        is_kept = self._entries.has_amount.copy()
        is_kept[list(self._reasons)] = False
        return np.flatnonzero(is_kept)

    def _settle_doubts(self) -> None:
        """Count the unexplained rows if a total takes them in. Without one, the file stands only if they are small."""
        if not self._doubts:
            return
        pence, kept, doubtful = self._entries.pence, self._kept(), list(self._doubts)
        totals = pence[
            [at for at, reason in self._reasons.items() if reason is not Reason.UNEXPLAINED and at > doubtful[-1]]
        ]
        counted, in_doubt = pence[kept].sum(), pence[doubtful].sum()
        without, with_them = (
            (np.abs(totals - one) <= rounding(len(kept))).any() for one in (counted, counted + in_doubt)
        )
        if with_them and not without:
            self._reasons = {index: why for index, why in self._reasons.items() if index not in self._doubts}
            self._notes.append(f"A total takes in the amounts on {self._section.name_rows(doubtful)}, so they count.")
            return
        self._reasons |= {index: Reason.TOTAL for index in doubtful if not self._doubts[index]}
        if doubtful := list(filter(self._doubts.get, doubtful)):
            if not without and np.abs(pence[doubtful]).sum() > _MATERIAL_SHARE * abs(counted):
                raise DoubtError(self._doubts[doubtful[0]])
            where = f"{as_pounds(pence[doubtful].sum()):,} on {self._section.name_rows(doubtful)}"
            self._notes.append(f"Amounts with nothing to show that they are payments were left out: {where}.")

    def _check_largest(self) -> None:
        """Leave out a line that is the sum of the others, and note an unnamed one that is about as large."""
        entries, kept = self._entries, self._kept()
        if (index := sum_of_the_rest(entries, kept)) is not None:
            self._reasons[index] = Reason.TOTAL
            where = self._section.name_rows([index])
            self._notes.append(f"The amount on {where} is the sum of all the others, and was left out as their total.")
            return
        pence = entries.pence[kept]
        is_large = (np.abs(pence) >= 0.9 * np.abs(pence.sum() - pence)) & (pence != 0)
        if len(kept) > 1 and (unnamed := kept[is_large & ~entries.named[kept]].tolist()):
            where = self._section.name_rows(unnamed)
            self._notes.append(f"The amount on {where} counts, though it has no supplier and is as large as the rest.")
