"""The table of returns, and its section of a body's page."""

from ftc_assets.sdk import BOOLEAN, FLOAT, INTEGER, TEXT, TEXTS, TIMESTAMP, VALIDITY, Column, Keeps, PageSection, Table

PERCENTAGES = {
    "DiffMeanHourlyPercent": Column("mean_gap", FLOAT, "How far women's mean hourly pay is below men's, in per cent"),
    "DiffMedianHourlyPercent": Column("median_gap", FLOAT, "The same for the median"),
    "DiffMeanBonusPercent": Column("mean_bonus_gap", FLOAT, "The same for the mean bonus"),
    "DiffMedianBonusPercent": Column("median_bonus_gap", FLOAT, "The same for the median bonus"),
    "MaleBonusPercent": Column("men_with_bonus", FLOAT, "Per cent of men who had a bonus"),
    "FemaleBonusPercent": Column("women_with_bonus", FLOAT, "Per cent of women who had a bonus"),
    "FemaleLowerQuartile": Column("women_in_lowest_quarter", FLOAT, "Women, as per cent of the lowest-paid quarter"),
    "FemaleLowerMiddleQuartile": Column("women_in_second_quarter", FLOAT, "The same for the second quarter"),
    "FemaleUpperMiddleQuartile": Column("women_in_third_quarter", FLOAT, "The same for the third quarter"),
    "FemaleTopQuartile": Column("women_in_top_quarter", FLOAT, "The same for the best-paid quarter"),
}
"""By the publisher's heading."""

PAY_GAP = Table(
    "pay_gap",
    "One row for each employer's gender pay gap return for a year. One that was withdrawn has `valid_to`",
    (
        Column("employer_id", TEXT, "The service's number for the employer"),
        Column("year", INTEGER, "The reporting year: 2025 is 2025-26"),
        Column("org_id", TEXT, "The employer's org id, if it gives a company number"),
        Column("name", TEXT, "Its name when it reported"),
        Column("postcode", TEXT, "Its postcode"),
        Column("sic_codes", TEXTS, "Standard Industrial Classification codes; `1` marks the public sector"),
        Column("staff", TEXT, "Its number of employees, as a band"),
        *PERCENTAGES.values(),
        Column("report_url", TEXT, "Its own account of the figures"),
        Column("late", BOOLEAN, "Whether it reported after the deadline"),
        Column("submitted", TIMESTAMP, "When it first gave these figures, in UK time", compared=False),
        *VALIDITY,
    ),
    key=("employer_id", "year"),
    keeps=Keeps.VERSIONS,
    accumulates_by=("year",),
)

TABLES = (PAY_GAP, PAY_GAP.history)
SECTIONS = (
    PageSection(
        name="pay_gap",
        title="Gender pay gap",
        reads=(PAY_GAP,),
        query="""
            SELECT year, name AS employer, staff, median_gap, mean_gap, women_in_top_quarter
            FROM pay_gap WHERE org_id IN $ids AND valid_to IS NULL ORDER BY year DESC, employer_id
        """,
        note="In per cent, as the employer reported. A gap is how far women's hourly pay is below men's.",
    ),
)
