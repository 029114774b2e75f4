"""What routes ask of a request."""

from datetime import date
from typing import Annotated, TypeVar, get_args

from duckdb import DuckDBPyConnection
from fastapi import Depends, Query, Request
from pydantic import BeforeValidator, Field, StringConstraints

from ftc_assets.errors import FtcError
from ftc_assets.queries.bodies import one_body
from ftc_assets.queries.criteria import Criteria
from ftc_assets.queries.funding import Wanted
from ftc_assets.queries.funding_changes import recently
from ftc_assets.queries.groups import find_group
from ftc_assets.queries.originals import publisher_id
from ftc_assets.queries.spending import Flow, Grouping, Lack, Payee, PaymentFilter, typed_groupings
from ftc_assets.search.finder import Filters
from ftc_assets.settings import Settings
from ftc_assets.web.downloads import FileType
from ftc_assets.web.editions import Edition
from ftc_assets.web.safety import MAX_TEXT
from ftc_assets.web.summaries import PUBLISHERS

MAX_PAGE = 200

Value = TypeVar("Value")

Blankable = Annotated[Value | None, BeforeValidator(lambda given: None if given == "" else given)]
"""A form sends an empty string for a field that was left alone."""
Text = Annotated[str, StringConstraints(max_length=MAX_TEXT, pattern=r"^[^\x00]*$")]
Texts = Annotated[tuple[Text, ...], Field(max_length=50)]
Year = Annotated[int, Field(ge=1, le=9999)]
PageNumber = Annotated[int, Query(ge=1, le=MAX_PAGE, description="The page, from 1")]
Download = Annotated[Blankable[FileType], Query(description="Send the whole list as a file")]


async def _edition(request: Request) -> Edition:
    edition: Edition = request.app.state.editions.current
    return edition


Current = Annotated[Edition, Depends(_edition)]


async def _database(edition: Current) -> DuckDBPyConnection:
    return edition.cursor()


Database = Annotated[DuckDBPyConnection, Depends(_database)]


def _payee(
    database: Database,
    body: Annotated[Blankable[Text], Query(description="Any id of the body that was paid")] = None,
    group: Annotated[Blankable[bool], Query(description="Include all that the body owns today")] = None,
) -> Payee | None:
    if group and not body:
        raise FtcError("`group` needs the id of the group's head, as `body`.")
    return Payee.of(database, find_group(database, body) if group else one_body(database, body)) if body else None


async def _criteria(
    text: Annotated[Blankable[Text], Query(description="Words that must all be found, in any text")] = None,
    first: Annotated[Blankable[Text], Query(alias="from", description="The first day, month or year")] = None,
    last: Annotated[Blankable[Text], Query(alias="to", description="The last day, month or year")] = None,
    least: Annotated[Blankable[Text], Query(alias="min", description="The smallest amount, such as `25k`")] = None,
    financial_year: Annotated[Blankable[Text], Query(description="A year from April, such as `2025-26`")] = None,
) -> Criteria:
    return Criteria.typed(text, first, last, least, financial_year)


Narrowed = Annotated[Criteria, Depends(_criteria)]


def _payer(
    request: Request,
    edition: Current,
    database: Database,
    publisher: Annotated[Blankable[Text], Query(description="The publisher that paid, by id or name")] = None,
) -> str | None:
    if publisher is None or publisher in edition.summary(PUBLISHERS):
        return publisher
    return publisher_id(database, Settings.load(request.app.state.editions.store.sample), publisher)


async def _selection(
    payee: Annotated[Payee | None, Depends(_payee)],
    criteria: Narrowed,
    publisher: Annotated[str | None, Depends(_payer)],
    supplier: Annotated[Blankable[Text], Query(description="The supplier, exactly as published")] = None,
    year: Annotated[Blankable[Year], Query(description="The calendar year")] = None,
    file_id: Annotated[Blankable[Text], Query(description="The file that lists the payments")] = None,
    name: Annotated[Blankable[Text], Query(description="Words of the supplier's name, matched or not")] = None,
    without: Annotated[tuple[Lack, ...], Query(description="Only those with no `supplier`, or no `date`")] = (),
    flow: Annotated[Blankable[Flow], Query(description="Only each `purchase`, or each `transfer`")] = None,
) -> PaymentFilter:
    name = (name or "").strip() or None
    return PaymentFilter(payee, publisher, supplier, year, file_id, name, criteria, without, flow)


async def _groupings(
    by: Annotated[Texts, Query(description=f"Any of: {', '.join(get_args(Grouping))}")] = (),
) -> list[Grouping]:
    return typed_groupings(by)


async def _filters(
    orgtype: Annotated[Texts, Query(description="A type, such as `registered-charity`. May be repeated")] = (),
    source: Annotated[Texts, Query(description="A register, such as `ccew`. May be repeated")] = (),
    location: Annotated[Texts, Query(description="An area's GSS code. May be repeated")] = (),
    postcode: Annotated[Blankable[Text], Query(description="A postcode, or its first part")] = None,
    active: Annotated[Blankable[bool], Query(description="Only live, or only closed, bodies")] = None,
    cause: Annotated[Texts, Query(description="What a charity does, as a label or a code. May be repeated")] = (),
    operates_in: Annotated[Texts, Query(description="Where a charity says that it works. May be repeated")] = (),
) -> Filters:
    given = (tuple(filter(None, values)) for values in (orgtype, source, location, cause, operates_in))
    types, registers, areas, causes, worked_in = given
    return Filters(types, registers, areas, postcode and postcode.strip(), active, causes, worked_in)


def _wanted(
    database: Database,
    region: Annotated[Blankable[Text], Query(description="A state. Nationwide programmes count for each")] = None,
    funding_type: Annotated[Blankable[Text], Query(description="Such as `Zuschuss`")] = None,
    applicant: Annotated[Blankable[Text], Query(description="Such as `Kommune`")] = None,
    area: Annotated[Blankable[Text], Query(description="A subject, such as `Digitalisierung`")] = None,
) -> Wanted:
    return Wanted.of(database, region=region, funding_type=funding_type, applicant=applicant, area=area)


async def _since(
    since: Annotated[Blankable[date], Query(description="From this day (UTC). By default, 30 days ago")] = None,
) -> date:
    return since or recently()


Selected = Annotated[PaymentFilter, Depends(_selection)]
Groupings = Annotated[list[Grouping], Depends(_groupings)]
Filtered = Annotated[Filters, Depends(_filters)]
FundingFilters = Annotated[Wanted, Depends(_wanted)]
IncludeDeleted = Annotated[Blankable[bool], Query(description="Include those no longer listed")]
Against = Annotated[Blankable[Text], Query(description="The other year. By default, the one before")]
Since = Annotated[date, Depends(_since)]
