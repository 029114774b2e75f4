"""Suppliers and other parties, the bodies that they were matched to, and what is known of those that are companies."""

import pyarrow as pa

from ftc_assets.schema import dissolved
from ftc_assets.schema.payees import PAYEE_CLASSES
from ftc_assets.schema.roles import Role
from ftc_assets.schema.table import BOOLEAN, DATE, FLOAT, INTEGER, TEXT, TEXTS, TIMESTAMP, Column, Table

_POUNDS = pa.decimal128(38, 2)
_SUPPLIER = Column("supplier", TEXT, "The supplier's name, exactly as in `payment`")
_COMPANY_ID = Column("company_id", TEXT, "The company's org id")
_ORIGIN = (
    Column("birth_year", INTEGER, "Year of birth"),
    Column("nationality", TEXT, "Nationality, as filed"),
    Column("country_of_residence", TEXT, "Country of residence, as filed"),
)
_PERSON = (
    _COMPANY_ID,
    Column("person_id", TEXT, "Hash of the name and month of birth; the same in every company, and in both roles"),
    Column("is_person", BOOLEAN, "False for a company or other body that holds the role"),
    Column("role", TEXT, "Companies House's word for the role"),
    Column("started", DATE, "When the role began"),
    Column("ended", DATE, "When it ended; null while it lasts"),
    *_ORIGIN,
)

SUPPLIER = Table(
    "supplier",
    "One row for each distinct supplier name in the payments",
    (
        _SUPPLIER,
        Column("postcode", TEXT, "The postcode most often given with it"),
        Column("payments", INTEGER, "Number of payment lines"),
        Column("value", _POUNDS, "Total paid in sterling; other currencies are left out"),
        Column("first_paid", DATE, "Date of the first payment"),
        Column("last_paid", DATE, "Date of the last payment"),
    ),
    key=("supplier",),
    patched_by="supplier",
)

SUPPLIER_ROLE = Role(
    "supplier",
    "supplier",
    postcode="supplier_postcode",
    date="date",
    stray_date="stray_date",
    month="month",
    amount="amount",
    currency="currency",
    by_name=True,
)

_ROLE = Column("role", TEXT, "The part that it plays in a table, such as `supplier`")
_PARTY = Column("party", TEXT, "Its name; then any postcode and stated ids that set it apart, each after a bar")
_CLUSTER = Column("cluster", TEXT, "Of the unmatched spellings of this name, the one with most money; null if alone")
_MENTIONS = (
    Column("records", INTEGER, "Number of rows that name it in that role"),
    Column("value", _POUNDS, "Their total in sterling; other currencies are left out"),
    Column("first_date", DATE, "Date of the first"),
    Column("last_date", DATE, "Date of the last"),
)
_VERDICT = (
    Column("match_id", TEXT, "The body's preferred id. Only a suggestion unless `match_status` is `matched`"),
    Column("match_name", TEXT, "The body's name"),
    Column("match_score", FLOAT, "Probability that the match is right, from 0 to 1"),
    Column("match_status", TEXT, "`matched`, `review` or `none`"),
    Column("match_reason", TEXT, "The evidence, in words"),
    Column("match_type", TEXT, "The body's `organisationTypePrimary`, or else `Registered Company`"),
    Column("match_method", TEXT, "Who decided: `matcher`, `person` or `opencorporates`"),
)

PARTY = Table(
    "party",
    "One row for each distinct party in each role",
    (
        _ROLE,
        _PARTY,
        Column("name", TEXT, "Its name, exactly as the table has it"),
        Column("postcode", TEXT, "The postcode most often given with it"),
        Column("ids", TEXTS, "The ids that are stated for it"),
        *_MENTIONS,
    ),
    key=("role", "party"),
    internal=True,
    patched_by="party",
)

PARTY_CANDIDATE = Table(
    "party_candidate",
    "The bodies that a party could be, best first; one row without an id if there is none",
    (
        _ROLE,
        _PARTY,
        Column("rank", INTEGER, "1 for the best"),
        Column("id", TEXT, "The body's preferred id"),
        Column("name", TEXT, "The body's name"),
        Column("type", TEXT, "The body's leading kind"),
        Column("postcode", TEXT, "The body's postcode"),
        Column("score", FLOAT, "Probability that the party is this body"),
        Column("reason", TEXT, "The evidence, in words; for a first candidate under 0.2, why there is no match"),
        Column("basis", TEXT, "Digest of the question, the index of companies and the model"),
        Column("evidence", TEXT, "Digest of what was read from the other names. It is asked again if either changes"),
        Column("triggers", pa.list_(pa.int32()), "Digests of its keys. Only a change with one can alter the evidence"),
        Column("links", pa.list_(INTEGER), "If it is unmatched, digests that it shares with its other spellings"),
    ),
    key=("role", "party", "rank"),
    internal=True,
    patched_by="party",
)

PARTY_CLUSTER = Table(
    "party_cluster",
    "The unmatched parties that are spellings of one name",
    (_PARTY, _CLUSTER),
    key=("party",),
    internal=True,
    patched_by="party",
)

PARTY_MATCH = Table(
    "party_match",
    "One row for each distinct party in each role, with the body that it was matched to",
    (*PARTY.columns, *_VERDICT, _CLUSTER),
    key=PARTY.key,
    patched_by="party",
)

PARTY_TOTAL = Table(
    "party_total",
    "One row for each body in each role, over all the names matched to it. Different roles must not be added together",
    (_ROLE, Column("org_id", TEXT, "The body's preferred id"), Column("name", TEXT, "Its name"), *_MENTIONS),
    key=("role", "org_id"),
    reads=(PARTY_MATCH,),
    query="""
        SELECT
            role, match_id AS org_id, min(match_name) AS name, sum(records)::BIGINT AS records, sum(value) AS value,
            min(first_date) AS first_date, max(last_date) AS last_date
        FROM party_match WHERE match_status = 'matched' GROUP BY role, match_id
    """,
)

SUPPLIER_MATCH = Table(
    "supplier_match",
    "One row for each distinct supplier, with the body that it was matched to",
    (_SUPPLIER, *_VERDICT, Column("payee_class", TEXT, ", ".join(f"`{name}`" for name in PAYEE_CLASSES))),
    key=("supplier",),
    patched_by="supplier",
)

_LOOKUP = "`found`, `empty`, `failed` or `not_asked`"

SUPPLIER_COMPANY = Table(
    "supplier_company",
    "One row for each matched body that is a company",
    (
        Column("match_id", TEXT, "The body's preferred id, as in `supplier_match`"),
        _COMPANY_ID,
        Column("number", TEXT, "Company number, eight characters"),
        Column("name", TEXT, "Registered name"),
        Column("category", TEXT, "Legal form, in Companies House's words"),
        Column("status", TEXT, "Status when it was last listed"),
        Column("incorporated", DATE, "Date of incorporation"),
        Column("sic_codes", TEXTS, "Standard Industrial Classification codes"),
        Column("street_address", TEXT, "First line of the registered office", personal=True),
        Column("town", TEXT, "Town of the registered office"),
        Column("postcode", TEXT, "Postcode of the registered office"),
        Column("officers_lookup", TEXT, f"Outcome of asking for its officers: {_LOOKUP}"),
        Column("controllers_lookup", TEXT, f"Outcome of asking who controls it: {_LOOKUP}"),
    ),
    key=("match_id",),
    patched_by="match_id",
)

COMPANY_OFFICER = Table(
    "company_officer",
    "One row for each appointment, past or present, at a company in `supplier_company`",
    (*_PERSON, Column("occupation", TEXT, "Occupation, as filed")),
    patched_by="company_id",
)

COMPANY_CONTROLLER = Table(
    "company_controller",
    "One row for each person with significant control, past or present, of a company in `supplier_company`",
    _PERSON,
    patched_by="company_id",
)

REGISTER_CONTROLLER_COUNT = Table(
    "register_controller_count",
    "Individuals now in control of any company, counted from Companies House's snapshot, once for each company",
    (*_ORIGIN, Column("people", INTEGER, "How many")),
)

MATCH_DECISION = Table(
    "match_decision",
    "One row for each decision that a person made about a supplier or other party; the latest stands",
    (
        Column("supplier", TEXT, "The party, as in `party_match`"),
        Column("verdict", TEXT, "`accept`, `reject` or `undo`"),
        Column("org_id", TEXT, "The id that was accepted"),
        Column("decided_by", TEXT, "Who decided", personal=True),
        Column("decided_at", TIMESTAMP, "When (UTC)"),
    ),
)

MATCH_EVALUATION = Table(
    "match_evaluation",
    "How much was matched: of purchases, overall, for each class of payee and publisher, and to each type of body",
    (
        Column("scope", TEXT, "`purchases`, which leaves out transfers; `overall`, `class`, `publisher` or `type`"),
        Column("name", TEXT, "The class, publisher or type"),
        Column("payments", INTEGER, "Payment lines in the scope; for `type`, all"),
        Column("payments_matched", INTEGER, "Of those, lines matched (for `type`, to a body of that type)"),
        Column("payments_share", FLOAT, "The share matched, from 0 to 1"),
        Column("value", _POUNDS, "Their total in sterling"),
        Column("value_matched", _POUNDS, "Of that, the total matched"),
        Column("value_share", FLOAT, "The share matched"),
        Column("suppliers", INTEGER, "Their distinct suppliers"),
        Column("suppliers_matched", INTEGER, "Of those, suppliers matched"),
        Column("suppliers_share", FLOAT, "The share matched"),
    ),
)

_OUTCOME = (
    Column("error", TEXT, "Why the last try failed, if it did; `results` is then from the try before"),
    Column("asked_at", TIMESTAMP, "When it was last tried (UTC)"),
)

SECOND_OPINION = Table(
    "second_opinion",
    "OpenCorporates' answer for each supplier that it was asked about",
    (
        _SUPPLIER,
        Column("results", pa.list_(pa.struct([("id", TEXT), ("name", TEXT), ("score", FLOAT)])), "Best first"),
        *_OUTCOME,
    ),
    key=("supplier",),
    internal=True,
)

PEOPLE_LOOKUP = Table(
    "people_lookup",
    "The Companies House API's answer for each list of people that it was asked for",
    (
        Column("path", TEXT, "The company's number and the list's name"),
        Column("results", pa.list_(pa.struct(list(COMPANY_OFFICER.arrow))), "The people"),
        *_OUTCOME,
    ),
    key=("path",),
    internal=True,
)

REGISTER_CONTROLLER = Table(
    "register_controller",
    "Every company's persons with significant control, from Companies House's snapshot",
    _PERSON,
    bulk=True,
    internal=True,
)

TABLES = (
    SUPPLIER,
    SUPPLIER_MATCH,
    PARTY_MATCH,
    PARTY_TOTAL,
    SUPPLIER_COMPANY,
    COMPANY_OFFICER,
    COMPANY_CONTROLLER,
    REGISTER_CONTROLLER_COUNT,
    MATCH_DECISION,
    MATCH_EVALUATION,
    PARTY,
    PARTY_CANDIDATE,
    PARTY_CLUSTER,
    SECOND_OPINION,
    PEOPLE_LOOKUP,
    REGISTER_CONTROLLER,
    *dissolved.TABLES,
)
