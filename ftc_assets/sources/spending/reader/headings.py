"""What a column's heading claims that it holds, and how firmly."""

import re
from enum import StrEnum, auto
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA


class ColumnRole(StrEnum):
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
    SIGN = auto()
    """Marks that tell credits from payments."""
    CREDIT = auto()
    """Refunds, in a column of their own."""
    OTHER_FIGURE = auto()
    """VAT, a budget or a balance: money, but not the payment."""
    OTHER = auto()
    """Something known that no payment has a place for, such as the supplier's town."""


class HeadingClaim(NamedTuple):
    role: ColumnRole
    weight: float
    """From 0 to 1. Under `FIRM`, the heading could as well belong to another column or another kind of table."""


FIRM = 0.5

_SUPPLIER = r"(supplier|vendor|payee|merchant|creditor|beneficiary|cyflenwr)s?"
_PAYEE = rf"({_SUPPLIER}|(recipient|contractor|provider|retailer|trader|grantee|counterparty|vend|supp?l?|ap ?ar)s?)"
_MONEY = r"(value|val|total|gross|net|nett|spend|spending|spent|cost|sum|gbp|sterling|expenditure|price)s?"
_NUMBER = r"(number|no|num|nr|ref|reference|id|identifier)s?"
_WITH_OR_WITHOUT = r"(inc\w*|ex|exc\w*|nett?|gross|plus|with|without|less|before|after|and|no)"
_PLACE = r"(site|address|location|country|county|town|city)"
_CENTRE = r"(centre|center|cent|ctr)"
_NOT_MONEY = rf"\b({_NUMBER}|{_CENTRE}|date|code|type|area|cat\w*|desc\w*|name|count|purpose|class\w*|\w*group)\b"
_PAID = r"(paid|pay|paym\w*|pymt|pmt)"
_EXPENSE = r"(expenses?|expenditure|exp|spend)"
_PAYER = r"(body|authority|council|trust)"

# The first pattern found in a heading decides it.
_CLAIMS = [
    (ColumnRole.SUPPLIER_POSTCODE, 1, r"post ?code|postal code"),
    (
        ColumnRole.SIGN,
        1,
        r"^(dr? (or )?cr?|cr dr|debit (or )?credit|credit (or )?debit|s h|sign)( ind\w*| flag| code)?$",
    ),
    (ColumnRole.CREDIT, 1, r"^(credit( note)?s?|cr|refunds?|(paid|money) in)( amount| amt| value| gbp)*$"),
    (ColumnRole.CURRENCY, 1, r"^((invoice|payment|transaction|trans|document|billing) )?(currency|curr|ccy)( code)?$"),
    (ColumnRole.DATE, 0.9, r"\bpay(ment)? run( date|$)|date released"),
    (ColumnRole.DATE, 0.35, r"\b(due|start|end|run|extract|report|order|received|publi\w+|expiry) date"),
    (ColumnRole.DATE, 0.35, r"date ((\w+ )?due|received|publi)"),
    (ColumnRole.DATE, 1, rf"^date (of )?{_PAID}|\b{_PAID} (date|dt)\b|^paid on$"),
    (
        ColumnRole.DATE,
        0.9,
        rf"\b(clear\w*|cheque|check|settle\w+|bacs|{_PAID})\b.*\bdate|\bdate\b.*\b({_PAID}|cleared)\b",
    ),
    (ColumnRole.DATE, 0.8, r"^dates?$|^dyddiad"),
    (ColumnRole.DATE, 0.6, r"\b(inv|invoice|document|doc) date|^date (of )?invoice"),
    (ColumnRole.DATE, 0.7, r"\b(date|dt)\b(?<!to date)|^(posted|cleared)( on)?$"),
    (ColumnRole.DATE, 0.45, r"^(last )?(updated?|created|entered)( on)?$"),
    (ColumnRole.DATE, 0.25, r"^(\w+ )?(month|period)( paid| name| year)?$"),
    (ColumnRole.SUPPLIER_TYPE, 1, rf"\b{_PAYEE} (type|class\w*|size|category$)|^(sme|type of supplier)\b"),
    (ColumnRole.SUPPLIER, 1, rf"^{_SUPPLIER}( s)? name$|^name of (the )?{_SUPPLIER}$"),
    (ColumnRole.SUPPLIER, 0.95, rf"^{_SUPPLIER}$"),
    (ColumnRole.SUPPLIER, 0.7, rf"\b{_PAYEE} (site|parent|group|alt\w*) name"),
    (ColumnRole.SUPPLIER, 0.9, rf"\b{_PAYEE}\b(?!.*\b(category|type|contact)\b).*\bname\b|\bname\b.*\b{_PAYEE}$"),
    (ColumnRole.SUPPLIER, 0.8, rf"^{_PAYEE}$|^(paid|payable|payments?( made)?) to$|\b{_PAYEE} desc(ription)?$"),
    (ColumnRole.SUPPLIER, 0.3, rf"^{_PAYEE} (id|no|number|code|account|ref|reference)$"),
    (ColumnRole.OTHER, 1, rf"\b{_PAYEE}( s)? (vat|{_NUMBER}|{_PLACE}|code|account|group|status|reg\w*|cat\w*)\b"),
    (
        ColumnRole.OTHER,
        1,
        r"\b(vat|tax|company|charity) (reg\w*|number|no|code|rate|status)\b|%|\b(number|no|count) of\b",
    ),
    (
        ColumnRole.OTHER_FIGURE,
        1,
        r"^(sum of |total |\w*rec\w+ |non |invoice |line )*(vat|tax)( amount| amt| value| gbp)*$",
    ),
    (
        ColumnRole.OTHER_FIGURE,
        1,
        rf"^(?!.*{_NOT_MONEY}).*\b(budget|balance$|discount|outstanding|cumulative|running)\b",
    ),
    (ColumnRole.OTHER_FIGURE, 1, r"\b(ytd|to date|unit (price|cost)|quantity|qty)\b"),
    (ColumnRole.OTHER_FIGURE, 1, rf"^(?!.*\b{_WITH_OR_WITHOUT}\b).*(recoverable|\b(vat|retention)\b)"),
    (ColumnRole.OTHER_FIGURE, 1, rf"\b(contract|estimated|annual|order|po|tender)\b.*\b({_MONEY}|amount)( gbp)?$"),
    (ColumnRole.OTHER_FIGURE, 1, r"value of contract"),
    (ColumnRole.AMOUNT, 1, r"^(amount|value|gross|net)\b.*\b(inc\w*|ex\w*|of|in|vat)\b"),
    (ColumnRole.AMOUNT, 1, rf"^(?!.*{_NOT_MONEY}).*\b(amount|amt|amnt|swm)s?\b"),
    (ColumnRole.AMOUNT, 0.9, rf"^(?!.*({_NOT_MONEY}|\b(element|heading|detail|summary)s?\b)).*\b{_MONEY}\b"),
    (
        ColumnRole.AMOUNT,
        0.6,
        r"^(payments?|paid|(paid|money) out|debits?|dr|actuals?|invoiced|eur|usd|(inc|ex)\w* vat)$",
    ),
    (ColumnRole.TRANSACTION_NUMBER, 1, rf"\b(transactions?|trans|tran|txn|trx) {_NUMBER}\b|^transactions?$"),
    (ColumnRole.TRANSACTION_NUMBER, 0.85, r"^(\w+ )?(transaction|trans)$"),
    (ColumnRole.TRANSACTION_NUMBER, 0.9, rf"\b(payment|voucher|document|doc|unique|system|internal|our) {_NUMBER}\b"),
    (
        ColumnRole.TRANSACTION_NUMBER,
        0.8,
        rf"\b(invoice|inv) {_NUMBER}\b|^(ref|reference)( no| number)?$|^(invoice|voucher)$",
    ),
    (
        ColumnRole.TRANSACTION_NUMBER,
        0.4,
        r"^(?!.*\b(order|po|contract|body|project|cost)\b).*\b(ref|reference|document)\b",
    ),
    (ColumnRole.TRANSACTION_NUMBER, 0.4, r"^(transaction|trans) code$|^(cheque|check|journal) (no|number)$"),
    (ColumnRole.SUPPLIER, 0.6, rf"^(?!.*\b(description|invoice|type|category)\b).*\b{_PAYEE}\b"),
    (
        ColumnRole.SUPPLIER,
        0.55,
        r"^(trading|party|third party|business|customer) name$|^trading partner$|^third party$",
    ),
    (ColumnRole.EXPENSE_TYPE, 1, r"\bexpenses? types?\b|^exp type"),
    (ColumnRole.EXPENSE_AREA, 1, rf"\b{_EXPENSE} areas?\b"),
    (ColumnRole.EXPENSE_TYPE, 0.9, rf"\b{_EXPENSE} (category|description|group)"),
    (ColumnRole.EXPENSE_TYPE, 0.9, r"^(gl )?(subjective|nominal|account|nac)( description| desc| name)?$"),
    (ColumnRole.EXPENSE_TYPE, 0.8, r"^(expenditure|spend) type$|^type of (expenditure|spend)|\bcategory$"),
    (ColumnRole.EXPENSE_AREA, 0.9, r"^service( area| label| name| cat\w*)*$|^(directorate|division)( \w+)?$"),
    (ColumnRole.EXPENSE_AREA, 0.9, r"^(business|organisation\w*|service)( \w+)? (area|unit)$"),
    (ColumnRole.EXPENSE_AREA, 0.8, r"^cost centre( name| description| desc)?$|^portfolio$"),
    (ColumnRole.ENTITY, 1, r"^entity$"),
    (ColumnRole.ENTITY, 0.9, rf"^({_PAYER} name|name of {_PAYER}|(local )?authority)$"),
    (ColumnRole.ENTITY, 0.8, r"^(department|departmental|dept)( family)?$"),
    (ColumnRole.DESCRIPTION, 1, r"^descriptions?$|^disgrifiad"),
    (ColumnRole.DESCRIPTION, 0.9, r"\b(descriptions?|narrative|purpose|details?|comments?|summary of)\b|^(\w+ )?text$"),
    (ColumnRole.SUPPLIER, 0.45, r"^(name|company|company name)$"),
    (ColumnRole.SUPPLIER, 0.35, r"\b(entity|organisation) name$|^organisation$"),
]
_PATTERNS = [(re.compile(pattern), HeadingClaim(role, weight)) for role, weight, pattern in _CLAIMS]
_OFTEN_MISSPELT = ["supplier", "amount", "expense", "transaction", "entity", "description", "payment", "department"]
_OFTEN_MISSPELT += ["beneficiary", "vendor", "category", "directorate", "expenditure"]
_RUN_TOGETHER = re.compile(
    r"(supplier|vendor|payment|invoice|transaction|expense|expenditure|department|amount|distribution|gross)(?=[a-z]{2})"
    r"(?!al\b)|(?<=[a-z]{3})(?=(?:date|name|amount|number|value|supplier)\b)|\btrans(?=(?:nos?|ref|id)\b)"
)
_OTHER_TABLES = re.compile(
    r"\b(gifts?|hospitality|meetings?|destination|salary|salaries|job title|grade|headcount|payroll staff|"
    r"prompt payment|workforce|(start|end|expiry) date|contract (start|end)|tender|taxi)\b"
)
_MOST_WORDS = 9


@lru_cache(maxsize=2**14)
def words_of(heading: str) -> str:
    """The heading in plain lower-case words: `6 SuplierName (T)` is `supplier name`."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", heading[:200]).lower()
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
def claim_of(heading: str) -> HeadingClaim | None:
    """What a heading claims, if anything. A remark in brackets counts only where the rest says nothing."""
    for words in dict.fromkeys((words_of(heading.partition("(")[0]), words_of(heading))):
        for pattern, claim in _PATTERNS if words and words.count(" ") < _MOST_WORDS else ():
            if pattern.search(words):
                # Unit4 puts the text of a code beside it, under the same heading with (T).
                is_text = "(T)" in heading and claim.role is ColumnRole.SUPPLIER
                return claim._replace(weight=max(claim.weight, 0.96)) if is_text else claim
    return None


def firm_roles(headings: list[str]) -> set[ColumnRole]:
    """The roles that the headings firmly claim."""
    return {claim.role for claim in map(claim_of, headings) if claim and claim.weight >= FIRM} - {ColumnRole.OTHER}


def listed(headings: list[str]) -> str:
    return ", ".join(repr(heading[:60]) for heading in headings if heading) or "its unnamed columns"


def is_unnamed(heading: str) -> bool:
    """Whether it is blank, a program's default, or too long to be anything but a remark."""
    words = words_of(heading)
    return words in ("", "column", "unnamed", "field") or words.count(" ") >= 5


def names_another_table(text: str) -> bool:
    """Whether the words belong to the tables that are published beside spending: gifts, staff, contracts."""
    return bool(_OTHER_TABLES.search(" ".join(re.findall("[a-z]+", text.lower()))))


def names_grants(headings: list[str]) -> bool:
    """Whether they are the titles of the 360Giving Data Standard."""
    words = set(map(words_of, headings))
    return "amount awarded" in words and any(one.startswith(("recipient org", "funding org")) for one in words)


def names_a_pivot_table(headings: list[str]) -> bool:
    return any(re.match(r"(sum|count) of |row labels", heading.lower()) for heading in headings)
