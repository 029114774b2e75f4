"""What a column's heading says that it holds."""

import re
from enum import StrEnum, auto
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA


class Role(StrEnum):
    AMOUNT = auto()
    DATE = auto()
    SUPPLIER = auto()
    ENTITY = auto()
    EXPENSE_TYPE = auto()
    EXPENSE_AREA = auto()
    DESCRIPTION = auto()
    TRANSACTION_NUMBER = auto()
    SUPPLIER_POSTCODE = auto()
    SUPPLIER_TYPE = auto()
    CURRENCY = auto()
    DEBIT_OR_CREDIT = auto()
    CREDIT = auto()
    """Refunds, in a column of their own."""
    OTHER_FIGURE = auto()
    """VAT, a budget or a balance: money, but not the payment."""


class Meaning(NamedTuple):
    role: Role
    rank: int
    """Among columns of one role, the lowest rank is the best."""


WEAK = 8
"""From this rank on, a heading could as well belong to another kind of table."""
PAYER_OR_PAYEE = Meaning(Role.SUPPLIER, WEAK + 1)
ABOUT_SUPPLIER = Meaning(Role.SUPPLIER, 4)
"""The heading has the word among others, as `Supplier paid` and `Supplier sector` both do."""
SUPPLIER_CODE = Meaning(Role.SUPPLIER, WEAK + 2)

_SUPPLIER = r"(supplier|vendor|payee|merchant|creditor|beneficiary)s?"
_PAYEE = rf"({_SUPPLIER}|(recipient|contractor|provider|retailer|trader|grantee|counterparty|supp?|ap ?ar)s?)"
_MONEY = r"(amount|amt|value|total|gross|net|nett|spend|spending|spent|cost|sum|gbp|sterling|expenditure|price)s?"
_NUMBER = r"(number|no|num|nr|ref|reference|id)"
_WITH_OR_WITHOUT = r"(inc\w*|ex|exc\w*|nett?|gross|plus|with|without|less|before|after|and|no)"
_PLACE = r"(site|address|location|country|county|town|city)"
_CENTRE = r"(centre|center|cent|ctr)"
_NOT_MONEY = rf"\b({_NUMBER}|{_CENTRE}|date|code|type|area|category|description|name|count|purpose|class|\w*group)\b"

# The first pattern found in a heading decides it.
_RULES = [
    (Role.SUPPLIER_POSTCODE, 0, r"post ?code|postal code"),
    (Role.DEBIT_OR_CREDIT, 0, r"^(dr? (or )?cr?|cr dr|debit (or )?credit|credit (or )?debit)( ind\w*| flag| code)?$"),
    (Role.CREDIT, 0, r"^(credit( note)?s?|cr|refunds?|(paid|money) in)( amount| amt| value| gbp)*$"),
    (Role.CURRENCY, 0, r"^((invoice|payment|transaction|trans|document|billing) )?(currency|curr|ccy)( code)?$"),
    (Role.DATE, 1, r"\bpay(ment)? run date|date released"),
    (Role.DATE, WEAK, r"\b(due|start|end|run|extract|report|order|received|publi\w+|expiry) date"),
    (Role.DATE, WEAK, r"date ((\w+ )?due|received|publi)"),
    (Role.DATE, 0, r"^date (of )?(paid|payment)|\b(paid|pay|payments?|pymt|pmt|paymt) (date|dt)\b|^paid on$"),
    (Role.DATE, 1, r"\b(clear\w+|cheque|check|settle\w+|bacs) date|\bdate\b.*\b(paid|cleared)\b"),
    (Role.DATE, 2, r"^dates?$"),
    (Role.DATE, 4, r"\b(inv|invoice|document|doc) date|^date (of )?invoice"),
    (Role.DATE, 3, r"\bdate\b(?<!to date)|^posted$"),
    (Role.DATE, WEAK + 1, r"^((payment|accounting|posting|reporting) )?(month|period)( paid| name| year)?$"),
    (Role.SUPPLIER_TYPE, 0, rf"\b{_PAYEE} (type|class\w*|size|category$)|^(sme|type of supplier)\b"),
    (Role.SUPPLIER, 0, rf"^{_SUPPLIER}( s)? name$|^name of (the )?{_SUPPLIER}$"),
    (Role.SUPPLIER, 1, rf"^{_SUPPLIER}$"),
    (Role.SUPPLIER, 3, rf"\b{_PAYEE} (site|parent|group|alt\w*) name"),
    (Role.SUPPLIER, 2, rf"\b{_PAYEE}\b(?!.*\b(category|type|contact)\b).*\bname\b|\bname\b.*\b{_PAYEE}$"),
    (Role.SUPPLIER, 3, rf"^{_PAYEE}$|^(paid|payable|payments?( made)?) to$|\b{_PAYEE} desc(ription)?$"),
    (*SUPPLIER_CODE, rf"^{_PAYEE} (id|no|number|code|account)$"),
    (None, 0, rf"\b{_PAYEE}( s)? (vat|{_NUMBER}|{_PLACE}|code|account|group|status|reg\w*|cat\w*)\b"),
    (None, 0, r"\b(vat|tax|company|charity) (reg\w*|number|no|code|rate|status)\b|%|\b(number|no) of\b"),
    (Role.OTHER_FIGURE, 0, r"^(sum of |total |\w*rec\w+ |non |invoice |line )*(vat|tax)( amount| amt| value| gbp)*$"),
    (Role.OTHER_FIGURE, 0, rf"^(?!.*{_NOT_MONEY}).*\b(budget|balance$|discount|outstanding|cumulative|running)\b"),
    (Role.OTHER_FIGURE, 0, r"\b(ytd|to date|unit (price|cost))\b"),
    (Role.OTHER_FIGURE, 0, rf"^(?!.*\b{_WITH_OR_WITHOUT}\b).*(recoverable|\b(vat|retention)\b)"),
    (Role.OTHER_FIGURE, 0, rf"\b(contract|estimated|annual|order|po|tender)\b.*\b{_MONEY}( gbp)?$|value of contract"),
    (Role.AMOUNT, 0, r"^(amount|value|gross|net)\b.*\b(inc\w*|ex\w*|of|in)\b"),
    (Role.AMOUNT, 0, rf"^(?!.*{_NOT_MONEY}).*\b(amount|amt)s?\b"),
    (Role.AMOUNT, 1, rf"^(?!.*({_NOT_MONEY}|\b(element|heading|detail|classification)s?\b)).*\b{_MONEY}\b"),
    (Role.AMOUNT, 2, r"^(payments?|paid|(paid|money) out|debits?|dr|actuals?|invoiced|eur|usd|(inc|ex)\w* vat)$"),
    (Role.TRANSACTION_NUMBER, 0, rf"\b(transaction|trans|tran|txn|trx) {_NUMBER}\b|^transactions?$"),
    (Role.TRANSACTION_NUMBER, 1, rf"\b(payment|voucher|document|doc|unique|system|our) {_NUMBER}\b"),
    (Role.TRANSACTION_NUMBER, 2, rf"\b(invoice|inv) {_NUMBER}\b|^(ref|reference)( no| number)?$|^(invoice|voucher)$"),
    (*ABOUT_SUPPLIER, rf"^(?!.*\b(description|invoice|type|category)\b).*\b{_PAYEE}\b"),
    (Role.SUPPLIER, 5, r"^(trading|party|third party|business|customer) name$|^trading partner$|^third party$"),
    (Role.EXPENSE_TYPE, 0, r"\bexpenses? types?\b|^exp type"),
    (Role.EXPENSE_AREA, 0, r"\b(expenses?|expenditure|exp) areas?\b"),
    (Role.EXPENSE_TYPE, 1, r"\b(expenses?|expenditure|spend) (category|description)"),
    (Role.EXPENSE_TYPE, 1, r"^(subjective|nominal|account|nac)( description| name)?$"),
    (Role.EXPENSE_TYPE, 2, r"^(expenditure|spend) type$|^type of (expenditure|spend)|\bcategory$"),
    (Role.EXPENSE_AREA, 1, r"^(service( area| label)?|directorate|division|business (area|unit))$"),
    (Role.EXPENSE_AREA, 2, r"^cost centre( name| description)?$"),
    (Role.ENTITY, 0, r"^entity$"),
    (Role.ENTITY, 1, r"^(body name|name of body|authority|authority name)$"),
    (Role.ENTITY, 2, r"^(department|departmental|dept)( family)?$"),
    (Role.DESCRIPTION, 0, r"^descriptions?$"),
    (Role.DESCRIPTION, 1, r"\b(descriptions?|narrative|purpose|details?|comments?|item text)\b"),
    (Role.SUPPLIER, WEAK, r"^(name|company|company name)$"),
    (*PAYER_OR_PAYEE, r"\b(entity|organisation) name$|^organisation$"),
]
_PATTERNS = [(re.compile(pattern), Meaning(role, rank) if role else None) for role, rank, pattern in _RULES]
_OFTEN_MISSPELT = ["supplier", "amount", "expense", "transaction", "entity", "description", "payment", "department"]
_OFTEN_MISSPELT += ["beneficiary", "vendor"]
_RUN_TOGETHER = re.compile(
    r"(supplier|vendor|payment|invoice|transaction|expense|expenditure|department|amount|distribution|gross)(?=[a-z]{2})"
    r"(?!al\b)|(?<=[a-z]{3})(?=(?:date|name|amount|number|value)\b)"
)
_OTHER_TABLES = re.compile(
    r"\b(gifts?|hospitality|meetings?|destination|salary|salaries|job title|grade|headcount|payroll staff|"
    r"prompt payment|workforce|(start|end|expiry) date|contract (start|end)|tender|taxi)\b"
)


@lru_cache(maxsize=2**14)
def words_of(heading: str) -> str:
    """The heading in plain lower-case words: `6 SuplierName (T)` is `supplier name`."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", heading).lower()
    text = re.sub(r"\(t\)|_x000d_|^\W*\d+\b", " ", text)
    text = re.sub("[£œú\ufffd]", " gbp ", text).replace("€", " eur ").replace("+", " plus ")
    text = _RUN_TOGETHER.sub(lambda found: f"{found[0]} ", text)
    return " ".join(map(_respelt, re.findall(r"[a-z]+|%", text)))


def _respelt(word: str) -> str:
    if len(word) < 5 or word in ("supplied", "supplies", "expensed"):
        return word
    nearest = process.extractOne(word, _OFTEN_MISSPELT, scorer=OSA.distance, score_cutoff=1)
    return nearest[0] if nearest else word


@lru_cache(maxsize=2**14)
def meaning_of(heading: str) -> Meaning | None:
    """A remark in brackets counts only where the rest says nothing, or is about money: `Amount (net of VAT)`."""
    if not heading or len(heading) > 200:
        return None
    for text in (re.sub(r"\(.*", "", heading, flags=re.DOTALL), heading):
        words = words_of(text)
        for pattern, meaning in _PATTERNS if words.count(" ") < 9 else ():
            if pattern.search(words):
                return meaning
    return None


def rank_of(heading: str) -> int:
    meaning = meaning_of(heading)
    return meaning.rank if meaning else WEAK


def listed(headings: list[str]) -> str:
    return ", ".join(repr(heading.strip()) for heading in headings if heading.strip())


def is_unnamed(heading: str) -> bool:
    return words_of(heading) in ("", "column", "unnamed", "field")


def names_another_table(text: str) -> bool:
    """Whether the words belong to the tables that are published beside spending: gifts, staff, contracts."""
    return bool(_OTHER_TABLES.search(" ".join(re.findall("[a-z]+", text.lower()))))
