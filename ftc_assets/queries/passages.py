"""A programme's long texts as plain passages, and where two versions of one differ."""

import re
from html import escape

from rapidfuzz.distance import Levenshtein

from ftc_assets.sources.foerderdatenbank.markup import plain_text

LONG_PASSAGE = 1000
"""Characters, past which a passage is abridged for reading."""

_WORDS_OF_CONTEXT = 12
_GAP = "…"
_SENTENCE_END = re.compile(r"\n|(?<=[a-zäöüß]{4}[.!?]) (?=[A-ZÄÖÜ])")
_LINK = re.compile(r'<a href="(http[^"]*)"')
_ROW = re.compile(r"(?s)<tr\b.*?</tr>")
_CELL_END = re.compile(r"</t[dh]>")


def with_rows_as_paragraphs(html: str) -> str:
    """A table's cell means little without the rest of its row."""

    def paragraph(row: re.Match[str]) -> str:
        cells = (" ".join(plain_text(cell).split()) for cell in _CELL_END.split(row[0]))
        return f"<p>{escape(' | '.join(filter(None, cells)))}</p>"

    return _ROW.sub(paragraph, html)


def differing_passages(old_html: str, new_html: str) -> tuple[list[str], list[str]]:
    """The sentences, rows and links of each version that the other lacks in that place."""
    old, new = _sentences(old_html), _sentences(new_html)
    common = set(old) & set(new)
    before: list[str] = []
    after: list[str] = []
    for edit in Levenshtein.opcodes(old, new):
        if edit.tag == "equal":
            continue
        sides = old[edit.src_start : edit.src_end], new[edit.dest_start : edit.dest_end]
        # A sentence that also stands elsewhere is told apart by the one before it.
        lead = [old[edit.src_start - 1]] if edit.src_start and common & {*sides[0], *sides[1]} else []
        for passages, sentences in zip((before, after), sides, strict=True):
            passages += [" ".join([*lead, *sentences])] if lead and sentences else sentences
    old_links, new_links = _links(old_html), _links(new_html)
    before += [link for link in old_links if link not in new_links]
    after += [link for link in new_links if link not in old_links]
    return before, after


def abridged(before: str | None, after: str | None) -> tuple[str | None, str | None]:
    """Long passages, without the stretches of words that both have, except beside a difference."""
    if not (before and after) or max(len(before), len(after)) <= LONG_PASSAGE:
        return before, after
    old, new = before.split(), after.split()
    sides: tuple[list[str], list[str]] = [], []
    for edit in Levenshtein.opcodes(old, new):
        stretches = old[edit.src_start : edit.src_end], new[edit.dest_start : edit.dest_end]
        for kept, words in zip(sides, stretches, strict=True):
            is_cut = edit.tag == "equal" and len(words) > 2 * _WORDS_OF_CONTEXT
            kept += [*words[:_WORDS_OF_CONTEXT], _GAP, *words[-_WORDS_OF_CONTEXT:]] if is_cut else words
    return " ".join(sides[0]), " ".join(sides[1])


def _sentences(html: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(plain_text(with_rows_as_paragraphs(html))) if sentence]


def _links(html: str) -> dict[str, None]:
    return dict.fromkeys(map(plain_text, _LINK.findall(html)))
