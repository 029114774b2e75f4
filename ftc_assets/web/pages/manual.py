"""The API's manual, drawn from its OpenAPI description."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from ftc_assets.web.rendering import render

router = APIRouter(include_in_schema=False)


@router.get("/api")
def manual(request: Request) -> Response:
    routes = [
        {"url": url, "method": method.upper(), "parameters": [], **operation}
        for url, operations in sorted(request.app.openapi()["paths"].items())
        for method, operation in operations.items()
    ]
    groups = {tag: [route for route in routes if tag in route["tags"]] for one in routes for tag in one["tags"]}
    return render(request, "manual.html", groups=groups, site=str(request.base_url).rstrip("/"))


@router.get("/docs")
def usual_address() -> Response:
    return RedirectResponse("/api")
