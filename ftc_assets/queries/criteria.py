"""Words, dates and size: what narrows a list of payments or of awards."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from ftc_assets.errors import FtcError
from ftc_assets.queries.formats import day
from ftc_assets.reading.typed_criteria import ends_a_month, typed_amount, typed_days, typed_financial_year
from ftc_assets.storage.database import literal

PERIODS = {
    "year": "year({0})",
    "financial-year": "printf('%d-%02d', year({0} - INTERVAL 3 MONTH), (year({0} - INTERVAL 3 MONTH) + 1) % 100)",
    "quarter": "date_trunc('quarter', {0})::DATE",
    "month": "date_trunc('month', {0})::DATE",
}
"""SQL for the period of a date."""

_PHRASE_OR_WORD = re.compile(r'["“][^"”]*["”]|\S+')
_WORD = re.compile(r"[^\W_]+(?:['’`][^\W_]+)*")
_APOSTROPHE = "['’`]"
_SPELLINGS = {word: f"(?:{'|'.join(alike)})" for alike in [("ltd", "limited"), ("and", "&")] for word in alike}


@dataclass(frozen=True)
class Criteria:
    """Each field that is given narrows the list."""

    text: str | None = None
    first: date | None = None
    last: date | None = None
    least: Decimal | None = None

    @classmethod
    def typed(
        cls,
        text: str | None = None,
        first: str | None = None,
        last: str | None = None,
        least: str | None = None,
        financial_year: str | None = None,
    ) -> "Criteria":
        text, first, last, least, financial_year = (
            (one or "").strip() or None for one in (text, first, last, least, financial_year)
        )
        years = [typed_financial_year(financial_year)] if financial_year else []
        start = max((span.first for span in (*years, *([typed_days(first)] if first else ()))), default=None)
        end = min((span.last for span in (*years, *([typed_days(last)] if last else ()))), default=None)
        if start and end and start > end:
            raise FtcError(f"The first day, {start}, is after the last, {end}.")
        return cls(text, start, end, typed_amount(least) if least else None)

    @property
    def splits_a_month(self) -> bool:
        return bool((self.first and self.first.day > 1) or (self.last and not ends_a_month(self.last)))

    def conditions(self, texts: Sequence[str], dated: str, amount: str) -> Iterator[str]:
        """SQL, given that for a row's texts, date and amount."""
        if self.first:
            yield f"{dated} >= DATE '{self.first}'"
        if self.last:
            yield f"{dated} <= DATE '{self.last}'"
        if self.least is not None:
            yield f"{amount} >= {self.least:f}"
        if self.text:
            yield has_words(texts, self.text)

    def phrases(self) -> Iterator[str]:
        """How it was understood, in words that can follow "Payments"."""
        if self.text:
            yield f"with “{self.text}”"
        if self.least is not None:
            yield f"of at least {self.least:,f}"
        if self.first:
            yield f"from {day(self.first)}"
        if self.last:
            yield f"up to {day(self.last)}"


NO_CRITERIA = Criteria()


def has_words(columns: Sequence[str], text: str, whole: bool = False) -> str:
    """SQL for whether each word begins, or with `whole` is, a word of one of the columns.

    So `rent` is not found in `current`. Words in quotation marks must stand together. Letter case, accents and
    punctuation make no difference.
    """
    bare = "".join(one for one in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(one))
    phrases = filter(None, (_WORD.findall(phrase) for phrase in _PHRASE_OR_WORD.findall(bare)))
    searched = f"lower(strip_accents(concat_ws(' ', {', '.join(columns)})))"
    conditions = [f"regexp_matches({searched}, {literal(_pattern(words, whole))})" for words in phrases]
    return f"({' AND '.join(conditions) or 'false'})"


def _pattern(words: list[str], whole: bool) -> str:
    def edge(character: str) -> str:
        return r"\PN" if character.isdigit() else r"\PL"

    def spelt(word: str) -> str:
        letters = re.sub(_APOSTROPHE, "", word)
        return _SPELLINGS.get(word) or f"{_APOSTROPHE}?".join(letters)

    phrase = r"(?:[^\pL\pN]|and)*".join(map(spelt, words))
    return f"(?:^|{edge(words[0][0])}){phrase}" + (f"(?:$|{edge(words[-1][-1])})" if whole else "")
