"""Finds dissolved companies for the largest unmatched names, and joins them to those that users have added."""

import re
from datetime import date, timedelta
from functools import partial
from http import HTTPStatus

from ftc_assets.errors import FetchError
from ftc_assets.ingestion.lookups import LookUp, Row
from ftc_assets.matching.matcher.names import LONGEST, normalise
from ftc_assets.matching.matcher.readings import without_codes
from ftc_assets.matching.matcher.screening import is_a_bodys_name
from ftc_assets.matching.parties.companies_house import API, ask
from ftc_assets.pipeline.step import Run
from ftc_assets.schema.dissolved import DISSOLVED_COMPANY, DISSOLVED_DOWNLOAD, DISSOLVED_LOOKUP
from ftc_assets.settings import revealed
from ftc_assets.storage.draft import Draft
from ftc_assets.wording import counted

URL = f"{API}/advanced-search/companies"

_LOOK_UP = LookUp(DISSOLVED_LOOKUP, good_for=timedelta(days=365))
_MOST_NAMES = 10_000
_PAGE_SIZE = 500
_CUT_OFF_FROM = 20
_LEGAL_FORM = re.compile(r"\W+(?:LTD|LIMITED|PLC|LLP)\b.*")
_UNMATCHED = f"""
    SELECT name FROM party_match WHERE match_status <> 'matched' AND match_method <> 'person' AND name IS NOT NULL
    GROUP BY name ORDER BY abs(sum(value)) DESC, name LIMIT {_MOST_NAMES}
"""
_KNOWN = """
    WITH found AS (SELECT unnest(results, max_depth := 2) FROM dissolved_lookup UNION BY NAME FROM dissolved_download)
    FROM found ANTI JOIN company USING (id)
    QUALIFY row_number() OVER (PARTITION BY id ORDER BY dissolved DESC, found) = 1
    ORDER BY id
"""


def search_for_dissolved(run: Run) -> Draft | None:
    """Names that may be a private person's are never sent."""
    key = revealed(run.settings.ch_api_key)
    if not key or run.offline or run.settings.sample:
        return None
    names = [name for (name,) in run.connect().execute(_UNMATCHED).fetchall() if is_a_bodys_name(name)]
    words = (_LEGAL_FORM.sub("", " ".join(without_codes(name[:LONGEST]).upper().split())) for name in names)
    return _LOOK_UP.update(run, filter(None, words), partial(_search, run, key))


def _search(run: Run, key: str, question: Row) -> Row:
    """The service gives every name that includes the words. Only those that are the name, or complete it, are kept."""
    words = question["words"]
    reply = ask(run, URL, key, {"company_name_includes": words, "company_status": "dissolved", "size": _PAGE_SIZE})
    if reply.status_code == HTTPStatus.NOT_FOUND:
        return {"results": []}
    try:
        page = reply.json()
        found = [_company(item) for item in (page["items"] if page.get("hits") != 0 else [])]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise FetchError(f"{URL} answered with something other than a list of companies.") from None
    return {"results": [company for company in found if _is_called(company["name"], words)]}


def _company(item: Row) -> Row:
    address = item.get("registered_office_address") or {}
    began, ended = (item.get(field) for field in ("date_of_creation", "date_of_cessation"))
    return {
        "id": f"GB-COH-{item['company_number']}",
        "number": str(item["company_number"]),
        "name": " ".join(item["company_name"].split()),
        "status": "Dissolved",
        "incorporated": date.fromisoformat(began) if began else None,
        "dissolved": date.fromisoformat(ended) if ended else None,
        "town": address.get("locality"),
        "postcode": address.get("postal_code"),
        "sic_codes": list(map(str, item.get("sic_codes") or ())),
    }


def _is_called(name: str, words: str) -> bool:
    theirs, ours = (normalise(text)[0].replace(" ", "") for text in (name, words))
    return theirs == ours or (len(ours) >= _CUT_OFF_FROM and theirs.startswith(ours))


def gather_dissolved(run: Run) -> Draft | None:
    if not (run.manifest.rows(DISSOLVED_LOOKUP) or run.manifest.rows(DISSOLVED_DOWNLOAD) or run.previous.version):
        return None
    companies = run.connect().sql(_KNOWN).to_arrow_table()
    summary = counted(len(companies), "dissolved company", "dissolved companies")
    return Draft(summary, tables={DISSOLVED_COMPANY: [DISSOLVED_COMPANY.conform(companies)]})
