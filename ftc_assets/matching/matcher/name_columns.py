"""Normalises a whole column of names, several times faster than one name at a time.

Most words pass through `normalise` and only lose a plural. With those blanked out, millions of names have few shapes.
"""

import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets.matching.matcher.names import LONGEST, NOTABLE_WORDS, SHORTEST_PLURAL, normalise_tokens, tokens

_BLANK = "x"
"""No token has a small letter."""
_NOTABLE = pa.array(["", *NOTABLE_WORDS])


def normalise_all(names: pa.Array) -> tuple[pa.Array, pa.Array]:
    """The two columns of what `normalise` gives each name. There must be at least one, and none may be null."""
    typed = _tokens(names)
    is_ordinary = pc.invert(pc.is_in(typed.values, _NOTABLE))
    shapes = _joined(typed, pc.if_else(is_ordinary, _BLANK, typed.values)).dictionary_encode()
    texts, forms = zip(*(normalise_tokens(shape.split()) for shape in shapes.dictionary.to_pylist()), strict=True)
    words = pc.split_pattern(pa.array(texts), " ").take(shapes.indices)
    ordinary = _singular(typed.values.filter(is_ordinary))
    filled = pc.replace_with_mask(words.values, pc.equal(words.values, _BLANK), ordinary)
    return _joined(words, filled), pa.array(forms).take(shapes.indices)


def _tokens(names: pa.Array) -> pa.ListArray:
    """With an empty one for a space at either end."""
    is_untidy = pc.match_substring_regex(names, "[^A-Za-z0-9 ]")
    is_untidy = pc.or_(is_untidy, pc.greater(pc.binary_length(names), LONGEST))
    tidied = pa.array([" ".join(tokens(name)) for name in names.filter(is_untidy).to_pylist()], names.type)
    return pc.ascii_split_whitespace(pc.ascii_upper(pc.replace_with_mask(names, is_untidy, tidied)))


def _singular(words: pa.Array) -> pa.Array:
    is_plural = pc.and_(pc.ends_with(words, "S"), pc.greater_equal(pc.utf8_length(words), SHORTEST_PLURAL))
    return pc.if_else(is_plural, pc.utf8_slice_codeunits(words, 0, -1), words)


def _joined(lists: pa.ListArray, words: pa.Array) -> pa.Array:
    """A text for each list, with these words in place of its own."""
    return pc.binary_join(pa.ListArray.from_arrays(lists.offsets, words), " ")
