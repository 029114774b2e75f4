"""Tells which publisher a name means, however it was typed."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

from pydantic import BaseModel
from rapidfuzz.distance import OSA

_SHORT_FORMS = {"dept": "department", "govt": "government", "pcc": "police and crime commissioner"}
_JOINING_WORDS = {"of", "for", "and"}
_GENERIC_WORDS = {
    *("hm", "his", "her", "majestys", "uk", "the", "department", "ministry", "office", "council", "authority"),
    *("london", "royal", "metropolitan", "borough", "city", "county", "district"),
}
_SHORTEST_MISTYPED_WORD = 5


class NamedPublisher(BaseModel, frozen=True, extra="forbid"):
    id: str
    name: str
    aliases: tuple[str, ...] = ()
    is_on_request: bool = False
    """One of the many that are only listed, until a user names it."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.id, self.name, *self.aliases


class PublisherNames:
    """The configured publishers, then those known only by the name under which their first file was stored."""

    def __init__(
        self, configured: Iterable[NamedPublisher], stored: Iterable[str] = (), merged: Mapping[str, str] | None = None
    ) -> None:
        publishers = {publisher.id: publisher for publisher in configured}
        self.configured = frozenset(publishers)
        # A publisher's own id outweighs another's alias.
        self._by_name = {plain(key): one for key, one in publishers.items()}
        for one in publishers.values():
            for name in one.names:
                self._by_name.setdefault(plain(name), one)
        merged = merged or {}
        for name in (*stored, *merged, *merged.values()):
            self._by_name.setdefault(plain(name), NamedPublisher(id=name, name=name))
        for name, into in merged.items():
            gone, kept = self._by_name[plain(name)], self._by_name[plain(into)]
            # One that has been configured since it was merged must keep its pages.
            if gone.id in self.configured:
                gone, kept = kept, gone
            if gone.id not in self.configured:
                self._by_name = {key: kept if one is gone else one for key, one in self._by_name.items()}

    @property
    def publishers(self) -> list[NamedPublisher]:
        return list({one.id: one for one in self._by_name.values()}.values())

    def find(self, name: str) -> NamedPublisher | None:
        return self._by_name.get(plain(name))

    def id_of(self, name: str) -> str:
        found = self.find(name)
        return found.id if found else name

    def close_to(self, name: str) -> list[NamedPublisher]:
        words = _words(name)
        return [one for one in self.publishers if any(_are_close(words, _words(own)) for own in one.names)]

    def did_you_mean(self, name: str) -> str:
        """A question that names the publishers with a name close to this one. It is empty if there are none."""
        close = [one.name for one in self.close_to(name)]
        return f"Did you mean {' or '.join(map(repr, close[:3]))}?" if close else ""


@lru_cache(maxsize=8192)
def plain(name: str) -> str:
    """The name, whatever its letter case, accents and punctuation, and with or without `The`."""
    return "".join(_words(name))


def _words(name: str) -> list[str]:
    bare = re.sub(r"[\u0300-\u036f'\u2019.]", "", unicodedata.normalize("NFKD", name.casefold()))
    typed = re.findall(r"[^\W_]+", bare.replace("&", " and "))
    words = [word for short in typed for word in _SHORT_FORMS.get(short, short).split()]
    return words[1:] if words[:1] == ["the"] and words[1:] else words


def _are_close(typed: list[str], known: list[str]) -> bool:
    """Whether they differ only by slips of the finger, or by generic words that one of them leaves out.

    A ratio would not do: North and South Tyneside are as alike as any name and its misspelling.
    """
    mended = {next((own for own in known if _is_slip(word, own)), word) for word in typed}
    # The London Borough of Bromley is Bromley Council to most people.
    unsaid = _JOINING_WORDS | ({"council"} if "borough" in known else set())
    fewer, more = sorted((mended - unsaid, set(known) - unsaid), key=len)
    return fewer <= more and more - fewer <= _GENERIC_WORDS and not more <= _GENERIC_WORDS


def _is_slip(word: str, known: str) -> bool:
    is_telling = max(len(word), len(known)) >= _SHORTEST_MISTYPED_WORD or sorted(word) == sorted(known)
    return is_telling and f"{word}{known}".isalpha() and OSA.distance(word, known) <= 1 + (len(known) >= 12)
