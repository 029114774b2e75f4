"""Spend by section of the Standard Industrial Classification (SIC) 2007."""

from collections import defaultdict
from decimal import Decimal

import pyarrow as pa
from markupsafe import Markup

from ftc_assets.queries.formats import rough_money
from ftc_assets.report import charts
from ftc_assets.report.content import HOW_TO_MATCH, NOT_MATCHED, Chapter, Figure
from ftc_assets.report.ledger import LARGEST_FIRST, MOST_BARS, Ledger, breakdown, sterling

SECTIONS = (
    ("A", 1, 3, "Agriculture, forestry and fishing"),
    ("B", 5, 9, "Mining and quarrying"),
    ("C", 10, 33, "Manufacturing"),
    ("D", 35, 35, "Electricity, gas and steam"),
    ("E", 36, 39, "Water, sewerage and waste"),
    ("F", 41, 43, "Construction"),
    ("G", 45, 47, "Wholesale, retail and motor repair"),
    ("H", 49, 53, "Transport and storage"),
    ("I", 55, 56, "Accommodation and food"),
    ("J", 58, 63, "Information and communication"),
    ("K", 64, 66, "Finance and insurance"),
    ("L", 68, 68, "Real estate"),
    ("M", 69, 75, "Professional, scientific and technical"),
    ("N", 77, 82, "Administrative and support services"),
    ("O", 84, 84, "Public administration and defence"),
    ("P", 85, 85, "Education"),
    ("Q", 86, 88, "Health and social work"),
    ("R", 90, 93, "Arts, entertainment and recreation"),
    ("S", 94, 96, "Other services"),
    ("T", 97, 98, "Households"),
    ("U", 99, 99, "Extraterritorial bodies"),
)
"""Each section's letter, first and last division, and short name. A division is a code's first two digits."""
_NO_CODE, _NO_COMPANY = "A company with no current SIC code", "Matched, but not to a company"
_KEY = (
    "Each figure is the publisher's sterling spend with companies whose section is known. The letters are sections, "
    "and a darker cell is a larger share of that spend."
)

# Four-digit codes are from the 2003 classification. 99999 is dormant and 74990 is non-trading.
# A company's pennies are dealt out evenly among its sections, and the first section takes those left over.
_BY_PUBLISHER = f"""
    WITH company_section AS (
        SELECT *, count(*) OVER company AS parts, letter = min(letter) OVER company AS is_first
        FROM (
            SELECT DISTINCT match_id, letter, title
            FROM (SELECT match_id, unnest(sic_codes) AS code FROM supplier_company)
            JOIN sic_section ON try_cast(code[:2] AS INTEGER) BETWEEN first_division AND last_division
            WHERE length(code) = 5 AND code NOT IN ('99999', '74990')
        )
        WINDOW company AS (PARTITION BY match_id)
    ),
    dealt AS (
        SELECT
            publisher, letter AS sic_section, currency,
            CASE
                WHEN match_id IS NULL THEN '{NOT_MATCHED}'
                WHEN match_id NOT IN (SELECT match_id FROM supplier_company) THEN '{_NO_COMPANY}'
                ELSE coalesce(title, '{_NO_CODE}')
            END AS industry,
            coalesce(pennies // parts + if(is_first, pennies % parts, 0), pennies) AS share
        FROM (
            SELECT publisher, match_id, currency, (sum(amount) * 100)::HUGEINT AS pennies
            FROM payment_supplier_total LEFT JOIN (SELECT DISTINCT supplier, match_id FROM paid) USING (supplier)
            GROUP BY ALL
        )
        LEFT JOIN company_section USING (match_id)
    )
    FROM (
        SELECT publisher, publisher_name, sic_section, industry, currency, sum(share)::DECIMAL(36, 0) * 0.01 AS amount
        FROM dealt LEFT JOIN (SELECT publisher, name AS publisher_name FROM spending_publisher) USING (publisher)
        GROUP BY ALL
    )
    ORDER BY publisher, {LARGEST_FIRST}, industry
"""


def industries(ledger: Ledger) -> Chapter:
    names = ["letter", "first_division", "last_division", "title"]
    ledger.database.register("sic_section", pa.table(list(map(list, zip(*SECTIONS, strict=True))), names))
    ledger.database.register("by_industry", by_publisher := ledger.table(_BY_PUBLISHER))
    sums = "SELECT sic_section, industry, currency, sum(amount) AS amount FROM by_industry GROUP BY ALL"
    overall = ledger.largest_first(sums, "industry")
    chart = _publisher_chart(by_publisher)
    absent = "" if ledger.any_matched else HOW_TO_MATCH
    if not absent and not ledger.has("company"):
        absent = "SIC codes come from Companies House's register, which has not been fetched. Run `ftc run companies`."
    return Chapter(
        "Industries",
        "By the SIC 2007 sections that matched companies gave Companies House. What a company in several sections was "
        "paid is split equally among them, to the penny, so each table adds up to the total.",
        [
            Figure(
                "spend-by-sic-section",
                "Spend by SIC section",
                overall,
                breakdown(
                    "Spend by SIC section",
                    overall,
                    lambda row: " · ".join(filter(None, [row["sic_section"], row["industry"]])),
                    [NOT_MATCHED, _NO_CODE, _NO_COMPANY],
                ),
                "In sterling.",
            ),
            Figure(
                "spend-by-department-and-sic-section",
                "Publishers by SIC section",
                by_publisher,
                chart,
                _KEY if chart else "No sterling was paid to a company whose section is known.",
                shown=("publisher_name", "industry", "currency", "amount"),
            ),
        ],
        absent=absent,
    )


def _publisher_chart(table: pa.Table) -> Markup | None:
    amounts: dict[str, dict[str, Decimal]] = defaultdict(dict)
    names = {}
    for row in sterling(table):
        if row["sic_section"]:
            amounts[row["publisher"]][row["sic_section"]] = row["amount"]
            names[row["publisher"]] = row["publisher_name"] or row["publisher"]
    totals = {publisher: sum(sections.values(), Decimal(0)) for publisher, sections in amounts.items()}
    letters = [section[0] for section in SECTIONS]
    rows = [
        (
            charts.Bar(names[publisher], float(total), rough_money(total)),
            [float(amounts[publisher].get(letter, 0) / total) for letter in letters],
        )
        for publisher, total in sorted(totals.items(), key=lambda item: -item[1])[:MOST_BARS]
        if total > 0
    ]
    return charts.shaded_rows("Publishers by SIC section", letters, rows)
