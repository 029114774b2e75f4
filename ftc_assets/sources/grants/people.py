"""Takes people out of grants before they are stored."""

import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets.persons.names import Likeness, likeness
from ftc_assets.reading import values
from ftc_assets.sources.grants.formats import Columns
from ftc_assets.sources.grants.stated_ids import recipient_ids

_INDIVIDUAL = r"(?i)^(?:an? )?(?:private |named |anonymous )?individuals?(?: (?:recipient|grant|applicant)s?)?\W*\d*$"
# What goes here goes for good, so "MS Therapy Bedford" and "Miss Macaroon" are left to be matched, or else withheld.
_TITLED = r"^(?:Ms|(?i:mrs?|miss|mx))\.? \S+ \S"
_CARE_OF = r"(?i)[\s,;(-]*\bc/o\b.*"
_EMAIL = r"[\pL\d._%+-]+@[\pL\d-]+(?:\.[\pL\d-]+)+"
_RECIPIENT_IDS = ("recipient_id", "charity_number", "company_number")
_FREE_TEXT = ("title", "description", "recipient_name", *_RECIPIENT_IDS)
_OF_A_PERSON = (*_FREE_TEXT, "url", "postcode")


def without_people(stated: Columns) -> Columns:
    """The grants, of which one to an individual keeps its money, dates and funder, and none an email or `c/o` line."""
    name = values.on_array(values.one_line, stated["recipient_name"])
    grants = stated | {"recipient_name": name, "postcode": values.on_array(values.postcode, stated["postcode"])}
    is_person = pc.coalesce(grants.pop("individual_id"), grants.pop("individual_name")).is_valid()
    is_person = pc.or_(pc.or_(is_person, _has(grants.pop("award_type"), "(?i)^individual")), _names_a_person(grants))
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


def _names_a_person(grants: Columns) -> pa.Array:
    """For each grant, whether its recipient has a person's name and no register's id."""
    names = grants["recipient_name"]
    if not (is_suspect := _has(names, f"{_TITLED}|{_INDIVIDUAL}")).true_count:
        return is_suspect
    suspects = {column: grants[column].filter(is_suspect) for column in ("recipient_name", *_RECIPIENT_IDS)}
    names = suspects["recipient_name"]
    is_likely = values.map_distinct(names, lambda name: likeness(name) is Likeness.LIKELY, pa.bool_())
    is_person = pc.and_(pc.or_(is_likely, _has(names, _INDIVIDUAL)), recipient_ids(suspects)[0].is_null())
    return pc.replace_with_mask(is_suspect, is_suspect, is_person)


def _has(texts: pa.Array, pattern: str) -> pa.Array:
    return pc.fill_null(pc.match_substring_regex(texts, pattern), False)


def _bytes_of(texts: pa.Array) -> bytes:
    """All the texts end to end, which cost far less to search than each does."""
    _, offsets, data = texts.buffers()
    bounds = memoryview(offsets).cast("q")
    return bytes(memoryview(data or b"")[bounds[texts.offset] : bounds[texts.offset + len(texts)]])
