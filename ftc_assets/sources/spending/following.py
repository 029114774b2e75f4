"""A user's choice of publishers, kept in the store so that every later run, on any machine, follows it."""

from collections.abc import Sequence

from ftc_assets.errors import FtcError
from ftc_assets.settings import Settings
from ftc_assets.sources.spending.discovery.links import Listing, web_address
from ftc_assets.sources.spending.listing import Listings
from ftc_assets.sources.spending.publishers import GIVEN_PAGES, Publisher
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import Dataset
from ftc_assets.storage.store import Store


def give_pages(settings: Settings, publisher: Publisher, pages: Sequence[str]) -> None:
    """They take the place of any that it had. With none, it goes back to those that are listed for it."""
    if wrong := [page for page in pages if not web_address(page)]:
        raise FtcError(f"{wrong[0]!r} is not a web address. Give the whole of it, from https://.")
    given = publisher.model_dump(mode="json", exclude_defaults=True, exclude={"is_on_request", "organisations"})
    entry = given | {"pages": [web_address(page) for page in pages]}
    if publisher.is_department:
        entry["organisations"] = publisher.organisations

    def changed(previous: Dataset) -> Draft:
        others = {key: one for key, one in previous.state.items() if key != publisher.id}
        return Draft("changed by hand", state=others | ({publisher.id: entry} if pages else {}))

    Store.open(settings).update(GIVEN_PAGES, changed)


def set_followed(settings: Settings, publishers: Sequence[Publisher], is_followed: bool) -> None:
    """What was found and fetched for them stays either way."""

    def change(listings: Listings) -> None:
        for key in (one.id for one in publishers if is_followed or one.id in listings.by_publisher):
            listing = listings.by_publisher.get(key, Listing())
            listings.by_publisher[key] = listing.model_copy(update={"stopped": not is_followed})

    Listings.change(Store.open(settings), "spending/listing", change)
