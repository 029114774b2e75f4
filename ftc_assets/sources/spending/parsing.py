"""Reads one spend file for the collection."""

from decimal import Decimal

from pydantic import BaseModel

from ftc_assets.ingestion.collection.declaration import ReadFiles
from ftc_assets.ingestion.collection.files import FileResult, HeldFile, ParsedFile
from ftc_assets.reading.files import InputFile
from ftc_assets.schema.spending import LEFT_OUT_ROW, PAYMENT_LINE
from ftc_assets.sources.spending.periods import Period, listed_period, named_period
from ftc_assets.sources.spending.reader import NotSpendingError, SpendingReturn, read_return
from ftc_assets.sources.spending.titles import names_standard_threshold

CARD_STATEMENT = "lists card payments to merchants"

_OF_CREDITS = {"holds": "credit notes"}
_MOST_CREDITS_TO_A_PAYMENT = 0.8


class ReturnFacts(BaseModel, frozen=True):
    """The `facts` of a spend file's result."""

    period: Period | None = None
    titled: Period | None = None
    """The months that its title or name speaks of, whatever its dates."""
    stated_total: Decimal | None = None
    total_agrees: bool | None = None
    is_negative: bool = False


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
        is_negative=found.is_negative,
    )
    result = FileResult(
        cause=None if len(found.payments) else "is a nil return",
        notes=found.notes,
        unread_columns=found.unread_columns,
        facts=facts.model_dump(mode="json", exclude_defaults=True),
    )
    return ParsedFile(result, {PAYMENT_LINE.name: found.payments, LEFT_OUT_ROW.name: found.left_out})


def _read(file: InputFile, held: HeldFile) -> SpendingReturn:
    return read_return(file, period_by_name(held), held.title, _OF_CREDITS.items() <= held.hints.items())


def hint_at_credit_notes(files: ReadFiles) -> dict[str, dict[str, str]]:
    """A hint for each file of negative amounts that lies beside a longer one of payments for the same months.

    Alone, such a file looks just like payments that are written as negative.
    """
    if not any(result.facts.get("is_negative") for _, result in files):
        return {}
    facts = [(file.id, result.records, ReturnFacts.model_validate(result.facts)) for file, result in files]
    paid = [(lines, own.period) for _, lines, own in facts if not own.is_negative]
    return {
        key: _OF_CREDITS
        for key, lines, own in facts
        if own.is_negative
        and any(lines < _MOST_CREDITS_TO_A_PAYMENT * theirs and _may_meet(own.period, when) for theirs, when in paid)
    }


def _may_meet(one: Period | None, other: Period | None) -> bool:
    return not (one and other) or (one.first <= other.last and other.first <= one.last)


def period_by_name(file: HeldFile) -> Period | None:
    return listed_period(file.title, file.name, file.page_title) or named_period(file.hints.get("month", ""))
