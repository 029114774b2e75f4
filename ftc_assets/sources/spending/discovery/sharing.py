"""Turns a link to a viewer, on SharePoint, Google Drive or Office, into the address of the file's bytes."""

import re
from typing import Literal, NamedTuple
from urllib.parse import parse_qs, urlsplit

from ftc_assets.sources.spending.discovery.links import web_address

Form = Literal["spreadsheet", "document", "unknown"]

_SHAREPOINT = re.compile(r"(?P<host>https://[\w-]+\.sharepoint\.com)/:(?P<form>\w):/(?P<area>[rstg])/(?P<path>[^?]+)")
_SHAREPOINT_AREAS = {"s": "/sites", "t": "/teams", "g": ""}
_SHAREPOINT_FORMS: dict[str, Form] = {"x": "spreadsheet", "u": "unknown"}
_DRIVE = re.compile(r"https://drive\.google\.com/(?:file/d/|open\?id=)([\w-]+)")
_SHEETS = re.compile(r"https://docs\.google\.com/spreadsheets/d/([\w-]{3,})")


class SharedFile(NamedTuple):
    url: str
    form: Form


def shared_file(url: str) -> SharedFile | None:
    """The file behind a viewer's address, or None. SharePoint's query is dropped, as one file can have several."""
    if link := _SHAREPOINT.match(url):
        form = _SHAREPOINT_FORMS.get(link["form"], "document")
        if link["area"] == "r":
            return SharedFile(url if "/_layouts/" in url else f"{link['host']}/{link['path']}?download=1", form)
        site, _, token = f"/{link['path']}".rpartition("/")
        site = f"{link['host']}{_SHAREPOINT_AREAS[link['area']]}{site}"
        return SharedFile(f"{site}/_layouts/15/download.aspx?share={token}", form)
    if link := _DRIVE.match(url):
        return SharedFile(f"https://drive.google.com/uc?export=download&id={link[1]}", "unknown")
    if link := _SHEETS.match(url):
        return SharedFile(f"{link[0]}/export?format=xlsx", "spreadsheet")
    parts = urlsplit(url)
    if parts.netloc == "view.officeapps.live.com" and (
        source := web_address(parse_qs(parts.query).get("src", [""])[0])
    ):
        return SharedFile(source, "unknown")
    return None
