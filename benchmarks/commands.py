"""Times each command on a built store, in a process of its own. `ftc serve` is timed with its pages."""

from pathlib import Path

from benchmarks.inputs import invented
from benchmarks.timing import ftc, opened, report, timed
from ftc_assets.storage.database import literal

NAMES_TO_MATCH = 1000


def command_lines(home: Path, scratch: Path) -> dict[str, list[object]]:
    names = scratch / "names.csv"
    with opened(home) as database:

        def one(query: str) -> tuple[str, ...]:
            return database.sql(f"{query} LIMIT 1").fetchall()[0]

        charity, charity_name = one("SELECT id, name FROM organisation WHERE spider = 'ccew' ORDER BY hash(id)")
        company, company_name = one("SELECT id, name FROM company ORDER BY hash(id)")
        (supplier, paid) = one(
            "SELECT supplier, match_id FROM supplier_match WHERE match_status = 'matched' ORDER BY 1"
        )
        (most_paid,) = one("""
            SELECT match_id FROM payment JOIN supplier_match USING (supplier) WHERE match_status = 'matched'
            GROUP BY match_id ORDER BY count(*) DESC
        """)
        file_id, programme = one("SELECT file_id, id_hash FROM spending_file, funding_programme")
        some_names = f"SELECT name FROM organisation ORDER BY hash(name) LIMIT {NAMES_TO_MATCH}"
        database.execute(f"COPY ({some_names}) TO {literal(str(names))}")
    schools = ("--where", "spider = 'schools_gias'")
    return {
        "--help": ["--help"],
        "status": ["status"],
        "show, a charity": ["show", charity],
        "show, a company": ["show", company],
        "show, the body paid most often": ["show", most_paid],
        "search, a charity": ["search", charity_name],
        "search, a company": ["search", company_name],
        "search, a common word": ["search", "trust"],
        "payments": ["payments", paid],
        "payments, the body paid most often": ["payments", most_paid, "--format", "csv"],
        "grants, a charity's": ["grants", charity],
        "contracts, a company's": ["contracts", company],
        "file": ["file", file_id],
        "changes, a small register": ["changes", "--since", "2020-01-01", "--source", "gor"],
        "changes, every record": ["changes", "--since", "2020-01-01", "--format", "csv"],
        "sql, totals by department": ["sql", "SELECT publisher, currency, sum(amount) FROM payment GROUP BY ALL"],
        "sql, count by type": ["sql", "SELECT organisationTypePrimary, count(*) FROM organisation GROUP BY ALL"],
        "export, payments as Parquet": ["export", "payment", scratch / "export.parquet"],
        "export, payments as CSV": ["export", "payment", scratch / "export.csv"],
        "export, organisations as CSV": ["export", "organisation", scratch / "export.csv"],
        "export, organisations as JSON Lines": ["export", "organisation", scratch / "export.jsonl"],
        "export, schools as xlsx": ["export", "organisation", scratch / "export.xlsx", *schools],
        "export, schools as ODS": ["export", "organisation", scratch / "export.ods", *schools],
        f"match, {NAMES_TO_MATCH:,} names": ["match", names, "--column", "name"],
        "review, the queue": ["review", "--list"],
        "review, a decision": ["review", supplier, "--reject"],
        "review, its undoing": ["review", supplier, "--undo"],
        "report": ["report", "--output", scratch / "report"],
        "funding search": ["funding", "search", "zuschuss", "--limit", 20],
        "funding show": ["funding", "show", programme],
        "funding changes": ["funding", "changes", "--since", "2020-01-01", "--format", "csv"],
        "parse, 9,700 clubs": ["parse", "casc", *invented(scratch, "casc")],
        "link, a decision": ["link", charity, company, "--same"],
        "link, its undoing": ["link", charity, company, "--undo"],
    }


def measure(home: Path, scratch: Path) -> None:
    report("floor: Python starts with DuckDB", timed("-c", "import duckdb, pyarrow"))
    for label, arguments in command_lines(home, scratch).items():
        report(f"ftc {label}", ftc(home, *arguments))
    report("ftc run, after those decisions", ftc(home, "run", "--offline"))
    report("ftc funding import", ftc(home, "funding", "import", home / "published/data/parquet_data.zip"))
    report("ftc add, 9,700 clubs", ftc(scratch / "other store", "add", "casc", *invented(scratch, "casc")))
