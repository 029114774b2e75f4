"""Reads one file of grants for the collection."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets.ingestion.collection.files import FileResult, HeldFile, ParsedFile
from ftc_assets.reading import values
from ftc_assets.reading.dates import count_orders, parse_date
from ftc_assets.reading.files import InputFile
from ftc_assets.reading.money import count_decimal_marks, named_currency, parse_amount
from ftc_assets.schema.spending import MONEY
from ftc_assets.sources.grants.formats import Columns
from ftc_assets.sources.grants.reduction import stated_grants
from ftc_assets.sources.grants.stated_ids import recipient_ids, register_id
from ftc_assets.sources.grants.tables import GRANT_LINE
from ftc_assets.wording import counted

GOVERNMENT_PREFIX = "360g-cabinetoffice"

_TWO_YEARS = re.compile(r"(?<!\d)(?=(20\d\d)\D{1,4}(?:20)?(\d\d)(?![-/]?\d))")
_AS_STATED = ("id", "title", "description", "programme", "to_individual", "recipient_name", "funder_name", "is_copy")
_PENNY, _TOO_LARGE = Decimal("0.01"), 10**15


def parse_grants(file: InputFile, held: HeldFile | None) -> ParsedFile:
    read, rows = stated_grants(file)
    if not len(rows):
        return ParsedFile(read)
    stated = {name: column.combine_chunks() for name, column in zip(rows.column_names, rows.columns, strict=True)}
    grants = _cleaned(stated, _financial_year([held.title if held else "", *read.facts["titles"], file.name]))
    if grants["amount"].null_count == len(rows):
        raise file.unreadable("has no `Amount Awarded` that can be read")
    days = {*pc.unique(grants["awarded"]).to_pylist(), *map(_day, _distinct(stated["modified"]))}
    # A mistyped year must not make an old edition the newest.
    latest = max((day for day in days if day and not (held and day > held.fetched.date())), default=date.min)
    facts = {"latest": str(latest), "licence_url": read.facts["licence_url"], "copies": stated["is_copy"].true_count}
    result = FileResult(notes=[*read.notes, *_gaps(stated, grants)], facts=facts)
    return ParsedFile(result, {GRANT_LINE.name: pa.table(grants)})


def _currency(text: str) -> str:
    return named_currency(code := unicodedata.normalize("NFKC", text).upper()) or code


def _cleaned(stated: Columns, year: str | None) -> Columns:
    each, dates, sums = values.map_distinct, _distinct(stated["awarded"]), _distinct(stated["amount"])
    day_first, month_first = count_orders((text for text in dates if text[4:5] != "-"), short_years=True)
    with_point, with_comma = count_decimal_marks(sums if "," in "".join(sums) else ())
    org_id, company = recipient_ids(stated)
    is_instalment = pc.starts_with(pc.ascii_lower(stated["id"]), GOVERNMENT_PREFIX)
    return {
        **{name: stated[name] for name in _AS_STATED},
        "position": pa.array(np.arange(1, len(org_id) + 1)),
        "amount": each(stated["amount"], partial(_amount, decimal_comma=with_comma > with_point), MONEY),
        "currency": pc.fill_null(each(stated["currency"], _currency), "GBP"),
        "awarded": each(stated["awarded"], partial(_day, month_first=month_first > day_first), pa.date32()),
        **{
            name: each(stated[name], partial(_time, month_first=month_first > day_first)) for name in ("starts", "ends")
        },
        "register_year": pc.if_else(is_instalment, pa.scalar(year, pa.string()), None),
        "regrant_type": each(stated["regrant_type"], _regrant_type),
        "recipient_postcode": stated["postcode"],
        "recipient_stated_id": stated["recipient_id"],
        "recipient_org_id": org_id,
        "recipient_company_id": pc.if_else(pc.equal(company, org_id), None, company),
        "funder_org_id": each(stated["funder_id"], register_id),
        "managed_by": pc.coalesce(stated["managed_by"], stated["department"]),
        "url": values.on_array(values.url, stated["url"]),
    }


def _gaps(stated: Columns, grants: Columns) -> Iterator[str]:
    for name, title in (("amount", "Amount Awarded"), ("awarded", "Award Date")):
        if grants[name].null_count:
            first = pc.index(grants[name].is_null(), True).as_py()
            example = f"{stated['id'][first]} has {(stated[name][first].as_py() or '')[:40]!r}"
            yield f"Kept, with no readable `{title}`: {counted(grants[name].null_count, 'grant')}. {example}."
    if unstated := stated["currency"].null_count:
        yield f"Taken to be in pounds, with no `Currency`: {counted(unstated, 'grant')}."


def _distinct(texts: pa.Array) -> list[str]:
    return list(pc.unique(texts).drop_null().to_pylist())


@lru_cache(maxsize=2**16)
def _amount(text: str, decimal_comma: bool) -> Decimal | None:
    amount = parse_amount(text, decimal_comma)
    return amount.quantize(_PENNY) if amount is not None and abs(amount) < _TOO_LARGE else None


def _day(text: str, month_first: bool = False) -> date | None:
    """The date. An ISO time keeps the day that it states, whatever its zone."""
    return parse_date(text[:10] if text[4:5] == text[7:8] == "-" else text, month_first, True)


def _time(text: str, month_first: bool) -> str | None:
    day = _day(text, month_first)
    return day.isoformat() if day else text if re.fullmatch(r"\d{4}(-\d\d)?", text) else None


def _regrant_type(text: str) -> str | None:
    return text.upper() if re.fullmatch(r"(?i)FRG0[1-7]0", text) else None


def _financial_year(titles: Iterable[str]) -> str | None:
    years = (pair for title in titles for pair in _TWO_YEARS.findall(title))
    return next((f"{first}-{second}" for first, second in years if (int(first) + 1) % 100 == int(second)), None)
