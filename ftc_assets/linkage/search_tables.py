"""The SQL that derives the search index. A step stores its results, and search runs it itself until one has."""

from ftc_assets.schema.linkage import scheme_rank
from ftc_assets.schema.search import BODY_ENTRY, BODY_WORD, COMPANY_ENTRY, COMPANY_TYPE, COMPANY_WORD, COVERED_COMPANY
from ftc_assets.schema.table import Table
from ftc_assets.storage.database import literal

NOISE_WORDS = ("the", "and", "of", "ltd", "limited", "plc")
_GAP = "chr(31)"
"""Between the values in one text. No cleaned name holds a control character."""


def folded(text: str) -> str:
    """Without accents, capitals, apostrophes or the stops in B.B.C."""
    plain = f"replace(replace(strip_accents(lower({text})), '''', ''), '’', '')"
    initials = r"'\b([a-z])\.([a-z])\b(?:\.([a-z])\b)?(?:\.([a-z])\b)?', '\1\2\3\4', 'g'"
    return f"if(contains({text}, '.'), regexp_replace({plain}, {initials}), {plain})"


def all_words(text: str) -> str:
    return rf"string_split(regexp_replace({folded(text)}, '[^\pL\pN ]+', ' ', 'g'), ' ')"


def slug(text: str) -> str:
    return f"trim(regexp_replace(lower({text}), '[^a-z0-9]+', '-', 'g'), '-')"


def company_entries(condition: str = "true") -> str:
    return f"""
        SELECT row_number() OVER () AS entry, id, [name] || coalesce(previous_names, []) AS names, active,
            category AS type, town, postcode
        FROM company_standing WHERE {condition}
    """


def body_entries(condition: str = "true") -> str:
    """`condition` chooses bodies by the id that they go by, `body`."""
    # Values are pooled as text, because DuckDB gathers texts several times faster than it gathers lists.
    return f"""
        WITH
        link AS MATERIALIZED (SELECT org_id AS id, preferred_id FROM linked_organisation WHERE org_id <> preferred_id),
        record AS (
            SELECT coalesce(preferred_id, id) AS body, *, {scheme_rank("id")} AS rank
            FROM organisation LEFT JOIN link USING (id) WHERE {condition}
        ),
        pooled AS MATERIALIZED (
            SELECT
                body, max(latestIncome) AS income,
                unnest(arg_min(
                    {{
                        'name': name, 'active': active, 'type': organisationTypePrimary, 'town': addressLocality,
                        'postcode': postalCode, 'register': spider
                    }},
                    (rank, NOT active, id)
                )),
                {_pooled("[name] || coalesce(alternateName, [])", _GAP)} AS own_names,
                {_pooled("organisationType", _GAP)} AS kinds,
                '|' || string_agg(concat_ws('|', spider, source), '|') || '|' AS registers,
                '|' || string_agg(postalCode, '|') || '|' AS postcodes,
                '|' || {_pooled("[area.geoCode FOR area IN location]", "'|'")} || '|' AS areas
            FROM record GROUP BY body
        ),
        named_elsewhere AS (
            SELECT body, string_agg(name, {_GAP}) AS other_names FROM (
                SELECT coalesce(preferred_id, org_id) AS body, name FROM other_name LEFT JOIN link ON id = org_id
                UNION ALL
                SELECT preferred_id, unnest([name] || coalesce(previous_names, []))
                FROM company_standing JOIN (FROM link WHERE id ^@ 'GB-COH-') USING (id)
            ) GROUP BY body
        ),
        kind AS (
            SELECT
                kinds, list_sort(list_distinct(string_split(kinds, {_GAP}))) AS types,
                '|' || array_to_string([{slug("kind")} FOR kind IN types], '|') || '|' AS type_slugs
            FROM (SELECT DISTINCT kinds FROM pooled)
        )
        SELECT
            row_number() OVER (ORDER BY NOT active, income DESC, length(name), body) AS entry, body AS id,
            [name] || list_sort(list_distinct([
                one FOR one IN string_split(concat_ws({_GAP}, own_names, other_names), {_GAP}) IF one <> name
            ])) AS names,
            active, type, town, postcode, register, income, coalesce(types, []) AS types, type_slugs, registers,
            postcodes, areas
        FROM pooled LEFT JOIN named_elsewhere USING (body) LEFT JOIN kind USING (kinds)
        ORDER BY entry
    """


def words_of(entries: str) -> str:
    return f"""
        WITH
        name AS (
            SELECT entry, active, unnest(names) AS name, generate_subscripts(names, 1) AS name_number FROM {entries}
        ),
        split AS (SELECT *, [one FOR one IN {all_words("name")} IF one NOT IN {("", *NOISE_WORDS)}] AS words FROM name)
        SELECT unnest(words) AS word, entry, name_number, generate_subscripts(words, 1) AS position,
            len(words) AS length, active
        FROM split ORDER BY word
    """


COMPANY_TYPES = "SELECT DISTINCT type FROM company_entry WHERE type IS NOT NULL ORDER BY type"
COVERED_COMPANIES = """
    WITH recorded AS (SELECT id FROM organisation)
    SELECT entry FROM company_entry SEMI JOIN (
        FROM recorded WHERE id ^@ 'GB-COH-'
        UNION ALL
        SELECT org_id FROM linked_organisation SEMI JOIN body_entry ON preferred_id = id WHERE org_id ^@ 'GB-COH-'
    ) USING (id)
    ORDER BY entry
"""


def partial_index(word: str) -> dict[Table, str]:
    """Each table of an index that has at least the entries whose names hold this word. No word gives no companies."""

    def holds(names: str) -> str:
        return f"contains({folded(names)}, {literal(word)})"

    chosen = f"""
        SELECT coalesce(preferred_id, id) FROM (
            SELECT id FROM organisation WHERE {holds("concat_ws(' ', name, array_to_string(alternateName, ' '))")}
            UNION ALL SELECT org_id FROM other_name WHERE {holds("name")}
            UNION ALL SELECT id FROM company_entry
        ) LEFT JOIN linked_organisation ON org_id = id
    """
    company_names = "if(len(previous_names) > 0, name || ' ' || array_to_string(previous_names, ' '), name)"
    return {
        COMPANY_ENTRY: company_entries(holds(company_names) if word else "false"),
        COMPANY_WORD: words_of(COMPANY_ENTRY.name),
        COMPANY_TYPE: COMPANY_TYPES,
        BODY_ENTRY: body_entries(f"body IN ({chosen})"),
        BODY_WORD: words_of(BODY_ENTRY.name),
        COVERED_COMPANY: COVERED_COMPANIES,
    }


def _pooled(values: str, separator: str) -> str:
    return f"string_agg(nullif(array_to_string({values}, {separator}), ''), {separator})"
