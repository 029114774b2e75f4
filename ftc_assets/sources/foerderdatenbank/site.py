"""The publisher's addresses, and the ids that derive from them."""

import hashlib
import re
from urllib.parse import urlsplit

from requests.utils import requote_uri

NAME = "foerderdatenbank"
PUBLISHER = "Bundesministerium für Wirtschaft und Energie"
ROOT = "https://www.foerderdatenbank.de/"
EXPORT_URL = f"{ROOT}FDB/WS/export"
LIST_URL = (
    f"{ROOT}SiteGlobals/FDB/Forms/Suche/Foederprogrammsuche_Formular.html"
    "?submit=Suchen&filterCategories=FundingProgram&sortOrder=dateOfIssue_dt+desc"
)

_FOLDERS = ("Foerderprogramm/", "Archiv/", "ExternerLink/", "Foerdergeber/")


def page_url(url: str) -> str:
    """The URL percent-encoded, and without the query or session id that a link may carry."""
    return requote_uri(re.split(r"[?#;]", url)[0])


def id_url_of(url: str) -> str:
    """A page's id, by CorrelAid's rule. One outside the known folders goes by its whole path, so as to be unique."""
    path = urlsplit(page_url(url)).path
    within = next((path.partition(folder)[2] for folder in _FOLDERS if folder in path), path.strip("/"))
    return within.replace("/", "-").replace(".html", "").lower()


def id_hash_of(url: str) -> str | None:
    id_url = id_url_of(url)
    return hashlib.md5(id_url.encode(), usedforsecurity=False).hexdigest() if id_url else None


def is_on_site(url: str) -> bool:
    return (urlsplit(url).hostname or "").removeprefix("www.") == "foerderdatenbank.de"
