"""The funding tables. Versions are stored, and a programme's dates are derived from them."""

import pyarrow as pa

from ftc_assets.schema.table import BOOLEAN, TEXT, TEXTS, TIMESTAMP, VALIDITY, Column, Keeps, Table

_IDENTITY = (
    Column("id_hash", TEXT, "MD5 of `id_url`"),
    Column("id_url", TEXT, "The page's path within the programmes' folder, in lower case, with `-` for `/`"),
    Column("url", TEXT, "The programme's page"),
)
_CONTENT = (
    Column("title", TEXT, "Title"),
    Column("description", TEXT, "Short and full summary, as HTML"),
    Column("more_info", TEXT, "Conditions, procedure and deadlines, as HTML"),
    Column("legal_basis", TEXT, "Legal basis, as HTML"),
    Column("contact_info_institution", TEXT, "Name of the first contact point"),
    Column("contact_info_street", TEXT, "Its street and house number"),
    Column("contact_info_city", TEXT, "Its postcode and town"),
    Column("contact_info_fax", TEXT, "Its fax number"),
    Column("contact_info_phone", TEXT, "Its telephone number", personal=True),
    Column("contact_info_email", TEXT, "Its email address", personal=True),
    Column("contact_info_website", TEXT, "Its website"),
    Column("funding_type", TEXTS, "Types of funding, such as `Zuschuss`"),
    Column("funding_area", TEXTS, "Subjects"),
    Column("funding_location", TEXTS, "States in which it is offered, or `bundesweit`"),
    Column("eligible_applicants", TEXTS, "Kinds of applicant"),
    Column("funding_body", TEXT, "Who gives the money"),
    Column("further_links", TEXTS, "Links to more information"),
)
_SEAL = (
    Column("checksum", TEXT, "SHA-256 of the cleaned content"),
    Column("license_info", TEXT, "The credit that the licence asks for"),
)
_STATUS_NOTE = Column("status_note", TEXT, "A restriction, such as that applications have closed. None may be stated")
EXPORT_ONLY = (
    Column("date_of_issue", TIMESTAMP, "The editors' date of issue (UTC), which is no date of change. Export only"),
    Column("funding_level", TEXTS, "`bund`, `land` or `eu`. Export only"),
    Column("company_size", TEXTS, "The publisher's codes for the sizes of company that may apply. Export only"),
    Column("keywords", TEXT, "The editors' search words. Export only"),
)
_DATES = (
    Column("previous_update_dates", pa.list_(TIMESTAMP), "Each time that it was seen to have changed, oldest first"),
    Column("last_updated", TIMESTAMP, "The latest of those times"),
    Column("on_website_from", TIMESTAMP, "When it was first seen (UTC)"),
    Column("deleted", BOOLEAN, "It is no longer listed. Its last content stays"),
    Column("offline", TIMESTAMP, "The first complete run that missed it; null while it is listed"),
)
CONTENT = (*_CONTENT, _STATUS_NOTE, *EXPORT_ONLY)
"""What the checksum covers."""
_FIELDS = (*_IDENTITY, *_CONTENT, *_SEAL, _STATUS_NOTE, *EXPORT_ONLY)

COMPARABLE = ("title", "status_note", "funding_type", "funding_area", "funding_location", "eligible_applicants")
"""What the export and the pages give alike. Their long texts differ, and they may choose different contacts."""


def gist_of(value: str) -> str:
    """SQL for a text or a list without its order, or any of the characters that the export turns into `?`."""
    pieces = f"string_split(trim(coalesce({value}::VARCHAR, ''), '[]'), ',')"
    return f"list_sort([regexp_replace(translate(lower(p), 'äöü', 'aou'), '[^a-z0-9]', '', 'g') FOR p IN {pieces}])"


_GIST = f"[{', '.join(map(gist_of, COMPARABLE))}]"

FUNDING_RECORD = Table(
    "funding_record",
    "The latest version of each programme",
    (
        *_FIELDS,
        Column("reader", TEXT, "The route and the code that gave this content"),
        Column("first_reader", TEXT, "`reader` when the version began", compared=False),
        Column("first_checksum", TEXT, "`checksum` when the version began", compared=False),
        *VALIDITY,
    ),
    key=("id_hash",),
    keeps=Keeps.VERSIONS,
    digest="checksum",
    gist=_GIST,
    internal=True,
)

FUNDING_INHERITED = Table(
    "funding_inherited",
    "Each programme as CorrelAid's scraper last published it, with its dates",
    (
        *_FIELDS,
        *(column for column in _DATES if column.name in ("previous_update_dates", "on_website_from")),
        *VALIDITY,
    ),
    key=("id_hash",),
    internal=True,
)

FUNDING_OWN_VERSION = Table(
    "funding_own_version",
    "Every version that was observed here",
    (
        *_FIELDS,
        *VALIDITY,
        Column("first_seen", TIMESTAMP, "The start of the programme's first version"),
        Column("route", TEXT, "`export` or `pages`"),
        Column("is_update", BOOLEAN, "The publisher changed it since the version before"),
    ),
    reads=(FUNDING_RECORD, FUNDING_RECORD.earlier),
    internal=True,
    query=f"""
        SELECT
            * REPLACE (
                chr(10) || replace(license_info, ' unter ' || url, strftime(valid_from, ' am %d.%m.%Y %H:%M UTC unter ')
                    || url) || chr(10) AS license_info
            ),
            first(valid_from) OVER life AS first_seen,
            split_part(reader, ' ', 1) AS route,
            CASE
                WHEN lag(reader) OVER life = first_reader THEN lag(checksum) OVER life != first_checksum
                WHEN lag(route) OVER life != split_part(first_reader, ' ', 1) THEN lag({_GIST}) OVER life != {_GIST}
                ELSE false
            END AS is_update
        FROM (FROM funding_record UNION ALL FROM funding_record_earlier)
        WINDOW life AS (PARTITION BY id_hash ORDER BY valid_from)
    """,
)

# An inherited programme that we list too goes on in our first version, and one that we never saw ends at our first run.
FUNDING_PROGRAMME_HISTORY = Table(
    "funding_programme_history",
    "One row for each version of a programme. A time offline is a gap between two",
    (*_FIELDS, *VALIDITY),
    key=("id_hash", "valid_from"),
    reads=(FUNDING_OWN_VERSION, FUNDING_INHERITED),
    query="""
        SELECT own.* REPLACE (least(own.valid_from, old.valid_from) AS valid_from)
        FROM funding_own_version AS own
        LEFT JOIN funding_inherited AS old
            ON old.id_hash = own.id_hash
            AND own.valid_from = own.first_seen
            AND coalesce(old.valid_to > own.first_seen, true)
        UNION ALL BY NAME
        SELECT old.* REPLACE (coalesce(old.valid_to, if(began < old.valid_from, old.valid_from, began)) AS valid_to)
        FROM funding_inherited AS old
        CROSS JOIN (SELECT min(valid_from) AS began FROM funding_own_version)
        LEFT JOIN (SELECT DISTINCT id_hash, first_seen FROM funding_own_version) USING (id_hash)
        WHERE first_seen IS NULL OR old.valid_to <= first_seen
    """,
)

FUNDING_PROGRAMME = Table(
    "funding_programme",
    "One row for each programme ever seen, including those that have gone offline",
    (*_IDENTITY, *_CONTENT, *_SEAL, *_DATES, _STATUS_NOTE, *EXPORT_ONLY),
    key=("id_hash",),
    reads=(FUNDING_PROGRAMME_HISTORY, FUNDING_OWN_VERSION, FUNDING_INHERITED),
    query="""
        WITH own AS (
            SELECT id_hash, min(valid_from) AS first_seen, list(valid_from) FILTER (is_update) AS updates
            FROM funding_own_version GROUP BY id_hash
        ), life AS (
            SELECT
                id_hash,
                least(first_seen, on_website_from) AS on_website_from,
                list_sort(list_concat(
                    [day FOR day IN previous_update_dates IF coalesce(day < first_seen, true)], updates
                )) AS updates
            FROM own FULL JOIN funding_inherited USING (id_hash)
        )
        SELECT
            *,
            if(len(updates) > 0, updates, NULL) AS previous_update_dates,
            updates[-1] AS last_updated,
            valid_to IS NOT NULL AS deleted,
            valid_to AS offline
        FROM funding_programme_history JOIN life USING (id_hash)
        QUALIFY row_number() OVER (PARTITION BY id_hash ORDER BY valid_from DESC) = 1
    """,
)

LONG_TEXTS = ("description", "more_info", "legal_basis")
FUNDING_MARKDOWN = Table(
    "funding_markdown",
    "The long texts as Markdown, so that each version is converted once",
    (_SEAL[0], *(Column(name, TEXT, f"`{name}` as Markdown") for name in LONG_TEXTS)),
    key=("checksum",),
    internal=True,
)

UMLAUTS = {"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"}


def _folded(expression: str) -> str:
    expression = f"lower({expression})"
    for letter, spelt_out in UMLAUTS.items():
        expression = f"replace({expression}, '{letter}', '{spelt_out}')"
    return expression


_PROSE = f"replace(regexp_replace(concat_ws(' ', {', '.join(LONG_TEXTS)}), '<[^>]*>', '', 'g'), '&amp;', '&')"
_LABELS = "array_to_string(list_concat(funding_area, funding_location, funding_type, eligible_applicants), ' ')"
_EVERYTHING = f"concat_ws(' ', title, funding_body, keywords, {_LABELS}, {_PROSE})"
FUNDING_SEARCH = Table(
    "funding_search",
    "Each programme with its text as search compares it: in lower case, with umlauts spelt out",
    (
        *(column for column in FUNDING_PROGRAMME.columns if column.name not in LONG_TEXTS),
        Column("heading", TEXT, "The title"),
        Column("everything", TEXT, "All the text that is searched"),
    ),
    internal=True,
    reads=(FUNDING_PROGRAMME,),
    query=f"SELECT *, {_folded('title')} AS heading, {_folded(_EVERYTHING)} AS everything FROM funding_programme",
)

TABLES = (FUNDING_PROGRAMME, FUNDING_PROGRAMME_HISTORY, FUNDING_SEARCH)
