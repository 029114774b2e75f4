"""`ftc show`, `ftc search` and `ftc link`."""

from typing import TYPE_CHECKING, Annotated

import typer

from ftc_assets.cli.common import Format, OutputFormat, Sample, day_of, fail, open_store, tell
from ftc_assets.errors import FtcError

if TYPE_CHECKING:
    from ftc_assets.matching.matcher.answers import Matcher
    from ftc_assets.storage.store import Store


def show(
    org_id: Annotated[list[str], typer.Argument(metavar="ID", help="Any of its ids or numbers, however spelt.")],
    on: Annotated[str | None, typer.Option(help="Show its records as they stood at the end of this day (UTC).")] = None,
    form: OutputFormat = Format.TABLE,
    sample: Sample = False,
) -> None:
    """Show one body: its warnings, finances, records, links, relatives, areas, changes and what government paid it."""
    from ftc_assets.cli.profiles import print_profiles
    from ftc_assets.queries.bodies import find_bodies
    from ftc_assets.queries.profile import PROFILE_TABLES, profile
    from ftc_assets.queries.unloaded import unloaded_registers
    from ftc_assets.storage.database import connect

    typed, day = " ".join(org_id), day_of(on, last=True) if on else None
    store = open_store(sample)
    with connect(store, PROFILE_TABLES) as database:
        profiles = [profile(database, body, day) for body in find_bodies(database, typed)]
    if not profiles:
        advice = unloaded_registers(store.manifest(), found=False) or ""
        raise FtcError(f"No organisation has the id '{typed}'. To find one by name, use `ftc search`. {advice}".strip())
    if len(profiles) > 1:
        tell(f"{typed} fits {len(profiles)} bodies.")
    print_profiles(profiles, form)


def search(
    text: Annotated[list[str] | None, typer.Argument(help="Words of a name, their beginnings, or an id.")] = None,
    kind: Annotated[
        list[str] | None, typer.Option("--type", help="Such as registered-charity. May be repeated.")
    ] = None,
    source: Annotated[list[str] | None, typer.Option(help="A register that has it. May be repeated.")] = None,
    area: Annotated[list[str] | None, typer.Option(help="A country, a region or a GSS code. May be repeated.")] = None,
    postcode: Annotated[str | None, typer.Option(help="A postcode, or its first part.")] = None,
    active: Annotated[bool | None, typer.Option("--active/--closed", help="Only live, or only closed, bodies.")] = None,
    cause: Annotated[
        list[str] | None, typer.Option(help="What a charity does, such as animals, or its code. May be repeated.")
    ] = None,
    operates_in: Annotated[
        list[str] | None, typer.Option(help="Where a charity says that it works, such as Kent. May be repeated.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="Bodies on a page.")] = 20,
    page: Annotated[int, typer.Option(min=1, max=10_000_000, help="Which page.")] = 1,
    form: OutputFormat = Format.TABLE,
    sample: Sample = False,
) -> None:
    """Find bodies by present or former name. Word order, accents, letter case and small slips do not matter."""
    from ftc_assets.cli.output import print_records
    from ftc_assets.queries.unloaded import unloaded_registers
    from ftc_assets.search.finder import SEARCH_TABLES, Filters, search
    from ftc_assets.storage.database import connect

    filters = Filters(kind or (), source or (), area or (), postcode, active, cause or (), operates_in or ())
    store, offset = open_store(sample), (page - 1) * limit
    with connect(store, SEARCH_TABLES) as database:
        results = search(database, " ".join(text or ()), filters, limit, offset, lambda: _matcher(store))
    if results.approximate and results.total:
        tell("No name has those words. These are the nearest.")
    hidden = ("types", "income") if form is Format.TABLE else ()
    print_records([{name: value for name, value in hit.items() if name not in hidden} for hit in results.hits], form)
    if results.total > offset + limit and form is Format.TABLE:
        tell(f"These are {offset + 1:,} to {offset + limit:,} of {results.total:,}. For more, add --page {page + 1}.")
    if warning := unloaded_registers(store.manifest(), results.exact, filters.register_names):
        tell(warning)


def _matcher(store: "Store") -> "Matcher":
    from ftc_assets.matching.stored import open_matcher

    return open_matcher(store)


def link(
    ids: Annotated[list[str] | None, typer.Argument(help="Two ids. With none, list the decisions that stand.")] = None,
    same: Annotated[bool, typer.Option("--same", help="They are one body's.")] = False,
    not_same: Annotated[bool, typer.Option("--not-same", help="They are different bodies'.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Withdraw the decision about them.")] = False,
    note: Annotated[str, typer.Option(help="Why, for whoever reads the decision later.")] = "",
    form: OutputFormat = Format.TABLE,
    sample: Sample = False,
) -> None:
    """Record that two ids are, or are not, one body's. The decision outlives every run."""
    from ftc_assets.cli.output import print_records
    from ftc_assets.linkage.decisions import LinkVerdict, standing_decisions
    from ftc_assets.queries.linking import decide
    from ftc_assets.settings import Settings

    given = zip((LinkVerdict.SAME, LinkVerdict.DIFFERENT, LinkVerdict.UNDO), (same, not_same, undo), strict=True)
    match ids or [], [verdict for verdict, chosen in given if chosen]:
        case [], []:
            print_records([one.model_dump(mode="json") for one in standing_decisions(open_store(sample))], form)
        case [a, b], [verdict]:
            tell(decide(Settings.load(sample), a, b, verdict, note))
            tell("Supplier matches and other servers follow at the next `ftc run`.")
        case _:
            fail("Give two ids with one of --same, --not-same and --undo, or give none of these.")
