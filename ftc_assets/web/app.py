"""The website and its API. Nothing here writes to the store."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from ftc_assets.catalogue import SUBJECTS, declared
from ftc_assets.storage.store import Store
from ftc_assets.web import api, findthatcharity
from ftc_assets.web.editions import Editions
from ftc_assets.web.faults import explain_faults
from ftc_assets.web.pages import funding, groups, manual, organisations, payments, search, sources, spending, uploads
from ftc_assets.web.reconciliation import routes as reconciliation
from ftc_assets.web.rendering import Json
from ftc_assets.web.safety import Safety


def create_app(store: Store, host_names: Collection[str] = (), include_personal: bool = False) -> FastAPI:
    """On loopback it answers only to an address, to `localhost` and to `host_names`."""
    editions = Editions(store, include_personal)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with editions.watched():
            yield

    # FastAPI's own documentation pages load their code from another host.
    app = FastAPI(
        title="ftc-assets",
        version=version("ftc-assets"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        default_response_class=Json,
    )
    app.state.editions = editions
    app.state.menu = declared("routes", "MENU")
    # An org id may hold slashes and dots, so the page that takes any comes after the routes that begin like it.
    for part in (
        reconciliation,
        api,
        findthatcharity,
        search,
        organisations,
        spending,
        payments,
        groups,
        uploads,
        funding,
        sources,
        manual,
    ):
        app.include_router(part.router)
    for router in filter(None, (subject.gives("routes", "router", None) for subject in SUBJECTS)):
        app.include_router(router)
    app.mount("/static", StaticFiles(packages=[("ftc_assets.web", "static")]))
    app.add_middleware(Safety, host_names=host_names)
    explain_faults(app)
    return app
