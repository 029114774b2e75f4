"""The tables of grants and their files, and how people see them."""

from ftc_assets.schema.awards import AwardKind, AwardSide
from ftc_assets.schema.spending import MONEY
from ftc_assets.sdk import BOOLEAN, DATE, INTEGER, TEXT, TEXTS, TIMESTAMP, Column, Role, Table

_FILE_ID = Column("file_id", TEXT, "Id of the file; joins a grant to `grant_file`")
_POSITION = Column("position", INTEGER, "Its place among the file's grants, from 1")
_GRANT = (
    Column(
        "id",
        TEXT,
        "The funder's id for it. Further payments, and the government's yearly instalments, repeat it",
        coded=True,
    ),
    Column("title", TEXT, "Its title"),
    Column("description", TEXT, "What it is for, which may name people", personal=True),
    Column("amount", MONEY, "The whole award; in the government's register, the instalment for `register_year`"),
    Column("currency", TEXT, "ISO code. Add up each currency apart"),
    Column("awarded", DATE, "When it was awarded; null where the file gives no readable day"),
    Column("starts", TEXT, "When the work was to start: an ISO day, month or year", coded=True),
    Column("ends", TEXT, "When it was to end", coded=True),
    Column("register_year", TEXT, "For the government's register, the financial year, as in `2016-17`", coded=True),
    Column("programme", TEXT, "The funder's programme", coded=True),
    Column(
        "regrant_type",
        TEXT,
        "For money that the recipient is to grant on, `FRG010` to `FRG070`. Often left out",
        coded=True,
    ),
    Column("to_individual", BOOLEAN, "It went to a person, so it has no recipient, title, description or address"),
    Column("recipient_name", TEXT, "The recipient's name, as published"),
    Column("recipient_postcode", TEXT, "Its postcode"),
    Column("recipient_stated_id", TEXT, "Its id as published, which may be the funder's own or malformed"),
    Column("recipient_org_id", TEXT, "A register's id, from that or its charity or company number; not yet checked"),
    Column("recipient_company_id", TEXT, "The id for its company number, if that is another"),
    Column("funder_name", TEXT, "The funder's name, as published"),
    Column("funder_org_id", TEXT, "A register's id for it; not yet checked"),
    Column("managed_by", TEXT, "The department or other body that ran the scheme", coded=True),
    Column("url", TEXT, "The funder's page about it"),
    _FILE_ID,
    _POSITION,
)
_TERMS = (
    Column("publisher", TEXT, "Who published the file, and must be credited"),
    Column("dataset", TEXT, "The dataset's title in the registry, or else the file's name"),
    Column("licence", TEXT, "The dataset's licence; null for an added file that states none"),
    Column("licence_url", TEXT, "Where its terms are"),
)

RECIPIENT = Role(
    "recipient",
    "recipient_name",
    "recipient_postcode",
    ("recipient_org_id", "recipient_company_id"),
    date="awarded",
    amount="amount",
    currency="currency",
    stated_by=("publisher", "funder_name"),
)
FUNDER = Role("funder", "funder_name", ids=("funder_org_id",), date="awarded", amount="amount", currency="currency")

GRANT_LINE = Table(
    "grant_line",
    "Every grant of every file, whether it counts or not",
    (
        *_GRANT,
        Column("is_copy", BOOLEAN, "An earlier row of the file says just the same"),
        Column("superseded_by", TEXT, "`file_id` of another publisher's file that has the same bytes"),
    ),
    internal=True,
    withholds=(RECIPIENT, FUNDER),
    split_by="file_id",
)
GRANT_REPEAT = Table(
    "grant_repeat",
    "The rows of `grant_line` that a newer file has too",
    (_FILE_ID, _POSITION),
    key=("file_id", "position"),
    internal=True,
)
GRANT_FILE = Table(
    "grant_file",
    "One row for each file of grants that is in use or has failed, and each dataset that could not be fetched",
    (
        _FILE_ID,
        Column("dataset_id", TEXT, "The registry's identifier; null for an added file"),
        *_TERMS,
        Column("file", TEXT, "The file's name"),
        Column("url", TEXT, "Where it was downloaded from"),
        Column("page_url", TEXT, "The publisher's page about it"),
        Column("fetched", TIMESTAMP, "When these bytes were stored (UTC)"),
        Column("outcome", TEXT, "`read`, `empty`, `foreign` (not grants), `unreadable` or `not_fetched`"),
        Column("cause", TEXT, "Why it gives no grants. The dataset's last good file then stays in use"),
        Column("grants", INTEGER, "Grants in it"),
        Column("counted", INTEGER, "Of those, the ones that are not repeats"),
        Column("notes", TEXTS, "What was odd about it"),
    ),
)

ADDED_BY_HAND = "Added by hand"
"""The publisher of files that are added without one."""

GRANT_AWARD = Table(
    "grant_award",
    "One row for each grant. One that was published twice is here once",
    (*_GRANT, *_TERMS, Column("source_url", TEXT, "The grant's own page, or else its file")),
    key=("file_id", "position"),
    bulk=True,
    roles=(RECIPIENT, FUNDER),
    reads=(GRANT_LINE, GRANT_REPEAT, GRANT_FILE),
    query=f"""
        SELECT
            line.* EXCLUDE (is_copy, superseded_by),
            coalesce(nullif(publisher, '{ADDED_BY_HAND}'), funder_name) AS publisher,
            dataset, licence, licence_url, coalesce(line.url, grant_file.url) AS source_url
        FROM grant_line AS line ANTI JOIN grant_repeat USING (file_id, position) JOIN grant_file USING (file_id)
        WHERE superseded_by IS NULL AND NOT is_copy
    """,
)

GRANTS = AwardKind(
    name="grants",
    noun="grant",
    lines=GRANT_AWARD,
    giver=AwardSide("funder", FUNDER),
    receiver=AwardSide("recipient", RECIPIENT),
    key=("id", "file_id"),
    date="awarded",
    amount="amount",
    url="source_url",
    texts=("description", "programme", "managed_by"),
    remark="""
        concat_ws('; ',
            if(to_individual, 'to an individual', NULL), 'the instalment for ' || register_year,
            if(regrant_type IS NULL, NULL, 'to be granted on'),
            'from ' || publisher, coalesce(licence, 'licence not stated')
        )
    """,
    details=("programme", "managed_by", "register_year", "regrant_type", "publisher", "dataset", "licence_url"),
    caveat=(
        "A grant is the whole sum awarded, not money paid, and one that is granted on counts for each recipient. "
        "None found does not mean not funded: publishing is voluntary, and most funders do not."
    ),
    coverage="""
        SELECT format(
            'Files with grants: {:,}. Files that give none: {:,}; `grant_file` says why.',
            count(*) FILTER (outcome = 'read'), count(*) FILTER (outcome <> 'read')
        )
        FROM grant_file HAVING bool_or(outcome <> 'read')
    """,
)

TABLES = (GRANT_AWARD, GRANT_FILE, GRANT_LINE, GRANT_REPEAT)
AWARD_KINDS = (GRANTS,)
SECTIONS = GRANTS.sections("Grants received", "Grants made")
