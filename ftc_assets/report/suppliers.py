"""Who was paid, how many of them are known, and what and where those are."""

from operator import itemgetter

from ftc_assets.queries import spending
from ftc_assets.queries.formats import money, rough_money
from ftc_assets.queries.group_spending import ranking
from ftc_assets.report import charts
from ftc_assets.report.content import HOW_TO_MATCH, NOT_MATCHED, Chapter, Figure
from ftc_assets.report.ledger import MOST_BARS, TOTALS, Ledger, breakdown, largest
from ftc_assets.schema.payees import PAYEE_CLASSES
from ftc_assets.schema.postcodes import NORTHERN_IRISH
from ftc_assets.wording import counted

_NO_REGION = "Matched, but its region is not known"
_MEASURES = {"payments": "Payments", "value": "Value in sterling", "suppliers": "Suppliers' names"}

# The first of a body's records that gives a region decides. A council has no postcode, but is itself an area.
_BODY_REGIONS = f"""
    WITH body AS (SELECT DISTINCT match_id FROM paid),
    address AS (
        SELECT
            match_id, if(id = match_id, '', id) AS rank, postalCode AS postcode,
            location[1].id AS area, addressCountry
        FROM body
        LEFT JOIN linked_organisation ON preferred_id = match_id
        JOIN organisation ON id = coalesce(org_id, match_id)
        UNION ALL BY NAME
        SELECT match_id, company_id AS rank, postcode FROM supplier_company
    ),
    council AS (
        SELECT area, min(region) AS council_region
        FROM (SELECT unnest([laua, cty]) AS area, region FROM (SELECT DISTINCT laua, cty, region FROM postcode))
        GROUP BY area
    ),
    located AS (
        SELECT match_id, rank, coalesce(
            region,
            if(starts_with(postcode, '{NORTHERN_IRISH}'), 'Northern Ireland', council_region),
            if(postcode IS NULL AND addressCountry IN ('Scotland', 'Wales', 'Northern Ireland'), addressCountry, NULL)
        ) AS found
        FROM address LEFT JOIN postcode USING (postcode) LEFT JOIN council USING (area)
    )
    SELECT match_id, arg_min(found, rank) AS body_region FROM located GROUP BY match_id
"""


def suppliers(ledger: Ledger) -> Chapter:
    names = ledger.paid
    matched = f"{TOTALS}, count(DISTINCT supplier) AS spellings FROM paid WHERE match_id IS NOT NULL GROUP BY ALL"
    bodies = ledger.largest_first(f"SELECT match_id, min(match_name) AS match_name, {matched}", "match_id")
    classes = ledger.table(spending.totals(ledger.database, "flow", "class"))
    groups = ledger.table(ranking(ledger.database))
    unnamed = ledger.row(
        """
        SELECT coalesce(sum(payments), 0)::BIGINT AS lines, coalesce(sum(amount) FILTER (currency = 'GBP'), 0) AS pounds
        FROM payment_supplier_total WHERE redacted OR supplier IS NULL
        """
    )
    lead = f"The files name {counted(ledger.row('SELECT count(DISTINCT supplier) AS n FROM paid')['n'], 'supplier')}."
    if unnamed["lines"]:
        lead += (
            f" The name is withheld or blank in {counted(unnamed['lines'], 'payment')} ({money(unnamed['pounds'])})."
        )
    return Chapter(
        "Who was paid",
        lead,
        [
            Figure(
                "spend-by-class",
                "Purchases and transfers, by class of payee",
                classes,
                breakdown("Spend by class of payee", classes, lambda row: PAYEE_CLASSES[row["class"]], []),
                "In sterling. What goes to public bodies and Exchequer accounts is a transfer, and may be counted "
                "again where the payee spends it.",
            ),
            Figure(
                "spend-by-supplier",
                "Largest suppliers, as published",
                names,
                largest("Largest suppliers", names, lambda row: row["supplier"] or "(no name)"),
                "In sterling. Each spelling of a name counts separately.",
                shown=("supplier", "currency", "amount", "payments"),
            ),
            Figure(
                "spend-by-body",
                "Largest matched bodies",
                bodies,
                largest("Largest matched bodies", bodies, lambda row: row["match_name"] or row["match_id"]),
                "In sterling. All the spellings that were matched to one body count together.",
                absent="" if ledger.any_matched else HOW_TO_MATCH,
                shown=("match_name", "match_id", "currency", "amount"),
            ),
            Figure(
                "spend-by-group",
                "Largest groups",
                groups,
                largest("Largest groups", groups, lambda row: row["group_name"] or row["group_id"]),
                "In sterling. A company counts under today's owners, whoever owned it when it was paid. "
                "A body that is in no group counts alone.",
                absent="" if ledger.has("body_group") else "No groups are known. Run `ftc run ownership` (2.5 GB).",
                shown=("group_name", "members_paid", "currency", "amount"),
            ),
        ],
    )


def match_rates(ledger: Ledger) -> Chapter:
    overall, purchases = (
        ledger.table(f"SELECT * EXCLUDE (scope, name) FROM match_evaluation WHERE scope = '{scope}'")
        for scope in ("overall", "purchases")
    )
    by_class = ledger.table(
        "SELECT name AS class, * EXCLUDE (scope, name) FROM match_evaluation WHERE scope = 'class' ORDER BY value DESC"
    )
    by_publisher = ledger.table(
        """
        SELECT rates.name AS publisher, spending_publisher.name AS publisher_name, rates.* EXCLUDE (scope, name)
        FROM match_evaluation AS rates LEFT JOIN spending_publisher ON publisher = rates.name
        WHERE scope = 'publisher' ORDER BY value DESC, publisher
        """
    )
    shares, notes = [], []
    for rates in purchases.to_pylist():
        for measure, label in _MEASURES.items():
            show = rough_money if measure == "value" else "{:,}".format
            counts = f"{show(rates[f'{measure}_matched'])} of {show(rates[measure])}"
            shares.append(_share(f"{label}: {counts}", rates[f"{measure}_share"]))
    for rates in overall.to_pylist():
        if (rates["payments"], rates["value"]) != (ledger.payments, ledger.pounds):
            notes.append(
                "The payments have changed since these rates were worked out. Run `ftc run spending --offline`."
            )
    publishers = [
        _share(row["publisher_name"] or row["publisher"], row["value_share"])
        for row in by_publisher.slice(0, MOST_BARS).to_pylist()
    ]
    classes = [_share(PAYEE_CLASSES[row["class"]], row["value_share"]) for row in by_class.to_pylist()]
    measures = [f"{measure}_share" for measure in _MEASURES]
    return Chapter(
        "Match rates",
        "A supplier is matched when its name was tied to one registered body, by the matcher or by a person. Those "
        "awaiting review count as not matched. The sections below can describe matched suppliers only.",
        [
            Figure(
                "match-rates-of-purchases",
                "Share of purchases matched",
                purchases,
                charts.bars("Share of purchases matched", shares, full=1),
                "Transfers are left out. Payments to individuals and withheld names, which no register lists, are in.",
                shown=measures,
            ),
            Figure(
                "match-rates-by-class",
                "Share of value matched, by class of payee",
                by_class,
                charts.bars("Share of value matched, by class of payee", classes, full=1),
                "An unmatched supplier is classed by its name.",
                shown=["class", *measures],
            ),
            Figure("match-rates", "Share matched, with transfers", overall, shown=measures, wide=True),
            Figure(
                "match-rates-by-department",
                "Share of value matched, by publisher",
                by_publisher,
                charts.bars("Share of value matched, by publisher", publishers, full=1),
                "Of each publisher's sterling payments, with the largest spenders first.",
                shown=["publisher_name", *measures],
            ),
        ],
        notes,
        absent="" if ledger.any_matched and len(overall) else HOW_TO_MATCH,
    )


def kinds_and_regions(ledger: Ledger) -> Chapter:
    kinds = ledger.divided_by(
        "type",
        f"if(match_id IS NULL, '{NOT_MATCHED}', coalesce(match_type, 'Unknown'))",
        "LEFT JOIN (SELECT supplier, match_type FROM supplier_match) USING (supplier)",
    )
    regions = ledger.divided_by(
        "region",
        f"if(match_id IS NULL, '{NOT_MATCHED}', coalesce(body_region, '{_NO_REGION}'))",
        f"LEFT JOIN ({_BODY_REGIONS}) USING (match_id)",
    )
    return Chapter(
        "Types of body, and regions",
        "Each table covers all payments, so it adds up to the total.",
        [
            Figure(
                "spend-by-type",
                "Spend by type of body",
                kinds,
                breakdown("Spend by type of body", kinds, itemgetter("type"), [NOT_MATCHED]),
                "In sterling. A body counts once, under its leading register: a charitable company is a charity.",
            ),
            Figure(
                "spend-by-region",
                "Spend by region",
                regions,
                breakdown("Spend by region", regions, itemgetter("region"), [NOT_MATCHED, _NO_REGION]),
                "In sterling, by the body's registered address, which need not be where the work was done. "
                "A council counts in its own region.",
                absent="" if ledger.has("postcode") else "No postcodes have been fetched. Run `ftc run postcodes`.",
            ),
        ],
        absent="" if ledger.any_matched else HOW_TO_MATCH,
    )


def _share(label: str, share: float | None) -> charts.Bar:
    return charts.Bar(label, share or 0, charts.percentage(share))
