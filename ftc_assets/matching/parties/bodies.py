"""The SQL for what the name index is told of every organisation and company, with linked records as one body.

A record's row must follow from its own body's rows, or else from GOV.UK's, so that the index can be patched.
"""

from ftc_assets.linkage.words import name_key
from ftc_assets.matching.aliases.tables import BODY_ALIAS
from ftc_assets.schema.bodies import PUBLIC_KINDS, RECORD_NAME
from ftc_assets.schema.linkage import COMPANY_STANDING, LINKED_ORGANISATION
from ftc_assets.schema.organisations import ORGANISATION

READS = (ORGANISATION, COMPANY_STANDING, LINKED_ORGANISATION, RECORD_NAME, BODY_ALIAS)

_SITE_KINDS = ("Prescribing Setting", "Sub-ICB Location", "Commissioning Hub", "ICB Reporting Entity")

_OF_A_COMPANY = """
    SELECT
        id,
        name,
        previous_names AS alternate_names,
        previous_names_until AS alternate_until,
        postcode,
        active,
        false AS secondary,
        incorporated AS formed,
        coalesce(dissolved, last_seen::DATE) AS closed,
        ['Registered Company', coalesce(category, '')] AS types
"""
# Numbers are in the order of ids, and are quicker to sort by.
LISTED_COMPANIES = f"""
    {_OF_A_COMPANY} FROM (FROM company_standing ANTI JOIN dissolved_company USING (id) ORDER BY number)
"""

# Some lists repeat bodies that another register holds, with no id to link them by: research institutes, councils that
# are landlords, and companies that government owns. The NHS also has cost centres named after their trust.
_RECORDS = rf"""
    CREATE TEMP TABLE linked AS
    SELECT org_id AS id, preferred_id FROM linked_organisation
    WHERE preferred_id IN (SELECT preferred_id FROM linked_organisation WHERE org_id <> preferred_id);

    -- GOV.UK seldom says when a body began, but it cannot have had its title while an earlier body did.
    CREATE TEMP TABLE titled AS
    WITH government AS MATERIALIZED (SELECT id, name, active, dateRemoved FROM organisation WHERE spider = 'gor')
    SELECT heir.id, max(earlier.dateRemoved) AS title_freed
    FROM government AS earlier
    JOIN (FROM record_name WHERE org_id ^@ 'GB-GOR-') AS known ON org_id = earlier.id
    JOIN government AS heir ON {name_key("heir.name")} = {name_key("known.name")}
    WHERE heir.active AND NOT earlier.active GROUP BY heir.id;

    CREATE TEMP TABLE record AS
    WITH
    its_company AS MATERIALIZED (
        FROM company_standing SEMI JOIN (
            SELECT id FROM id_holder WHERE id ^@ 'GB-COH-' UNION ALL SELECT id FROM linked
            UNION ALL SELECT id FROM dissolved_company UNION ALL SELECT org_id FROM body_alias
        ) USING (id)
    ),
    other AS (
        SELECT org_id AS id, list_sort(list(struct_pack(name, until))) AS names
        FROM record_name WHERE role <> 'present' GROUP BY id
    )
    SELECT
        id,
        if(is_cost_centre, NULL, organisation.name) AS name,
        spider = 'grid'
            OR (spider = 'rsl' AND regexp_matches(organisation.name, '(?i)\b(council|borough)\b'))
            OR (spider = 'gor' AND regexp_matches(organisation.name, '(?i) (ltd|limited|plc)$')) AS secondary,
        [one.name FOR one IN names] AS alternate_names,
        [coalesce(one.until, previous_names_until[list_position(previous_names, one.name)]) FOR one IN names]
            AS alternate_until,
        list_has_any(organisationType, {list(PUBLIC_KINDS)}) AND NOT is_cost_centre AS public,
        list_has_any(organisationType, {list(_SITE_KINDS)}) AS site,
        postalCode AS postcode,
        active,
        coalesce(incorporated, if(public AND spider <> 'rsl', dateRegistered, NULL), title_freed) AS founded,
        coalesce(incorporated, dateRegistered, title_freed) AS began,
        coalesce(dateRemoved, lastSeen) AS closed,
        list_prepend(coalesce(organisationTypePrimary, ''), organisationType) AS types
    FROM (
        SELECT *, regexp_matches(id, '^GB-NHS-[A-Z]\d{{5}}$')
            AND regexp_matches(name, '\b(PCT|CCG|NHS\b.*(TRUST|FT))\b') AS is_cost_centre
        FROM organisation
    ) AS organisation
    LEFT JOIN (
        SELECT id, incorporated, previous_names, previous_names_until
        FROM its_company ANTI JOIN dissolved_company USING (id)
    ) USING (id)
    LEFT JOIN other USING (id)
    LEFT JOIN titled USING (id)
    UNION ALL BY NAME
    SELECT * EXCLUDE (formed), formed AS founded, formed AS began
    FROM ({_OF_A_COMPANY} FROM its_company ANTI JOIN id_holder USING (id))
"""

# A charity can be older than its company, so a body is ruled out only if all its records are known to be too young.
_MEMBERS = """
    CREATE TEMP TABLE member AS
    WITH body AS (
        SELECT
            preferred_id,
            if(count(founded) > 0 AND count(began) = count(*), min(began), NULL) AS formed,
            max(closed) AS closed,
            bool_and(secondary) AS secondary,
            bool_or(public) AS public,
            bool_and(coalesce(site, false)) AS site,
            flatten(list(types ORDER BY id <> preferred_id, id)) AS types
        FROM record JOIN linked USING (id)
        GROUP BY preferred_id
    )
    SELECT org_id AS id, name AS body_name, active, body.* FROM linked_organisation JOIN body USING (preferred_id)
"""

INDEXED = """
    SELECT
        id,
        name,
        if(aliases IS NULL, alternate_names, list_concat(alternate_names, aliases)) AS alternate_names,
        list_concat(alternate_until, [NULL::DATE FOR _ IN aliases]) AS alternate_until,
        preferred_id AS body_id,
        coalesce(body_name, name, id) AS body_name,
        postcode,
        coalesce(member.active, record.active) AS active,
        coalesce(member.secondary, record.secondary) AS secondary,
        coalesce(member.public, record.public) AS public,
        coalesce(member.site, record.site) AS site,
        if(preferred_id IS NULL, founded, formed) AS formed,
        coalesce(member.closed, record.closed) AS closed,
        coalesce(member.types, record.types) AS types
    FROM record FULL JOIN member USING (id)
    LEFT JOIN (SELECT org_id AS id, list_sort(list(name)) AS aliases FROM body_alias GROUP BY id) USING (id)
"""
PREPARE = f"{_RECORDS}; {_MEMBERS}"
