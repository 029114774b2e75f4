"""The SQL that breaks names into the words that search looks up."""

NOISE_WORDS = ("the", "and", "of", "ltd", "limited", "plc")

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
    return rf"string_split(regexp_replace({folded(text)}, '[^\pL\pN ]+', ' ', 'g'), ' ')"


def name_key(text: str) -> str:
    """What two spellings of one name have in common."""
    return rf"regexp_replace({folded(text)}, '\b({'|'.join(NOISE_WORDS)})\b|[^\pL\pN]', '', 'g')"


def may_be_filed_under(word: str) -> list[str]:
    """Pieces of text, one of which is in every name that is filed under a word that begins with this."""
    others = {spelling.split()[-1] for spelling, other in _ALSO_FILED_UNDER if word and other.startswith(word)}
    return sorted({word, *others})


def words_of(entries: str, standing: str) -> str:
    """The rows of the word table for a table of entries."""
    others = ", ".join(
        f"({spelling.partition(' ')[0]!r}, {spelling!r}, {word!r})" for spelling, word in _ALSO_FILED_UNDER
    )
    return f"""
        WITH
        name AS (
            SELECT *, unnest(names) AS name, generate_subscripts(names, 1) AS name_number
            FROM (SELECT entry, names, active, large, regions, {standing} AS standing FROM {entries})
        ),
        split AS (SELECT *, [one FOR one IN {all_words("name")} IF one NOT IN {("", *NOISE_WORDS)}] AS words FROM name),
        spelt AS (
            SELECT unnest(words) AS own, unnest(words[2:]) AS next, entry, name_number,
                generate_subscripts(words, 1) AS position, len(words) AS length, active, large, regions, standing
            FROM split
        ),
        variant AS (
            SELECT own, list(struct_pack(spelling, word)) AS others
            FROM (VALUES {others}) AS _(own, spelling, word) GROUP BY own
        )
        SELECT
            unnest(if(
                others IS NULL, [own],
                [own] || [one.word FOR one IN others IF one.spelling IN (own, own || ' ' || next)]
            )) AS word,
            entry, name_number, position, length, active, large, regions, standing
        FROM spelt LEFT JOIN variant USING (own) ORDER BY word
    """
