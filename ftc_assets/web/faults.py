"""Says what went wrong: as a page to a person, and as JSON to a program."""

import logging
import re
from collections.abc import Mapping
from functools import partial
from http import HTTPStatus
from typing import Any

import duckdb
from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from ftc_assets.errors import SEE_DOCTOR, DamageError, FtcError, StoreError, UnknownIdError
from ftc_assets.queries.unloaded import unknown_id
from ftc_assets.storage.flaws import is_from_a_parquet_reader
from ftc_assets.web.parameters import Current
from ftc_assets.web.rendering import Json, render
from ftc_assets.web.visits import Visit

_FOR_PROGRAMS = re.compile(r"^/reconcile|^/api/|\.json$")
_STATUSES = {StoreError: HTTPStatus.SERVICE_UNAVAILABLE, UnknownIdError: HTTPStatus.NOT_FOUND}

logger = logging.getLogger(__name__)


def explain_faults(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    def refused(request: Request, error: HTTPException) -> Response:
        message = "There is nothing at this address." if error.detail == "Not Found" else error.detail
        return _fault(request, error.status_code, message, error.headers)

    @app.exception_handler(RequestValidationError)
    def invalid(request: Request, error: RequestValidationError) -> Response:
        return _fault(request, HTTPStatus.BAD_REQUEST, describe(error))

    @app.exception_handler(FtcError)
    def failed(request: Request, error: FtcError) -> Response:
        typed = request.path_params.get("org_id") or request.query_params.get("body")
        if typed and isinstance(error, UnknownIdError):
            error = unknown_id(str(error), typed, request.app.state.editions.current.manifest)
        return _fault(request, _STATUSES.get(type(error), HTTPStatus.BAD_REQUEST), str(error))

    @app.exception_handler(duckdb.OutOfMemoryException)
    def overloaded(request: Request, error: duckdb.OutOfMemoryException) -> Response:
        message = "The server is too busy for that. Try again shortly."
        return _fault(request, HTTPStatus.SERVICE_UNAVAILABLE, message, {"Retry-After": "10"})

    @app.exception_handler(DamageError)
    @app.exception_handler(duckdb.Error)
    def unreadable(request: Request, error: Exception) -> Response:
        if not isinstance(error, DamageError | duckdb.IOException) and not is_from_a_parquet_reader(error):
            raise error
        logger.error("%s", error)
        return _fault(request, HTTPStatus.SERVICE_UNAVAILABLE, f"A file of the store cannot be read. {SEE_DOCTOR}")


def keeps_its_form(template: str, **context: Any) -> Any:
    """A route's dependency: after a mistake, its template is drawn with `fault` and this context."""

    async def remember(request: Request, edition: Current) -> None:
        request.state.form = partial(Visit(request, edition).render, template, **context)

    return Depends(remember)


def describe(error: RequestValidationError | ValidationError) -> str:
    """The first few problems, each with where it lies."""
    skipped = int(isinstance(error, RequestValidationError))
    problems = [(".".join(map(str, problem["loc"][skipped:])), problem["msg"]) for problem in error.errors()[:3]]
    return " ".join(f"{place[:100]}: {message}." if place else f"{message}." for place, message in problems)


def _fault(request: Request, status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    response: Response
    if _FOR_PROGRAMS.search(request.url.path):
        response = Json({"success": False, "error": message, "result": None}, status)
    elif hasattr(request.state, "form"):
        response = request.state.form(status, fault=message)
    else:
        response = render(request, "fault.html", status, title=HTTPStatus(status).phrase.capitalize(), message=message)
    response.headers.update(headers or {})
    return response
