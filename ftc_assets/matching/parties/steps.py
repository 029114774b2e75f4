"""The matching steps."""

from collections.abc import Iterable, Sequence
from functools import partial

from ftc_assets.matching.parties import candidates, companies, dissolved, evaluation, listing, matches, psc_snapshot
from ftc_assets.matching.parties.companies_house import ask_for_people
from ftc_assets.matching.parties.name_index import NAME_INDEX
from ftc_assets.matching.parties.opencorporates import ask_for_opinions
from ftc_assets.matching.parties.persons import screening_step
from ftc_assets.matching.stored import INDEX_STEP, failed_registers
from ftc_assets.pipeline.about import About
from ftc_assets.pipeline.step import Step
from ftc_assets.schema import matching as tables
from ftc_assets.schema.dissolved import DISSOLVED_COMPANY, DISSOLVED_DOWNLOAD, DISSOLVED_LOOKUP
from ftc_assets.schema.name_index import INDEXED_RECORD
from ftc_assets.schema.organisations import COMPANY
from ftc_assets.schema.payment_totals import SUPPLIER_TOTAL
from ftc_assets.schema.roles import Role
from ftc_assets.schema.table import Table

_GROUP = "matching"


def _listing(table: Table, role: Role) -> Step:
    return Step(
        f"matching/{role.name}s",
        f"Each distinct {role.name} in `{table.name}`, with its postcode, dates and total.",
        partial(listing.list_parties, table, role),
        _GROUP,
        reads=(table,),
        writes=(tables.PARTY,),
        inputs=lambda _: repr(role),
    )


def steps_for(_: Iterable[About], declared: Sequence[Table]) -> list[Step]:
    return [*(_listing(table, role) for table in declared for role in table.roles), screening_step(declared, _GROUP)]


DISSOLVED = Step(
    "matching/dissolved_companies",
    "The dissolved companies that were added as files, or that earlier runs found.",
    dissolved.gather_dissolved,
    _GROUP,
    reads=(DISSOLVED_DOWNLOAD, COMPANY),
    writes=(DISSOLVED_COMPANY,),
    recalls=(DISSOLVED_LOOKUP,),
    inputs=lambda run: run.manifest.version_of(DISSOLVED_LOOKUP),
)
SUPPLIERS = Step(
    "matching/suppliers",
    "Each distinct supplier in the payments, with its postcode, dates and total.",
    partial(listing.list_parties, SUPPLIER_TOTAL, tables.SUPPLIER_ROLE),
    _GROUP,
    reads=(SUPPLIER_TOTAL,),
    traces={SUPPLIER_TOTAL: ("supplier",)},
    writes=(tables.PARTY, tables.SUPPLIER),
    inputs=lambda _: repr(tables.SUPPLIER_ROLE),
)
CANDIDATES = Step(
    "matching/candidates",
    "The bodies that each party may be, each with a probability and a reason.",
    candidates.build_candidates,
    _GROUP,
    reads=(tables.PARTY, INDEX_STEP, INDEXED_RECORD, tables.PARTY_CANDIDATE),
    traces={tables.PARTY: ("party",), INDEXED_RECORD: tuple(INDEXED_RECORD.names)},
    watches=(INDEX_STEP,),
    writes=(tables.PARTY_CANDIDATE, tables.PARTY_CLUSTER),
    inputs=lambda run: failed_registers(run.manifest),
)
OPINIONS = Step(
    "matching/opencorporates",
    "OpenCorporates' candidates for the suppliers that the matcher could not place. Needs FTC_OPENCORPORATES_TOKEN.",
    ask_for_opinions,
    _GROUP,
    reads=(tables.PARTY, tables.PARTY_CANDIDATE, tables.SECOND_OPINION),
    writes=(tables.SECOND_OPINION,),
    always=True,
)
MATCHES = Step(
    "matching/matches",
    "One verdict for each party. A person's decision beats the matcher's.",
    matches.build_matches,
    _GROUP,
    reads=matches.READS,
    traces=matches.TRACES,
    watches=(INDEX_STEP, "inputs"),
    writes=(tables.PARTY_MATCH, tables.SUPPLIER_MATCH, tables.MATCH_DECISION),
    settings=("match_mode",),
    inputs=matches.match_inputs,
)
EVALUATION = Step(
    "matching/evaluation",
    "The share of payments, value and suppliers that was matched: overall, by publisher and by type of body.",
    evaluation.build_evaluation,
    _GROUP,
    reads=evaluation.READS,
    traces=evaluation.TRACES,
    writes=(tables.MATCH_EVALUATION,),
)
PEOPLE = Step(
    "matching/companies_house",
    "The officers and controlling persons of matched companies, without their names. Needs FTC_CH_API_KEY.",
    ask_for_people,
    _GROUP,
    reads=(*companies.MATCHED_COMPANIES_READS, tables.SUPPLIER, tables.PEOPLE_LOOKUP),
    writes=(tables.PEOPLE_LOOKUP,),
    always=True,
)
DISSOLVED_SEARCH = Step(
    "matching/dissolved_search",
    "The dissolved companies that have the largest unmatched names, for the next run. Needs FTC_CH_API_KEY.",
    dissolved.search_for_dissolved,
    _GROUP,
    reads=(tables.PARTY_MATCH, DISSOLVED_LOOKUP),
    writes=(DISSOLVED_LOOKUP,),
    # The two share one key's allowance.
    follows=(tables.PEOPLE_LOOKUP,),
    always=True,
)
SNAPSHOT = Step(
    "matching/psc_snapshot",
    "Counts of the individuals who control companies, from the files of `ownership`.",
    psc_snapshot.count_controllers,
    _GROUP,
    reads=psc_snapshot.READS,
    writes=(tables.REGISTER_CONTROLLER_COUNT, tables.REGISTER_CONTROLLER),
)
DETAILS = Step(
    "matching/company_details",
    "Status, SIC codes, address, officers and controlling persons of each matched company.",
    companies.build_details,
    _GROUP,
    reads=companies.READS,
    traces=companies.TRACES,
    writes=(tables.SUPPLIER_COMPANY, tables.COMPANY_OFFICER, tables.COMPANY_CONTROLLER),
)

STEPS = (
    *(DISSOLVED, NAME_INDEX, SUPPLIERS, CANDIDATES, OPINIONS, MATCHES, EVALUATION),
    *(PEOPLE, DISSOLVED_SEARCH, SNAPSHOT, DETAILS),
)
AFTER_A_DECISION = (MATCHES, EVALUATION, DETAILS)
