"""The links that follow from names alone. Only public bodies get them, since only their names are their own."""

from ftc_assets.linkage.words import name_key
from ftc_assets.schema.bodies import PUBLIC_KINDS

SAME_NAME = "same name"
_IS_PUBLIC = f"list_has_any(organisationType, {list(PUBLIC_KINDS)})"
MAY_LINK_BY_NAME = f"""(
    {_IS_PUBLIC} OR id ^@ 'XI-ROR-' OR id ^@ 'GB-COH-RC'
    OR list_contains(organisationType, 'Higher education institutions')
)"""
_LISTED = f"""
    SELECT
        id, name, {name_key("name")} AS key, regexp_extract(id, '^[^-]+-[^-]+') AS scheme,
        active AND valid_to IS NULL AS live,
        regexp_matches(name, '(?i) NHS (foundation )?trust$') AS is_nhs_trust,
        {_IS_PUBLIC} AS is_public
    FROM (
        FROM id_holder
        UNION ALL
        SELECT id_holder.* REPLACE (other_name.name AS name)
        FROM id_holder JOIN other_name ON org_id = id WHERE id ^@ 'GB-HESA-'
    )
    WHERE contains(name, ' ') AND {MAY_LINK_BY_NAME}
"""
# No two live companies can have one name, but a title such as Sport England may be a stranger's, with Ltd after it.
_COMPANY_NAMES = r"""
    SELECT id, article || regexp_replace(upper(name), '^THE | (LTD|LIMITED|PLC)$', '', 'g') || form AS spelling
    FROM listed, unnest(['', 'THE ']) AS _(article), unnest([' LTD', ' LIMITED', ' PLC']) AS __(form)
    WHERE live AND scheme = 'GB-GOR' AND regexp_matches(name, '(?i) (ltd|limited|plc|company)$')
"""

LINKS_BY_NAME = f"""
    WITH
    listed AS MATERIALIZED ({_LISTED}),
    -- An NHS trust's name is given by law, and other lists keep a trust for long after it is dissolved.
    sole AS MATERIALIZED (
        FROM listed WHERE live OR is_nhs_trust
        QUALIFY count(DISTINCT id) OVER (PARTITION BY key, scheme, live) = 1
            AND live = bool_or(live) OVER (PARTITION BY key, scheme)
    )
    SELECT DISTINCT *, '{SAME_NAME}' AS source FROM (
        SELECT x.id AS a, y.id AS b, 'same_as' AS relationship FROM sole AS x JOIN sole AS y USING (key)
        WHERE x.id < y.id AND (x.is_public OR y.is_public)
        UNION ALL
        SELECT body.id, company.id, 'same_as'
        FROM ({_COMPANY_NAMES}) AS body JOIN company_standing AS company ON company.name = spelling WHERE active
        UNION ALL
        -- HESA gives a provider a new number when it is founded anew, as on a merger.
        SELECT listed.id, sole.id, 'successor' FROM listed JOIN sole USING (key, scheme)
        WHERE NOT listed.live AND scheme = 'GB-HESA'
    )
"""
