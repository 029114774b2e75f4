"""Charities' yearly figures, policies and events, and their sections of a body's page."""

from ftc_assets.schema.linkage import LINKED_ORGANISATION
from ftc_assets.sdk import BOOLEAN, COMPANY, DATE, INTEGER, TEXT, Column, PageSection, Table
from ftc_assets.sources.finances.text_chart import text_chart

_ORG_ID = Column("org_id", TEXT, "The charity's org id")
_PERIOD = (
    Column("org_id", TEXT, "The charity's id in the register that it reported to"),
    Column("year_end", DATE, "Last day of the financial period"),
)
_FIGURES = (
    Column("income", INTEGER, "Gross income in pounds, without endowments. Null, never 0, if nothing was filed"),
    Column("spending", INTEGER, "Gross spending in pounds"),
    Column("government_grants", INTEGER, "Income from government grants; 0 if it said that it had none"),
    Column("government_contracts", INTEGER, "Income from government contracts; 0 if it said that it had none"),
    Column("donations", INTEGER, "Income from donations and legacies"),
    Column("income_and_endowments", INTEGER, "Income with any endowments received. Do not compare it with `income`"),
    Column("revaluation_gain", INTEGER, "Gain on revaluing fixed assets"),
    Column("reserves", INTEGER, "Reserves, as the charity defines them"),
    Column("net_assets", INTEGER, "Total funds"),
    Column("staff", INTEGER, "Employees"),
    Column("volunteers", INTEGER, "Volunteers, as an estimate"),
)
_FILING = (
    Column("year_start", DATE, "First day of the period. OSCR does not give it"),
    Column("consolidated", BOOLEAN, "The figures include its subsidiaries', so do not add those again"),
    Column("accounts_qualified", BOOLEAN, "The auditor's or examiner's opinion was qualified"),
    Column("suppressed", BOOLEAN, "The regulator withholds the figures, so they are null here"),
    Column("return_due", DATE, "When the annual return was due"),
    Column("return_received", DATE, "When the regulator received it"),
    Column("accounts_received", DATE, "When the regulator received the accounts"),
    Column("source", TEXT, "`ccew_finances`, `oscr_finances` or `ccni`"),
)

HISTORY = "history"
FINANCE_RETURN = Table(
    "finance_return",
    "What one of a regulator's files has said of a period. The files drop a period at different times",
    (*_PERIOD, Column("form", TEXT, "Which of the files"), *_FIGURES, *_FILING),
    key=("org_id", "year_end", "form"),
    accumulates_by=("org_id", "year_end", "form"),
    bulk=True,
    internal=True,
)


def reported_years(condition: str = "true") -> str:
    """SQL for a row for each period of each id. A body that has two regulators may have a period twice."""

    def pooled(name: str) -> str:
        in_several = name in ("income", "spending", "year_start", "return_due", "return_received")
        return f"coalesce(max({name}) FILTER (form = '{HISTORY}'), max({name}))" if in_several else f"max({name})"

    return f"""
        SELECT
            org_id, year_end,
            {", ".join(f"if(bool_or(suppressed), NULL, {pooled(c.name)}) AS {c.name}" for c in _FIGURES)},
            {", ".join(f"{pooled(c.name)} AS {c.name}" for c in _FILING)}
        FROM finance_return WHERE {condition} GROUP BY org_id, year_end
    """


GOVERNMENT_INCOME = "government_grants + government_contracts"
GOVERNMENT_SHARE = f"round(100 * ({GOVERNMENT_INCOME}) / nullif(income, 0), 1)"
BEST_FIRST = "income IS NULL, org_id"
"""Of a body's rows for one period. The Charity Commission, whose ids sort first, asks the most."""
_DAYS = "year_end - year_start + 1"
_A_YEAR = "BETWEEN 358 AND 372"
"""In days. Some charities count 52 or 53 weeks."""

FINANCE_YEAR = Table(
    "finance_year",
    "One row for each body and financial period. A period stays after its publisher stops serving it",
    (
        *_PERIOD,
        *_FIGURES,
        *_FILING,
        Column("days", INTEGER, "The period's length. Leave those that are not a year out of growth figures"),
        Column("days_late", INTEGER, "How long after it was due the return was received; 0 if on time"),
    ),
    key=("org_id", "year_end"),
    bulk=True,
    reads=(FINANCE_RETURN, LINKED_ORGANISATION),
    query=f"""
        WITH registered_twice AS (
            SELECT org_id, preferred_id FROM linked_organisation SEMI JOIN (
                FROM linked_organisation WHERE org_id <> preferred_id AND regexp_matches(org_id, '^GB-(CHC|SC|NIC)-')
            ) USING (preferred_id)
        ),
        repeated AS (
            SELECT org_id, year_end FROM ({reported_years("org_id IN (SELECT org_id FROM registered_twice)")})
            JOIN registered_twice USING (org_id)
            QUALIFY row_number() OVER (PARTITION BY preferred_id, year_end ORDER BY {BEST_FIRST}) > 1
        )
        SELECT
            *, {_DAYS} AS days, if(return_received < return_due, 0, return_received - return_due) AS days_late
        FROM ({reported_years()}) ANTI JOIN repeated USING (org_id, year_end)
    """,
)

CHARITY_POLICY = Table(
    "charity_policy",
    "One row for each policy that a charity in England and Wales says that it has",
    (_ORG_ID, Column("policy", TEXT, "Its subject, such as `Risk management`")),
    bulk=True,
)
CHARITY_EVENT = Table(
    "charity_event",
    "One row for each registration, removal and transfer of assets of a charity in England and Wales",
    (
        _ORG_ID,
        Column("event", TEXT, "Such as `Removed` or `Asset transfer out`"),
        Column("date", DATE, "When it happened"),
        Column("position", INTEGER, "Its place among the charity's events, from 1"),
        Column("reason", TEXT, "The Commission's reason, for a removal"),
        Column("other_id", TEXT, "For a transfer, the charity that gave or received the assets, if it has a number"),
        Column("other_name", TEXT, "That charity's name"),
    ),
    bulk=True,
)

TABLES = (FINANCE_YEAR, FINANCE_RETURN, CHARITY_POLICY, CHARITY_EVENT)
SECTIONS = (
    PageSection(
        name="finances",
        title="Income and spending",
        reads=(FINANCE_RETURN,),
        # An unfiled period that starts with a filed one is what is left when a charity moves its year end.
        query=f"""
            WITH period AS (
                SELECT *, {_DAYS} AS days, coalesce(days {_A_YEAR}, true) AS is_a_year
                FROM ({reported_years("org_id IN $ids")})
                QUALIFY row_number() OVER (PARTITION BY year_end ORDER BY {BEST_FIRST}) = 1
                    AND (income IS NOT NULL OR year_start IS NULL OR count(income) OVER (PARTITION BY year_start) = 0)
            )
            SELECT
                year_end, days, income, spending,
                if(
                    year_end - lag(year_end) OVER time {_A_YEAR} AND is_a_year AND lag(is_a_year) OVER time,
                    round(100 * income / nullif(lag(income) OVER time, 0) - 100, 1),
                    NULL
                ) AS income_growth,
                government_grants, government_contracts, {GOVERNMENT_SHARE} AS government_share,
                reserves, net_assets, staff, volunteers, source,
                nullif(concat_ws(
                    ', ', if(is_a_year, NULL, days || ' days'), if(consolidated, 'with subsidiaries', NULL)
                ), '') AS remark
            FROM period WINDOW time AS (ORDER BY year_end) ORDER BY year_end
        """,
        only_if="SELECT org_id FROM finance_return WHERE org_id IN $ids",
        note="As the charity reported to its regulator. Government's share is of income, in grants and contracts.",
        topic="finances",
        template="finances.html",
        as_text=text_chart,
    ),
    PageSection(
        name="company_accounts",
        title="Company accounts",
        topic="money",
        reads=(COMPANY,),
        query="""
            SELECT
                accounts_category AS last_filed, accounts_made_up_to AS made_up_to, size_proxy, accounts_due,
                confirmation_due, charges_outstanding
            FROM company WHERE id IN $ids AND coalesce(accounts_made_up_to, accounts_due) IS NOT NULL ORDER BY id
        """,
        note="From Companies House. Size is a proxy from the kind of accounts: a small filer may be in a large group.",
    ),
    PageSection(
        name="asset_transfers",
        title="Transfers of assets",
        topic="money",
        reads=(CHARITY_EVENT,),
        query="""
            SELECT date, event, other_name AS other_charity, other_id AS its_id FROM charity_event
            WHERE org_id IN $ids AND event ILIKE 'Asset transfer%' ORDER BY ALL DESC
        """,
    ),
)
