"""Reads one spend file for the collection."""

from decimal import Decimal

from pydantic import BaseModel

from ftc_assets.ingestion.collection.files import FileResult, HeldFile, ParsedFile, ReadFiles
from ftc_assets.reading.files import InputFile
from ftc_assets.schema.spending import LEFT_OUT_ROW, PAYMENT_LINE
from ftc_assets.sources.spending.periods import Period, listed_period, named_period
from ftc_assets.sources.spending.reader import NotSpendingError, SpendingReturn, read_return
from ftc_assets.sources.spending.reader.returns import CREDITS, PAYMENTS
from ftc_assets.sources.spending.titles import names_standard_threshold

CARD_STATEMENT = "lists card payments to merchants"

_UNCLEAR_SIGNS = (
    "has only negative amounts, and nothing shows whether they are credit notes or payments: "
    "add it again with `credit notes` or `payments` in its name"
)
_MOST_CREDITS_TO_A_PAYMENT = 0.8


class ReturnFacts(BaseModel, frozen=True):
    """The `facts` of a spend file's result."""

    period: Period | None = None
    titled: Period | None = None
    """The months that its title or name speaks of, whatever its dates."""
    stated_total: Decimal | None = None
    total_agrees: bool | None = None
    negative_lines: int = 0
    """All its lines, if `SpendingReturn.is_negative`."""


def parse_return(file: InputFile, held: HeldFile | None) -> ParsedFile:
    try:
        found = _read(file, held) if held else read_return(file)
    except NotSpendingError as error:
        return ParsedFile(FileResult(outcome="foreign", cause=error.cause))
    if found.is_card_statement and held and held.url and not names_standard_threshold(held.title, held.name):
        return ParsedFile(FileResult(outcome="foreign", cause=CARD_STATEMENT))
    facts = ReturnFacts(
        period=found.period,
        titled=found.titled_period,
        stated_total=found.stated_total,
        total_agrees=found.total_agrees,
        negative_lines=len(found.payments) * found.is_negative,
    ).model_dump(mode="json", exclude_defaults=True)
    if found.has_unclear_signs:
        return ParsedFile(FileResult(outcome="unreadable", cause=_UNCLEAR_SIGNS, facts=facts))
    result = FileResult(
        cause=None if len(found.payments) else "is a nil return",
        notes=found.notes,
        unread_columns=found.unread_columns,
        facts=facts,
    )
    return ParsedFile(result, {PAYMENT_LINE.name: found.payments, LEFT_OUT_ROW.name: found.left_out})


def _read(file: InputFile, held: HeldFile) -> SpendingReturn:
    """A file that was fetched had been listed as spending."""
    return read_return(file, period_by_name(held), held.title, held.hints.get("holds", PAYMENTS if held.url else ""))


def hint_at_credit_notes(files: ReadFiles) -> dict[str, dict[str, str]]:
    """A hint for each file of negative amounts that lies beside a longer one of payments for the same months."""
    if not any(result.facts.get("negative_lines") for _, result in files):
        return {}
    facts = [(file.id, result.records, ReturnFacts.model_validate(result.facts)) for file, result in files]
    paid = [(_MOST_CREDITS_TO_A_PAYMENT * lines, own.period) for _, lines, own in facts if not own.negative_lines]
    return {
        key: {"holds": CREDITS}
        for key, _, own in facts
        if any(0 < own.negative_lines < most and _may_meet(own.period, when) for most, when in paid)
    }


def _may_meet(one: Period | None, other: Period | None) -> bool:
    return not (one and other) or (one.first <= other.last and other.first <= one.last)


def period_by_name(file: HeldFile) -> Period | None:
    return listed_period(file.title, file.name, file.page_title) or named_period(file.hints.get("month", ""))
