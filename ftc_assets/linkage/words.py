"""The SQL that breaks names into the words that search looks up."""

from ftc_assets.schema.search import WORD_IN_A_NAME
from ftc_assets.schema.table import Table

NOISE_WORDS = ("the", "and", "of", "ltd", "limited", "plc")
PLAIN = "[A-Za-z0-9 ]*"
"""Most names are, and need only small letters. Finding that out is quicker than tidying them."""

_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_EITHER_WAY = (
    *(("st", "saint"), ("mt", "mount"), ("centre", "center"), ("organisation", "organization")),
    *(("preschool", "pre school"), ("playgroup", "play group"), ("playschool", "play school")),
    *(("cooperative", "co operative"), ("coop", "co op"), ("healthcare", "health care"), ("childcare", "child care")),
    *zip(["1st", "2nd", "3rd", "4th", "5th", "6th", "7th", "8th", "9th", "10th"], _ORDINALS, strict=True),
)
_ALSO_FILED_UNDER = sorted(
    (spelling, word) for pair in _EITHER_WAY for spelling, other in (pair, pair[::-1]) for word in other.split()
)
"""People write these either way, so a name that has one spelling is filed under the words of the other too."""


def folded(text: str) -> str:
    """Without accents, capitals, apostrophes or the stops in B.B.C."""
    plain = f"regexp_replace(strip_accents(lower({text})), '[''’‘`´]', '', 'g')"
    initials = r"'\b([a-z])\.([a-z])\b(?:\.([a-z])\b)?(?:\.([a-z])\b)?', '\1\2\3\4', 'g'"
    return f"if(contains({text}, '.'), regexp_replace({plain}, {initials}), {plain})"


def all_words(text: str) -> str:
    untidy = rf"regexp_replace({folded(text)}, '[^\pL\pN ]+', ' ', 'g')"
    return f"string_split(if(regexp_full_match({text}, '{PLAIN}'), lower({text}), {untidy}), ' ')"


def name_key(text: str) -> str:
    """What two spellings of one name have in common."""
    return rf"regexp_replace({folded(text)}, '\b({'|'.join(NOISE_WORDS)})\b|[^\pL\pN]', '', 'g')"


def may_be_filed_under(word: str) -> list[str]:
    """Pieces of text, one of which is in every name that is filed under a word that begins with this."""
    others = {spelling.split()[-1] for spelling, other in _ALSO_FILED_UNDER if word and other.startswith(word)}
    return sorted({word, *others})


def words_of(entries: str, table: Table) -> str:
    """The rows of a table of words, for a table of entries."""
    repeated = ", ".join(column.name for column in table.columns if column not in WORD_IN_A_NAME)
    variants = {(spelling.split()[0], spelling, word) for spelling, word in _ALSO_FILED_UNDER}
    variants |= {(own, own, own) for own, *_ in variants}
    return f"""
        WITH
        name AS (SELECT {repeated}, unnest(names) AS name, generate_subscripts(names, 1) AS name_number FROM {entries}),
        split AS (SELECT *, [one FOR one IN {all_words("name")} IF one NOT IN {("", *NOISE_WORDS)}] AS words FROM name),
        spelt AS (
            SELECT {repeated}, name_number::INTEGER AS name_number, unnest(words) AS own, unnest(words[2:]) AS next,
                generate_subscripts(words, 1)::INTEGER AS position, len(words)::INTEGER AS length
            FROM split
        )
        SELECT coalesce(variant, own) AS word, name_number, position, length, {repeated}
        FROM spelt LEFT JOIN (VALUES {", ".join(map(repr, sorted(variants)))}) AS _(own, spelling, variant) USING (own)
        WHERE spelling IS NULL OR spelling IN (own, own || ' ' || next) ORDER BY word
    """
