"""`ftc publishers` and `ftc follow`."""

from typing import TYPE_CHECKING, Annotated

import typer

from ftc_assets.cli.common import Format, OutputFormat, Sample, open_store, printable
from ftc_assets.errors import FtcError
from ftc_assets.wording import counted

if TYPE_CHECKING:
    from ftc_assets.ingestion.collection.publishers import PublisherNames
    from ftc_assets.sources.spending.publishers import Publisher
    from ftc_assets.storage.store import Store


def publishers(
    names: Annotated[
        list[str] | None,
        typer.Argument(help="Publishers, or groups such as councils and nhs. By default, those that are followed."),
    ] = None,
    form: OutputFormat = Format.TABLE,
    sample: Sample = False,
) -> None:
    """Who publishes spending, and whether each is blocked, has moved or has gone quiet."""
    from ftc_assets.cli.output import print_records
    from ftc_assets.schema.spending import SPENDING_PUBLISHER
    from ftc_assets.settings import Settings
    from ftc_assets.sources.spending.listing import followed_publishers, publisher_names
    from ftc_assets.sources.spending.publishers import choose_publishers
    from ftc_assets.storage.database import connect, records

    settings, store = Settings.load(sample), open_store(sample)
    followed = {one.id for one in followed_publishers(settings)}
    chosen = choose_publishers(publisher_names(settings, store, store.manifest()), names or (), followed)
    query = "SELECT publisher, state, latest_month, moved_to, problems[1] AS problem FROM spending_publisher"
    looked_at = {row.pop("publisher"): row for row in records(connect(store, [SPENDING_PUBLISHER]), query)}
    unknown = dict.fromkeys(("state", "latest_month", "moved_to", "problem"))
    rows = [
        {"publisher": one.id, "name": one.name, "kind": one.kind, "org_id": one.org_id, "followed": one.id in followed}
        | looked_at.get(one.id, unknown)
        for one in chosen
    ]
    print_records(rows, form)


def follow(
    name: Annotated[str, typer.Argument(help="A publisher, a group, or the id or name of any body in the registers.")],
    pages: Annotated[
        list[str] | None, typer.Argument(metavar="[PAGE]...", help="Where it lists its spend files.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Forget its pages, and stop fetching. Payments stay.")] = False,
) -> None:
    """Fetch a body's spending from now on, in every run."""
    from ftc_assets.settings import Settings
    from ftc_assets.sources.spending.following import give_pages, set_followed
    from ftc_assets.sources.spending.listing import publisher_names
    from ftc_assets.sources.spending.publishers import choose_publishers
    from ftc_assets.storage.store import Store

    settings = Settings.load()
    store = Store.open(settings)
    names = publisher_names(settings, store, store.manifest())
    chosen = [_publisher_or_body(store, names, name)] if pages else choose_publishers(names, [name])
    who = chosen[0].name if len(chosen) == 1 else counted(len(chosen), "publisher")
    if not (pages or undo or any(one.pages or one.organisations for one in chosen)):
        raise FtcError(f"No page is known for {who}. Give the address at which it lists its files.")
    if pages or (undo and len(chosen) == 1):
        give_pages(settings, chosen[0], () if undo else pages or ())
    set_followed(settings, chosen, not undo)
    if undo:
        print(printable(f"Stopped following {who}. The payments stay."))
    else:
        print(printable(f"Following {who}. Every run of spending now looks for new files."))


def _publisher_or_body(store: "Store", names: "PublisherNames", typed: str) -> "Publisher":
    from ftc_assets.queries.bodies import BODY_TABLES, find_bodies
    from ftc_assets.schema.bodies import BODY
    from ftc_assets.sources.spending.publishers import Publisher, described
    from ftc_assets.storage.database import connect, records

    if known := names.find(typed):
        return described(known)
    database = connect(store, [*BODY_TABLES, BODY])
    query = "SELECT id FROM body WHERE lower(name) = lower($name) ORDER BY id LIMIT 5"
    ids = [typed] if find_bodies(database, typed) else [row["id"] for row in records(database, query, name=typed)]
    bodies = [body for org_id in ids for body in find_bodies(database, org_id) if body.name]
    if not bodies:
        hint = names.did_you_mean(typed) or "`ftc search` finds a body's id, once its register is loaded."
        raise FtcError(f"No publisher or registered body has the id or name {typed!r}. {hint}")
    if len(bodies) > 1:
        raise FtcError(f"{typed!r} could be {' or '.join(body.id for body in bodies)}. Give the whole id.")
    body = bodies[0]
    listed = next(filter(None, map(names.find, body.ids)), None)
    return described(listed) if listed else Publisher(id=body.id, name=str(body.name), org_id=body.id)
