"""The tables of awards and their suppliers, and how people see them."""

from functools import partial

from ftc_assets.schema.awards import AwardKind, AwardSide
from ftc_assets.schema.spending import MONEY
from ftc_assets.schema.withholding import CONTRACTOR_ROLE
from ftc_assets.sdk import BOOLEAN, DATE, INTEGER, TEXT, Column, Role, Table

_AWARD_KEY = (
    Column("ocid", TEXT, "The contracting process"),
    Column("award_id", TEXT, "The award, within its process"),
)
_CURRENCY = Column("currency", TEXT, "ISO code")
_AWARDED = Column("awarded", DATE, "The award's date, or else its contract's signing, or else its notice's")
_role = partial(Role, date="awarded", amount="counted_value", currency="currency")
BUYER = _role("buyer", "buyer_name", "buyer_postcode", ("buyer_org_id",))
CONTRACTOR = _role(
    CONTRACTOR_ROLE, "supplier_name", "supplier_postcode", ("supplier_org_id",), stated_by=("buyer_name",)
)
"""`supplier` is the role of those who were paid."""


def _party(word: str) -> tuple[Column, ...]:
    return (
        Column(f"{word}_name", TEXT, f"The {word}'s name, as published"),
        Column(f"{word}_postcode", TEXT, "Its postcode"),
        Column(f"{word}_org_id", TEXT, "The register id that was stated for it or for its PPON, not yet checked"),
        Column(f"{word}_ppon", TEXT, "Its Public Procurement Organisation Number"),
    )


CONTRACT_SUPPLIER = Table(
    "contract_supplier",
    "One row for each supplier of each award in `contract_award`",
    (
        *_AWARD_KEY,
        Column("position", INTEGER, "Its place in the award's list, from 1"),
        *_party("supplier"),
        _AWARDED,
        Column("counted_value", MONEY, "The award's, on its first row alone"),
        _CURRENCY,
    ),
    key=("ocid", "award_id", "position"),
    bulk=True,
    roles=(CONTRACTOR,),
)

CONTRACT_AWARD = Table(
    "contract_award",
    "One row for each award that has a supplier and was not cancelled. Add up `counted_value`, never `value`",
    (
        *_AWARD_KEY,
        Column("service", TEXT, "`Contracts Finder` or `Find a Tender`; null for any other", coded=True),
        Column("title", TEXT, "The award's title, or else the tender's"),
        *_party("buyer"),
        _AWARDED,
        Column("status", TEXT, "`active`, or `pending` until it is signed", coded=True),
        Column("starts", DATE, "The contract's first day"),
        Column("ends", DATE, "Its last day"),
        Column("value", MONEY, "As published: the sum of its contracts' values, or else its own"),
        _CURRENCY,
        Column("counted_value", MONEY, "The value, if it is one supplier's and is counted nowhere else"),
        Column(
            "not_counted",
            TEXT,
            "Why not: `reissue`, `twin`, `no_value`, `placeholder`, `shared` or `same_value`",
            coded=True,
        ),
        Column(
            "counted_ocid",
            TEXT,
            "For a reissue or a twin, the process of the award that counts in its place",
            coded=True,
        ),
        Column("counted_award_id", TEXT, "And that award", coded=True),
        Column("suppliers", INTEGER, "How many suppliers it has, or share its value"),
        Column("framework", BOOLEAN, "Whether the process sets up a framework; Contracts Finder does not say"),
        Column("published", DATE, "The date of the process's latest notice"),
        Column("url", TEXT, "The award's notice, or else its process's record"),
    ),
    key=("ocid", "award_id"),
    bulk=True,
    roles=(BUYER,),
    parties_in=CONTRACT_SUPPLIER,
)

_OF_THE_AWARD = [column for column in CONTRACT_AWARD.columns if column.name not in CONTRACT_SUPPLIER.names]
CONTRACT_LINE = Table(
    "contract_line",
    "`contract_supplier` with its awards' columns, and without reissues and twins",
    (*CONTRACT_SUPPLIER.columns, *_OF_THE_AWARD),
    reads=(CONTRACT_SUPPLIER, CONTRACT_AWARD),
    # Every supplier has its award. An outer join lets DuckDB narrow the suppliers before it reads the awards.
    query=f"""
        SELECT contract_supplier.*, {", ".join(column.name for column in _OF_THE_AWARD)}
        FROM contract_supplier LEFT JOIN contract_award USING (ocid, award_id) WHERE counted_ocid IS NULL
    """,
    internal=True,
)

CONTRACTS = AwardKind(
    name="contracts",
    noun="award",
    lines=CONTRACT_LINE,
    giver=AwardSide("buyer", BUYER),
    receiver=AwardSide("supplier", CONTRACTOR),
    key=CONTRACT_AWARD.key,
    date="awarded",
    amount="counted_value",
    remark="""
        nullif(concat_ws('; ',
            CASE
                WHEN not_counted = 'shared' THEN format(
                    'one of {} suppliers, who share a ceiling of {} {:,.0f}',
                    if(suppliers > 1, suppliers::VARCHAR, 'several'), currency, value::DOUBLE
                )
                WHEN not_counted = 'same_value' THEN 'repeats the value of another lot'
                WHEN not_counted IS NOT NULL THEN
                    concat('no value was given', if(suppliers > 1, format('; one of {} suppliers', suppliers), ''))
                WHEN framework THEN 'the ceiling of a framework'
            END,
            if(status = 'pending', 'not yet signed', NULL)
        ), '')
    """,
    details=("service", "status", "starts", "ends", "suppliers", "not_counted"),
    caveat=(
        "An award is what a contract may cost over its whole term, not money paid, and a ceiling that suppliers share "
        "is in no total. None found does not mean none: small contracts need no notice, some buyers publish late or "
        "never, subcontractors are not named, and Scotland's and Wales's own sites are not read."
    ),
    coverage="""
        SELECT if(
            count(published) = 0,
            format('Nothing is loaded from {}.', service),
            format('The notices from {} run from {} to {}.', service, min(published), max(published))
        )
        FROM (VALUES ('Contracts Finder'), ('Find a Tender')) AS known(service) LEFT JOIN contract_award USING (service)
        GROUP BY service ORDER BY service
    """,
)

TABLES = (CONTRACT_AWARD, CONTRACT_SUPPLIER, CONTRACT_LINE)
AWARD_KINDS = (CONTRACTS,)
SECTIONS = CONTRACTS.sections("Contracts won", "Contracts awarded")
