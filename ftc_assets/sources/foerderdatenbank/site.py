"""The publisher's addresses, the ids that derive from them, and its bot protection."""

import hashlib
import re
from typing import Any
from urllib.parse import unquote, urlsplit

from requests import Response
from requests.utils import requote_uri

from ftc_assets.errors import ChallengeError

NAME = "foerderdatenbank"
PUBLISHER = "Bundesministerium für Wirtschaft und Energie"
ROOT = "https://www.foerderdatenbank.de/"
EXPORT_URL = f"{ROOT}FDB/WS/export"
LIST_URL = (
    f"{ROOT}SiteGlobals/FDB/Forms/Suche/Foederprogrammsuche_Formular.html"
    "?submit=Suchen&filterCategories=FundingProgram&sortOrder=dateOfIssue_dt+desc"
)
CHALLENGE = "a challenge page (captcha) from the site's bot protection, which ftc-assets does not try to get round"

_FOLDERS = ("Foerderprogramm/", "Archiv/", "ExternerLink/", "Foerdergeber/")
_CHALLENGE_TITLE = re.compile(rb"(?i)<title[^>]*>[^<]*(radware|shieldsquare)")
_CHALLENGE_HOST = "perfdrive.com"


def page_url(url: str) -> str:
    """Percent-encoded, and without the query or session id that a link may carry."""
    return requote_uri(re.split(r"[?#;]", url)[0])


def id_url_of(url: str) -> str:
    """CorrelAid's rule. A page outside the known folders is named by its whole path, so that it is still unique."""
    path = urlsplit(page_url(url)).path
    within = next((path.partition(folder)[2] for folder in _FOLDERS if folder in path), path.strip("/"))
    return within.replace("/", "-").replace(".html", "").lower()


def id_hash_of(url: str) -> str | None:
    id_url = id_url_of(url)
    return hashlib.md5(id_url.encode(), usedforsecurity=False).hexdigest() if id_url else None


def is_on_site(url: str) -> bool:
    return (urlsplit(url).hostname or "").removeprefix("www.") == "foerderdatenbank.de"


BlockedError = ChallengeError


def is_challenge(content: bytes) -> bool:
    return _CHALLENGE_TITLE.search(content) is not None


def refuse_challenge(reply: Response, stream: bool = False, **_: Any) -> None:
    """A response hook, so that a redirect to the challenge is not even followed."""
    redirected = (urlsplit(reply.headers.get("Location", "")).hostname or "").endswith(_CHALLENGE_HOST)
    may_be_page = not stream or not reply.ok or "html" in reply.headers.get("Content-Type", "")
    if redirected or (may_be_page and is_challenge(reply.content)):
        raise ChallengeError.at(unquote(reply.url), CHALLENGE, reply.status_code)
