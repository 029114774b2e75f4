"""The SQL that derives the search index. A step stores its results, and search runs it itself until one has."""

from ftc_assets.schema.linkage import scheme_rank
from ftc_assets.schema.search import BODY_ENTRY, BODY_WORD, COMPANY_ENTRY, COMPANY_TYPE, COMPANY_WORD, COVERED_COMPANY
from ftc_assets.schema.table import Table
from ftc_assets.storage.database import literal

NOISE_WORDS = ("the", "and", "of", "ltd", "limited", "plc")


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
    return f"""
        WITH
        link AS MATERIALIZED (SELECT org_id AS id, preferred_id FROM linked_organisation),
        record AS MATERIALIZED (
            SELECT
                coalesce(preferred_id, id) AS body, id, name, alternateName, active, organisationTypePrimary,
                organisationType, addressLocality, postalCode, spider, source, latestIncome,
                [area.geoCode FOR area IN location] AS areas, {scheme_rank("id")} AS rank
            FROM organisation LEFT JOIN link USING (id) WHERE {condition}
        ),
        leading_record AS (
            FROM record QUALIFY row_number() OVER (PARTITION BY body ORDER BY rank, NOT active, id) = 1
        ),
        named AS (
            SELECT body, unnest([name] || coalesce(alternateName, [])) AS name FROM record
            UNION ALL
            SELECT coalesce(preferred_id, org_id), name FROM other_name LEFT JOIN link ON id = org_id
            UNION ALL
            SELECT preferred_id, unnest([name] || coalesce(previous_names, []))
            FROM company_standing JOIN (FROM link WHERE id <> preferred_id AND id ^@ 'GB-COH-') USING (id)
        ),
        kind AS (
            SELECT *, [{slug("kind")} FOR kind IN organisationType] AS slugs
            FROM (SELECT DISTINCT organisationType FROM record)
        ),
        pooled AS (
            SELECT
                body, max(latestIncome) AS income, list(postalCode) AS postcodes,
                flatten(list(organisationType)) AS types, flatten(list(slugs)) AS type_slugs,
                flatten(list([spider, source])) AS registers, flatten(list(areas)) AS areas
            FROM record LEFT JOIN kind USING (organisationType) GROUP BY body
        ),
        numbered AS (
            SELECT body, row_number() OVER (ORDER BY NOT active, income DESC, length(name), body) AS entry
            FROM leading_record JOIN pooled USING (body)
        )
        SELECT
            entry, body AS id, [name] || list_sort([one FOR one IN list_distinct(others) IF one <> name]) AS names,
            active, organisationTypePrimary AS type, addressLocality AS town, postalCode AS postcode,
            spider AS register, income, list_sort(list_distinct(types)) AS types,
            {_barred("type_slugs")} AS type_slugs, {_barred("registers")} AS registers,
            {_barred("postcodes")} AS postcodes, {_barred("pooled.areas")} AS areas
        FROM leading_record JOIN pooled USING (body) JOIN numbered USING (body)
        JOIN (SELECT body, list(name) AS others FROM named GROUP BY body) USING (body)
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


def _barred(values: str) -> str:
    return f"'|' || array_to_string(list_distinct({values}), '|') || '|'"
