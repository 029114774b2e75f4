"""Takes people out of grants before they are stored."""

import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets.persons.names import Likeness, likeness
from ftc_assets.reading.values import map_distinct

_INDIVIDUAL = r"(?i)^(?:an? )?(?:private |named |anonymous )?individuals?(?: (?:recipient|grant|applicant)s?)?\W*\d*$"
# What goes here goes for good, so "MS Therapy Bedford" and "Miss Macaroon" are left to be matched, or else withheld.
_TITLED = r"^(?:Ms|(?i:mrs?|miss|mx))\.? \S+ \S"
_CARE_OF = r"(?i)[\s,;(-]*\bc/o\b.*"
_EMAIL = r"[\pL\d._%+-]+@[\pL\d-]+(?:\.[\pL\d-]+)+"
_FREE_TEXT = ("title", "description", "recipient_name", "recipient_stated_id")
_OF_A_PERSON = (*_FREE_TEXT, "url", "recipient_postcode", "recipient_org_id", "recipient_company_id")


def without_people(grants: dict[str, pa.Array], stated: dict[str, pa.Array]) -> dict[str, pa.Array]:
    """A grant to an individual keeps its money, dates and funder. No grant keeps an email address or a `c/o` line."""
    grants = dict(grants)
    name = grants["recipient_name"]
    titled = pc.if_else(_has(name, _TITLED), name, None)
    is_titled = pc.fill_null(map_distinct(titled, lambda text: likeness(text) is Likeness.LIKELY, pa.bool_()), False)
    is_person = pc.and_(pc.or_(_has(name, _INDIVIDUAL), is_titled), grants["recipient_org_id"].is_null())
    is_person = pc.or_(is_person, _has(stated["award_type"], "(?i)^individual"))
    is_person = pc.or_(is_person, pc.coalesce(stated["individual_id"], stated["individual_name"]).is_valid())
    if is_person.true_count:
        grants |= {column: pc.if_else(is_person, None, grants[column]) for column in _OF_A_PERSON}
    for column in _FREE_TEXT:
        if b"@" in _bytes_of(grants[column]):
            grants[column] = pc.replace_substring_regex(grants[column], _EMAIL, "(email removed)")
    if b"@" in _bytes_of(grants["url"]):
        grants["url"] = pc.if_else(_has(grants["url"], _EMAIL), None, grants["url"])
    for column in ("recipient_name", "title") if b"c/o" in _bytes_of(name).lower() else ():
        grants[column] = pc.replace_substring_regex(grants[column], _CARE_OF, "")
    return grants | {"to_individual": is_person}


def _has(texts: pa.Array, pattern: str) -> pa.Array:
    return pc.fill_null(pc.match_substring_regex(texts, pattern), False)


def _bytes_of(texts: pa.Array) -> bytes:
    """Searching them all at once costs far less than a pattern on each."""
    return bytes(texts.buffers()[2] or b"")
