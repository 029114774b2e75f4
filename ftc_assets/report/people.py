"""Suppliers' officers and controlling persons, as counts only, beside those of the whole register."""

from dataclasses import dataclass

import pyarrow as pa
from markupsafe import Markup

from ftc_assets import clock
from ftc_assets.report import charts
from ftc_assets.report.content import HOW_TO_MATCH, Chapter, Figure
from ftc_assets.report.ledger import Ledger
from ftc_assets.wording import counted

_NOT_GIVEN = "Not given"
_MOST_GROUPS = 7
_BY_API = "Set `FTC_CH_API_KEY` to a free Companies House API key, and run `ftc run spending`."
_BY_SNAPSHOT = "Run `ftc run ownership`, which is a large download."
_BRITISH = "british|english|scottish|welsh|northern irish|british citizen|united kingdom|uk|gb|england"
_IN_THE_UK = "united kingdom|uk|gb|gbr|great britain|britain|england|scotland|wales|northern ireland|england and wales"


@dataclass(frozen=True)
class Population:
    name: str
    label: str
    colour: str
    rows: str
    """SQL for `birth_year`, `nationality`, `country_of_residence`, `occupation` and the number of `people`."""
    lookup: str
    """The column of `supplier_company` that says whether a company's were fetched; empty for the whole register."""
    how_to_fetch: str


def _serving(table: str, occupation: str) -> str:
    """Somebody who is both director and secretary of a company counts once, as in the register's counts."""
    return f"""
        SELECT DISTINCT ON (company_id, person_id)
            birth_year, nationality, country_of_residence, {occupation} AS occupation, 1 AS people
        FROM {table} WHERE is_person AND ended IS NULL ORDER BY company_id, person_id, role, started
    """


POPULATIONS = (
    Population(
        "supplier_officers",
        "Suppliers' officers",
        charts.SERIES_COLOURS[0],
        _serving("company_officer", "occupation"),
        "officers_lookup",
        _BY_API,
    ),
    Population(
        "supplier_controllers",
        "Suppliers' controlling persons",
        charts.SERIES_COLOURS[1],
        _serving("company_controller", "NULL::VARCHAR"),
        "controllers_lookup",
        _BY_API,
    ),
    Population(
        "register_controllers",
        "All companies' controlling persons",
        charts.SERIES_COLOURS[2],
        "SELECT birth_year, nationality, country_of_residence, NULL::VARCHAR, people FROM register_controller_count",
        "",
        _BY_SNAPSHOT,
    ),
)
_OFFICERS = POPULATIONS[0]


def people(ledger: Ledger) -> Chapter:
    year = clock.now().year
    everyone = " UNION ALL ".join(
        f"SELECT '{group.name}' AS population, * FROM ({group.rows})" for group in POPULATIONS
    )
    ledger.database.execute(
        f"""
        CREATE TEMP TABLE person AS
        SELECT *, if({year} - birth_year BETWEEN 0 AND 110, {year} - birth_year, NULL) AS age FROM ({everyone})
        """
    )
    ages = "CASE WHEN age < 30 THEN '29 or under' WHEN age >= 70 THEN '70 or over' "
    ages += "WHEN age IS NOT NULL THEN printf('%d to %d', age // 10 * 10, age // 10 * 10 + 9) END"
    home = "Home nations count as {}. Shares are of each population, including those who gave none."
    occupations = _shares(ledger, "occupation", _tidied("occupation"), f"population = '{_OFFICERS.name}'")
    figures = [
        _compared(
            "age", _shares(ledger, "age", ages), f"The age reached in {year}, from the year of birth.", by_size=False
        ),
        _compared(
            "nationality",
            _shares(ledger, "nationality", _tidied("nationality", _BRITISH, "british")),
            home.format("British"),
        ),
        _compared(
            "residence",
            _shares(ledger, "residence", _tidied("country_of_residence", _IN_THE_UK, "united kingdom")),
            home.format("the United Kingdom"),
        ),
        _compared(
            "occupation",
            occupations,
            "As the officers wrote it. There is nothing to compare it with: controlling persons give no occupation, "
            "and Companies House has no open bulk file of officers.",
            absent="" if len(occupations) else f"No officers have been fetched. {_BY_API}",
        ),
    ]
    absent = "" if ledger.has("person WHERE population LIKE 'supplier%'") else _why_nobody(ledger)
    return Chapter(
        "The people behind suppliers",
        "Individuals now in post, counted once for each company. Companies that hold a post are left out.",
        figures,
        [_describe(ledger, population) for population in POPULATIONS],
        absent,
    )


def shared_officers(ledger: Ledger) -> Chapter:
    table = ledger.table(
        """
        WITH post AS (
            SELECT DISTINCT company_id, person_id FROM company_officer
            WHERE is_person AND ended IS NULL AND birth_year IS NOT NULL
        ),
        paid_company AS (
            SELECT
                company_id, coalesce(min(name), min(match_name)) AS name,
                coalesce(sum(amount) FILTER (currency = 'GBP'), 0) AS pounds
            FROM supplier_company JOIN paid USING (match_id) GROUP BY company_id
        ),
        pair AS (
            SELECT a.company_id AS id_a, b.company_id AS id_b, count(*) AS shared_officers
            FROM post AS a JOIN post AS b ON a.person_id = b.person_id AND a.company_id < b.company_id GROUP BY ALL
        )
        SELECT
            id_a, a.name AS company_a, a.pounds AS pounds_to_a, id_b, b.name AS company_b, b.pounds AS pounds_to_b,
            shared_officers
        FROM pair JOIN paid_company AS a ON a.company_id = id_a JOIN paid_company AS b ON b.company_id = id_b
        ORDER BY shared_officers DESC, a.pounds + b.pounds DESC, id_a, id_b
        """
    )
    fetched, companies = _looked_up(ledger, _OFFICERS)
    figure = Figure(
        "shared-officers",
        "Pairs of suppliers",
        table,
        note="Two officers are taken for one person when their names and months of birth agree. Companies in one group "
        "usually share officers, so a pair is no sign of wrongdoing.",
        shown=("company_a", "company_b", "shared_officers", "pounds_to_a", "pounds_to_b"),
        wide=True,
    )
    return Chapter(
        "Suppliers that share officers",
        f"Serving officers link {counted(len(table), 'pair')} of suppliers. Officers have been fetched for {fetched:,} "
        f"of the {companies:,} matched companies.",
        [figure],
        absent="" if fetched else _why_nobody(ledger),
    )


def _why_nobody(ledger: Ledger) -> str:
    if not ledger.any_matched:
        return HOW_TO_MATCH
    if not ledger.has("supplier_company"):
        return "No supplier has been matched to a company. Run `ftc run companies` to fetch their register."
    return f"No officers have been fetched. {_BY_API}"


def _looked_up(ledger: Ledger, population: Population) -> tuple[int, int]:
    counts = f"count(*) FILTER ({population.lookup} IN ('found', 'empty')) AS fetched, count(*) AS companies"
    fetched, companies = ledger.row(f"SELECT {counts} FROM supplier_company").values()
    return fetched, companies


def _describe(ledger: Ledger, population: Population) -> str:
    size = ledger.row(
        f"""
        SELECT sum(people)::BIGINT AS people, sum(age * people) / sum(people) FILTER (age IS NOT NULL) AS mean_age
        FROM person WHERE population = '{population.name}'
        """
    )
    if not size["people"]:
        return f"{population.label}: none have been fetched. {population.how_to_fetch}"
    where = "in Companies House's snapshot of the whole register"
    if population.lookup:
        where = "at {:,} companies that were looked up, of {:,} matched".format(*_looked_up(ledger, population))
    mean_age = f" Their mean age is {size['mean_age']:.1f}." if size["mean_age"] is not None else ""
    return f"{population.label}: {counted(size['people'], 'person', 'people')} {where}.{mean_age}"


def _tidied(column: str, alike: str = "", as_one: str = "") -> str:
    """SQL for free text with its case, spacing and full stops made uniform."""
    text = rf"nullif(trim(regexp_replace(replace(lower({column}), '.', ''), '\s+', ' ', 'g')), '')"
    text = f"regexp_replace({text}, '^({alike})$', '{as_one}')" if alike else text
    return f"array_to_string([upper(word[1]) || word[2:] FOR word IN string_split({text}, ' ')], ' ')"


def _shares(ledger: Ledger, aspect: str, value: str, condition: str = "true") -> pa.Table:
    return ledger.table(
        f"""
        SELECT population, kind AS {aspect}, people, people / sum(people) OVER (PARTITION BY population) AS share
        FROM (
            SELECT population, coalesce({value}, '{_NOT_GIVEN}') AS kind, sum(people)::BIGINT AS people
            FROM person WHERE {condition} GROUP BY ALL
        )
        ORDER BY population DESC, people DESC, kind
        """
    )


def _compared(aspect: str, table: pa.Table, note: str, by_size: bool = True, absent: str = "") -> Figure:
    title = f"By {aspect}"
    return Figure(f"people-by-{aspect}", title, table, _chart(title, aspect, table, by_size), note, absent)


def _chart(title: str, aspect: str, table: pa.Table, by_size: bool) -> Markup | None:
    shares = {(row["population"], row[aspect]): row["share"] for row in table.to_pylist()}
    present = [group for group in POPULATIONS if group.name in set(table["population"].to_pylist())]
    labels = sorted({label for _, label in shares})
    if by_size:
        labels.sort(key=lambda label: -sum(shares.get((group.name, label), 0) for group in present))
    labels = labels[:_MOST_GROUPS]
    series = {group.label: (group.colour, [shares.get((group.name, at), 0) for at in labels]) for group in present}
    return charts.compared_shares(title, labels, series) if series else None
