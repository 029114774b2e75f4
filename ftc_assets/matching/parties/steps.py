"""The matching steps."""

from ftc_assets.linkage import steps as linkage
from ftc_assets.matching.parties import bodies, companies, evaluation, matches, suppliers
from ftc_assets.matching.parties.companies_house import ask_for_people
from ftc_assets.matching.parties.opencorporates import ask_for_opinions
from ftc_assets.matching.parties.psc_snapshot import read_snapshot
from ftc_assets.matching.stored import INDEX_STEP
from ftc_assets.pipeline.step import Step
from ftc_assets.schema import matching as tables
from ftc_assets.schema.linkage import LINKED_ORGANISATION, OTHER_NAME
from ftc_assets.schema.spending import PAYMENT
from ftc_assets.sources.registers.listing import REGISTERS
from ftc_assets.sources.spending.payments import Accounts

_GROUP = "matching"

NAME_INDEX = Step(
    INDEX_STEP,
    "Every current and former name of every organisation and company, filed for the matcher.",
    bodies.build_name_index,
    _GROUP,
    after=(
        *(register.load_step for register in REGISTERS),
        *(step.name for step in linkage.STEPS if set(step.writes) & {LINKED_ORGANISATION, OTHER_NAME}),
    ),
    inputs=lambda run: run.manifest.version_of(*bodies.DEPENDS_ON),
)
SUPPLIERS = Step(
    "matching/suppliers",
    "Each distinct supplier name, with its postcode and what it was paid.",
    suppliers.build_suppliers,
    _GROUP,
    after=(Accounts.dataset,),
    writes=(tables.SUPPLIER,),
    inputs=lambda run: run.manifest.version_of(PAYMENT),
)
CANDIDATES = Step(
    "matching/candidates",
    "The bodies that each supplier may be, each with a probability and a reason.",
    suppliers.build_candidates,
    _GROUP,
    after=(SUPPLIERS.name, NAME_INDEX.name),
    writes=(tables.SUPPLIER_CANDIDATE,),
    inputs=suppliers.candidate_inputs,
)
OPINIONS = Step(
    "matching/opencorporates",
    "OpenCorporates' candidates for the suppliers that the matcher could not place. Needs FTC_OPENCORPORATES_TOKEN.",
    ask_for_opinions,
    _GROUP,
    after=(CANDIDATES.name,),
    writes=(tables.SECOND_OPINION,),
)
MATCHES = Step(
    "matching/matches",
    "One verdict for each supplier. A person's decision beats the matcher's.",
    matches.build_matches,
    _GROUP,
    after=(CANDIDATES.name, OPINIONS.name),
    writes=(tables.SUPPLIER_MATCH, tables.MATCH_DECISION),
    inputs=matches.match_inputs,
)
EVALUATION = Step(
    "matching/evaluation",
    "The share of payments, value and suppliers that was matched: overall, by publisher and by type of body.",
    evaluation.build_evaluation,
    _GROUP,
    after=(MATCHES.name,),
    writes=(tables.MATCH_EVALUATION,),
    inputs=lambda run: run.manifest.version_of(*evaluation.READS),
)
PEOPLE = Step(
    "matching/companies_house",
    "The officers and controlling persons of matched companies, without their names. Needs FTC_CH_API_KEY.",
    ask_for_people,
    _GROUP,
    after=(MATCHES.name,),
    writes=(tables.PEOPLE_LOOKUP,),
)
SNAPSHOT = Step(
    "matching/psc_snapshot",
    "The controlling persons of every company, without their names. Needs FTC_PSC_SNAPSHOT.",
    read_snapshot,
    _GROUP,
    after=(SUPPLIERS.name,),
    writes=(tables.REGISTER_CONTROLLER_COUNT, tables.REGISTER_CONTROLLER),
)
DETAILS = Step(
    "matching/company_details",
    "Status, SIC codes, address, officers and controlling persons of each matched company.",
    companies.build_details,
    _GROUP,
    after=(MATCHES.name, PEOPLE.name, SNAPSHOT.name),
    writes=(tables.SUPPLIER_COMPANY, tables.COMPANY_OFFICER, tables.COMPANY_CONTROLLER),
    inputs=lambda run: run.manifest.version_of(*companies.READS),
)

STEPS = (NAME_INDEX, SUPPLIERS, CANDIDATES, OPINIONS, MATCHES, EVALUATION, PEOPLE, SNAPSHOT, DETAILS)
AFTER_A_DECISION = (MATCHES, EVALUATION, DETAILS)
