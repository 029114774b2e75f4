"""The SQL that derives the search index."""

from collections.abc import Iterable

from ftc_assets.schema.bodies import PUBLIC_KINDS
from ftc_assets.schema.places import REGIONS, code_of, country_of

LARGE_INCOME = 1_000_000
REGION_BITS = {code: 1 << number for number, code in enumerate(REGIONS)}
_REGIONS = " + ".join(f"contains(areas, '|{code}|')::INTEGER * {bit}" for code, bit in REGION_BITS.items())
_PUBLIC_INCOME = 100_000_000
"""What a public body is ranked as having."""
_STANDING = """
    ((active IS NOT true)::BIGINT << 56) + least(length(name), 255)
    - (coalesce(income, public_income, -1).greatest(-1).least(1e13)::BIGINT + 1) * 256
"""
_NON_PROFITS = "FROM register_record WHERE spider = 'companies'"
"""Their records are loaded with the companies, so they are bodies for as long as the index of companies stands."""
_GAP = "chr(31)"
"""Between the values in one text. No cleaned name holds a control character."""


def slug(text: str) -> str:
    return f"trim(regexp_replace(lower({text}), '[^a-z0-9]+', '-', 'g'), '-')"


def body_number(org_id: str) -> str:
    """Its `entry`. It depends on no other body, so the index can be patched."""
    return f"(md5_number_lower({org_id}) >> 1)::BIGINT"


def company_number(org_id: str) -> str:
    """Its `standing`, by which companies are in order of registration."""
    return f"coalesce({as_number(f'{org_id}[8:]')}, {body_number(org_id)})"


def as_number(text: str) -> str:
    """Up to eight ASCII characters as one number. DuckDB looks through numbers several times faster."""
    return f"try_cast('0x' || hex({text}) AS BIGINT)"


def area_number(code: str) -> str:
    """A GSS code as one number."""
    return f"(ascii({code}) * 100000000::BIGINT + try_cast(substr({code}, 2) AS INTEGER))"


def company_entries(condition: str = "true") -> str:
    country = country_of("NULL::VARCHAR", "postcode", "NULL::VARCHAR", "id")
    return f"""
        SELECT
            row_number() OVER () AS entry, {company_number("id")} AS standing, id, active,
            list_prepend(name, previous_names) AS names, category AS type, town, postcode,
            active AND category = 'Public Limited Company' AS large, type_number, county, district,
            coalesce(nullif(regions, 0), {_region_bit(country, REGIONS.values())}) AS regions,
            {as_number("rpad(postcode, 8, ' ')")} AS postcode_number
        FROM (FROM company_standing WHERE {condition}) ANTI JOIN ({_NON_PROFITS}) USING (id)
        LEFT JOIN company_type ON company_type.type = category
        LEFT JOIN (
            SELECT
                postcode, {area_number("cty")} AS county, {area_number("laua")} AS district,
                {_region_bit("ctry")} | {_region_bit("rgn")} AS regions
            FROM listed_postcode
        ) USING (postcode)
    """


def _region_bit(region: str, listed: Iterable[str] = REGIONS) -> str:
    return f"coalesce(1 << (list_position({list(listed)}, {region}) - 1), 0)"


def body_entries() -> str:
    # Values are pooled as text, because DuckDB gathers texts several times faster than it gathers lists.
    entries = f"""
        WITH
        link AS MATERIALIZED (SELECT org_id AS id, preferred_id FROM linked_organisation WHERE org_id <> preferred_id),
        linked_company AS MATERIALIZED (
            SELECT id, preferred_id, [company.name] || coalesce(previous_names, []) AS names, category, postcode
            FROM company
            JOIN (FROM linked_organisation WHERE org_id ^@ 'GB-COH-' AND len(linked_ids) > 1) ON org_id = id
        ),
        pooled AS MATERIALIZED (
            SELECT
                coalesce(preferred_id, id) AS body,
                {_pooled("organisationType", _GAP)} AS kinds,
                '|' || string_agg(concat_ws('|', spider, source), '|') || '|' AS registers,
                '|' || string_agg(postalCode, '|') || '|' AS postcodes,
                {_pooled("[area.geoCode FOR area IN location]", "'|'")} AS own_areas
            FROM (
                FROM organisation
                UNION ALL BY NAME
                SELECT id, ['Registered Company', category] AS organisationType, 'companies' AS spider,
                    postcode AS postalCode
                FROM linked_company ANTI JOIN id_holder USING (id)
            )
            LEFT JOIN link USING (id) GROUP BY body
        ),
        named AS (
            SELECT body, string_agg(name, {_GAP}) AS all_names FROM (
                SELECT coalesce(preferred_id, org_id) AS body, name FROM record_name LEFT JOIN link ON id = org_id
                UNION ALL
                SELECT preferred_id, unnest(names) FROM linked_company
            ) GROUP BY body
        ),
        kind AS (
            SELECT
                kinds, list_sort(list_distinct(string_split(kinds, {_GAP}))) AS types,
                '|' || array_to_string([{slug("kind")} FOR kind IN types], '|') || '|' AS type_slugs,
                if(list_has_any(types, {list(PUBLIC_KINDS)}), {_PUBLIC_INCOME}, NULL) AS public_income
            FROM (SELECT DISTINCT kinds FROM pooled)
        )
        SELECT
            {body_number("id")} AS entry, {_STANDING} AS standing,
            id, [name] || list_sort(list_distinct([
                one FOR one IN string_split(all_names, {_GAP}) IF one <> name
            ])) AS names,
            active, type, town, postcode, active AND coalesce(income, public_income, 0) >= {LARGE_INCOME} AS large,
            register, income, coalesce(types, []) AS types, type_slugs, registers, postcodes,
            concat_ws('|', '', own_areas, district_code, {code_of("region")}, {code_of("country")}, '') AS areas
        FROM pooled JOIN linked_body ON id = body LEFT JOIN named USING (body) LEFT JOIN kind USING (kinds)
    """
    return f"SELECT *, {_REGIONS} AS regions FROM ({entries})"


COMPANY_TYPES = """
    SELECT type, row_number() OVER (ORDER BY type)::INTEGER AS type_number
    FROM (SELECT DISTINCT category AS type FROM company) WHERE type IS NOT NULL ORDER BY type
"""
BODY_TYPES = """
    SELECT DISTINCT type FROM (SELECT unnest(organisationType) AS type FROM id_holder)
    WHERE type IS NOT NULL ORDER BY type
"""
COVERED_COMPANIES = f"""
    SELECT DISTINCT {company_number("id")} AS standing FROM (
        SELECT id FROM id_holder WHERE id ^@ 'GB-COH-'
        UNION ALL
        SELECT org_id FROM linked_organisation SEMI JOIN body_entry ON preferred_id = id WHERE org_id ^@ 'GB-COH-'
    ) ANTI JOIN ({_NON_PROFITS}) USING (id)
    ORDER BY standing
"""


def _pooled(values: str, separator: str) -> str:
    return f"string_agg(nullif(array_to_string({values}, {separator}), ''), {separator})"
