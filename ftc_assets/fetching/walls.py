"""Recognises the bot protection that answers in a publisher's place."""

import re
from http import HTTPStatus
from urllib.parse import urlsplit

from requests import Response

CHALLENGE = "a challenge page (captcha) from the site's bot protection"
OPENING_BYTES = 2**16

_CHALLENGE_HOSTS = ("perfdrive.com", "captcha-delivery.com")
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action")
_PAGE = re.compile(rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|!--|html|head|meta|script|title|body)")
_ANY_MARKUP = re.compile(
    rb"(?is)(\xef\xbb\xbf)?\s*<(\?xml.{0,500}<(!doctype )?html|[a-z])|[^,\t\0]{0,200}<(a\s[^>]*href|html)"
)
_VENDORS_TITLE = re.compile(rb"(?i)<title[^>]*>[^<]*(radware|shieldsquare|\| cloudflare|ddos-guard|azure waf)")
_SIGNS = re.compile(
    rb"(?i)<title[^>]*>[^<]*(just a moment|one moment|attention required|access denied|request rejected|verif"
    rb"|security check|pardon our interruption|client challenge|\b(ro)?bot\b)"
    rb"|captcha|awswaf|_cf_chl|challenge-(platform|container|form)|_incapsula_resource|checking your browser"
    rb"|enable javascript and cookies|you(.{1,6}re| are) (a human|human|not a (ro)?bot)"
)
_CONTENT = re.compile(rb"(?i)<a\s|<tr[\s>]")
_MOST_LINKS_AND_ROWS = 5


def is_page(opening: bytes) -> bool:
    """Whether it is HTML, whole or in part, whatever its address and headers say."""
    return bool(_PAGE.match(opening) or _ANY_MARKUP.match(opening))


def is_challenge(opening: bytes) -> bool:
    """Whether it is a wall's page. Ordinary ones carry the same scripts, so those count only on a bare page."""
    if not _PAGE.match(opening):
        return False
    bare = len(opening) < OPENING_BYTES and len(_CONTENT.findall(opening)) <= _MOST_LINKS_AND_ROWS
    return bool(_VENDORS_TITLE.search(opening) or (bare and _SIGNS.search(opening)))


def by_hand(page: str, command: str) -> str:
    """The way forward from a wall."""
    return f"Open {page} in a browser, save the file, and run `{command}`."


def is_being_prepared(reply: Response) -> bool:
    """Whether an API says that it is making the file, as ArcGIS Hub does. A wall's 202 has a page or nothing."""
    return reply.status_code == HTTPStatus.ACCEPTED and "json" in reply.headers.get("Content-Type", "")


def wall_in_headers(reply: Response) -> str | None:
    """What the wall answered with, if the status and headers alone show one."""
    redirected_to = urlsplit(reply.headers.get("Location", "")).hostname or ""
    if redirected_to.endswith(_CHALLENGE_HOSTS) or any(name in reply.headers for name in _CHALLENGE_HEADERS):
        return f"HTTP {reply.status_code} and {CHALLENGE}"
    if reply.status_code == HTTPStatus.ACCEPTED and not is_being_prepared(reply):
        return "HTTP 202 and no file, as bot protection does"
    return None
