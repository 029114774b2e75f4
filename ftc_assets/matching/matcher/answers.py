"""The one matcher: a name in, the bodies that it may be out, each with a probability and a reason."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from functools import partial
from itertools import islice
from pathlib import Path

import pyarrow as pa

from ftc_assets.ids import is_only_an_id, possible_ids
from ftc_assets.matching.matcher.candidates import Query, find_comparisons, searches_for
from ftc_assets.matching.matcher.doubts import Sceptic
from ftc_assets.matching.matcher.evidence import Evidence, Footprint, triggers_of_change
from ftc_assets.matching.matcher.features import NameComparison
from ftc_assets.matching.matcher.index import CLOSED, PUBLIC, TYPE_SEPARATOR, Entry, NameIndex
from ftc_assets.matching.matcher.model import Model, shipped_model
from ftc_assets.matching.matcher.readings import readings
from ftc_assets.matching.matcher.reasons import explain
from ftc_assets.matching.matcher.screening import refusal

__all__ = ["Answer", "Candidate", "MatchStatus", "Matcher", "Query"]

MATCHED_FROM = 0.85
REVIEW_FROM = 0.2
CANDIDATES_SHOWN = 5

_NOTHING_CLOSE = "Nothing in the register is close enough."
_NO_SUCH_ID = "No body has this id or number."
_NAMESAKES = "Several bodies have this name, and nothing tells them apart."
_BATCH = 250
_MAY_BE_AN_ID = re.compile(r"(?=.*[\d_-])\S{1,80}")
_MAY_BE_A_NUMBER = re.compile(r"\d{3}|-.+-")
_CODE_OR_NAME = 0.5
_SERIOUS_RIVAL = 0.1
_ASSURED = 0.95
_REGISTERED_FORMS = ("LTD", "PLC", "LLP", "CIC")


class MatchStatus(StrEnum):
    MATCHED = "matched"
    REVIEW = "review"
    NONE = "none"

    @classmethod
    def of(cls, score: float) -> "MatchStatus":
        return cls.MATCHED if score >= MATCHED_FROM else cls.REVIEW if score >= REVIEW_FROM else cls.NONE


@dataclass(frozen=True, slots=True)
class Candidate:
    id: str
    """The body's preferred id."""
    name: str
    score: float
    """The probability that the query means this body."""
    reason: str
    types: tuple[str, ...]
    postcode: str | None
    formed: date | None

    @property
    def type(self) -> str | None:
        return self.types[0] if self.types else None

    @classmethod
    def of(cls, entry: Entry, score: float, reason: str) -> "Candidate":
        types = tuple(dict.fromkeys(filter(None, entry.types.split(TYPE_SEPARATOR))))
        postcode = f"{entry.postcode[:-3]} {entry.postcode[-3:]}".strip() or None
        formed = date.fromisoformat(entry.formed) if entry.formed else None
        return cls(entry.body_id, entry.body_name, round(score, 4), reason, types, postcode, formed)


@dataclass(frozen=True, slots=True)
class Answer:
    candidates: tuple[Candidate, ...] = ()
    """Best first. Weak ones are listed too; `status` says what to make of the first."""
    refusal: str | None = None
    """Why no body is given, if the status is `none` for a better reason than that none is close."""

    @property
    def status(self) -> MatchStatus:
        return MatchStatus.of(self.candidates[0].score) if self.candidates else MatchStatus.NONE

    @property
    def best(self) -> Candidate | None:
        """The first candidate, unless the status is `none`."""
        return None if self.status is MatchStatus.NONE else self.candidates[0]

    @property
    def reason(self) -> str:
        return self.best.reason if self.best else self.refusal or _NOTHING_CLOSE


class Matcher:
    """Matches names against one index. It opens at once, changes nothing, and may be shared between threads."""

    def __init__(self, *segments: Path, model: Model | None = None, caveat: str = "") -> None:
        """`caveat` is added to the reason for a name that is not found."""
        self._index = NameIndex(*segments)
        self._model = model or shipped_model()
        self._caveat = caveat
        self._reopen = partial(Matcher, *segments, model=model, caveat=caveat)

    def __reduce__(self) -> tuple[Callable[[], "Matcher"], tuple[()]]:
        """Another process opens the same files."""
        return self._reopen, ()

    def match(self, queries: Sequence[Query], limit: int = 1, look_up_ids: bool = True) -> list[Answer]:
        """An answer for each query, with at most `limit` candidates. No answer depends on the other queries."""
        batches = (queries[start : start + _BATCH] for start in range(0, len(queries), _BATCH))
        return [answer for batch in batches for answer in self._match_batch(batch, limit, look_up_ids)]

    def evidence(self, queries: Sequence[Query]) -> list[Footprint]:
        """For each query, that of all that `match` would read from the index if it looked up no ids."""
        evidence, footprints = Evidence(self._index), list[Footprint]()
        for start in range(0, len(queries), _BATCH):
            batch = queries[start : start + _BATCH]
            asked = [searches_for(query, readings(query.name)) for query in batch]
            found = iter(evidence.of([search for searches in asked for search in searches]))
            footprints += [Footprint.joined(list(islice(found, len(searches)))) for searches in asked]
        return footprints

    @property
    def rough_size(self) -> int:
        """The number of names, as it bears on every search's weights."""
        return self._index.rough_size

    def triggers_of(self, changed: pa.Table) -> list[int]:
        """Those of the rows of `indexed_record` that came or went. Footprints with none of them are as they were."""
        return triggers_of_change(self._index, NameIndex(self._index.segments[0].path), changed)

    def body(self, org_id: str) -> Candidate | None:
        """The body that has exactly this id."""
        entry = self._index.with_id(org_id)
        return entry and Candidate.of(entry, 1.0, f"It has the id {entry.record_id}.")

    def bodies_with(self, typed: str) -> list[Candidate]:
        """The bodies that an id or a number may mean, however it is spelt."""
        as_typed = self.body(typed.strip()) if _MAY_BE_AN_ID.fullmatch(typed.strip()) else None
        bodies = [as_typed] if as_typed else filter(None, map(self.body, possible_ids(typed)))
        return list({body.id: body for body in bodies}.values())

    def renamings(self, texts: Collection[str]) -> dict[str, list[str]]:
        """For each of these normalised names, the ISO days on which any body took it or gave it up."""
        days: dict[str, list[str]] = {}
        for _, entry in self._index.filed_under(list(texts)):
            days.setdefault(entry.text, []).append(entry.renamed)
        return days

    def _match_batch(self, queries: Sequence[Query], limit: int, look_up_ids: bool) -> list[Answer]:
        settled = [(look_up_ids and self._by_id(query, limit)) or _refused(query) for query in queries]
        names = [query for query, answer in zip(queries, settled, strict=True) if answer is None]
        judged = zip(names, self._model.judge(find_comparisons(self._index, self._model.lexicon, names)), strict=True)
        answers = [answer or answer_from(*next(judged), limit) for answer in settled]
        return [
            (look_up_ids and answer.status is MatchStatus.NONE and self._by_code(query, limit)) or self._warned(answer)
            for query, answer in zip(queries, answers, strict=True)
        ]

    def _warned(self, answer: Answer) -> Answer:
        is_unfound = self._caveat and answer.status is MatchStatus.NONE and answer.refusal in (None, _NO_SUCH_ID)
        return replace(answer, refusal=f"{answer.reason} {self._caveat}") if is_unfound else answer

    def _by_id(self, query: Query, limit: int) -> Answer | None:
        if is_only_an_id(query.name):
            return self._by_code(query, limit) or Answer(refusal=_NO_SUCH_ID)
        is_exact = _MAY_BE_AN_ID.fullmatch(query.name.strip()) and self.body(query.name.strip())
        return self._by_code(query, limit) if is_exact else None

    def _by_code(self, query: Query, limit: int) -> Answer | None:
        bodies = [
            body for body in self.bodies_with(query.name) if not query.types or set(body.types) & set(query.types)
        ]
        # RBS is an NHS trust's code, but whoever types it probably means a name.
        if len(bodies) == 1 and not _MAY_BE_A_NUMBER.search(query.name) and not self.body(query.name.strip()):
            return Answer((replace(bodies[0], score=_CODE_OR_NAME),))
        if len(bodies) > 1:
            reason = f"The number could be {' or '.join(body.id for body in bodies)}."
            bodies = [replace(body, score=round(1 / len(bodies), 4), reason=reason) for body in bodies]
        return Answer(tuple(bodies[:limit])) if bodies else None


def _refused(query: Query) -> Answer | None:
    reason = refusal(query.name)
    return Answer(refusal=reason) if reason else None


def _assured(judged: Sequence[tuple[NameComparison, float]]) -> Sequence[tuple[NameComparison, float]]:
    """The chances, raised for a body that alone has the whole name, if no unlisted body can have it too."""
    holders = [(each, chance) for each, chance in judged if each.is_whole_name]
    if len(holders) != 1:
        return judged
    ((holder, chance),) = holders
    if chance >= _ASSURED or not _is_exclusive(holder):
        return judged
    return [(each, _ASSURED if each is holder else rest * (1 - _ASSURED) / (1 - chance)) for each, rest in judged]


def _is_exclusive(comparison: NameComparison) -> bool:
    """Whether it is a public body's name, as all those are listed, or a live company's, which no other may take."""
    reading, entry = comparison.reading, comparison.entry
    if reading.form != entry.form:
        return False
    if entry.standing == PUBLIC:
        return " " in entry.text
    is_present_name = entry.state != CLOSED and not entry.is_alternate
    return entry.form in _REGISTERED_FORMS and is_present_name and not comparison.value("other_plural")


def answer_from(query: Query, judged: Sequence[tuple[NameComparison, float]], limit: int) -> Answer:
    """The answer that the model's chances give, once doubts have been taken off them."""
    sceptic = Sceptic(query)
    ranked: list[tuple[float, NameComparison, str | None]] = []
    for comparison, chance in sorted(_assured(judged), key=lambda pair: -pair[1]):
        # A doubt only lowers a chance, so the rest cannot be shown, nor be the rival of one that is.
        if len(ranked) >= limit and chance < min(ranked[limit - 1][0], _SERIOUS_RIVAL):
            break
        doubt = sceptic.doubt(comparison)
        ranked.append((chance * doubt.discount, comparison, doubt.reason))
        ranked.sort(key=lambda scored: -scored[0])
    candidates = []
    for score, comparison, objection in ranked[:limit]:
        rivals = (other for chance, other, _ in ranked[:2] if other is not comparison and chance >= _SERIOUS_RIVAL)
        reason = explain(comparison, next(rivals, None), objection, bool(query.postcode))
        candidates.append(Candidate.of(comparison.entry, score, reason))
    namesakes = sum(each.is_whole_name for each, _ in judged)
    return Answer(tuple(candidates), _NAMESAKES if namesakes > 1 else None)
