"""OpenCorporates' opinion of the names that the matcher could not place, judged by centgovspend's rules."""

import json
from collections.abc import Callable
from datetime import date
from functools import partial
from http import HTTPStatus

from ftc_assets.errors import FetchError
from ftc_assets.fetching.client import Client
from ftc_assets.ingestion.lookups import LookUp, RefusedError, Row
from ftc_assets.matching import decisions
from ftc_assets.matching.columns import Match
from ftc_assets.matching.matcher.answers import MATCHED_FROM, Candidate, MatchStatus
from ftc_assets.matching.matcher.screening import is_a_bodys_name
from ftc_assets.pipeline.step import Run
from ftc_assets.schema.matching import SECOND_OPINION, SUPPLIER_ROLE
from ftc_assets.storage.draft import Draft

URL = "https://opencorporates.com/reconcile/gb"

_PACE = 33, 100
_ACCEPT_ABOVE, _REJECT_BELOW, _CLEAR_LEAD = 70, 20, 10
_BRITISH = "/companies/gb/"
# Recent clients POST a batch. If that is refused, the older GET of one query is tried.
_NO_BATCHES = HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED
_REFUSALS = {
    HTTPStatus.UNAUTHORIZED: "does not accept FTC_OPENCORPORATES_TOKEN",
    HTTPStatus.FORBIDDEN: "refuses FTC_OPENCORPORATES_TOKEN, whose allowance may be used up",
    HTTPStatus.TOO_MANY_REQUESTS: "says that too many requests were made",
}
_UNPLACED = f"""
    SELECT party FROM party JOIN party_candidate USING (role, party)
    WHERE role = '{SUPPLIER_ROLE.name}' AND rank = 1 AND score < $matched ORDER BY abs(value) DESC, party
"""


def ask_for_opinions(run: Run) -> Draft | None:
    """Names that may be a private person's are never sent."""
    token = run.settings.opencorporates_token
    if token is None or run.offline:
        return None
    unplaced = run.connect().execute(_UNPLACED, {"matched": MATCHED_FROM}).fetchall()
    decided = decisions.standing_in(run.store)
    names = [name for (name,) in unplaced if name not in decided and is_a_bodys_name(name)]
    run.http.keep_quota(URL, *_PACE)
    return LookUp(SECOND_OPINION).update(run, names, partial(_reconcile, run.http, token.get_secret_value()))


def _reconcile(http: Client, token: str, question: Row) -> Row:
    query, key = {"query": question["supplier"], "limit": 3}, {"api_token": token}
    batch = {"queries": json.dumps({"q0": query})}
    reply = http.request("POST", URL, (*_REFUSALS, *_NO_BATCHES), params=key, data=batch)
    if is_single := reply.status_code in _NO_BATCHES:
        reply = http.get(URL, params={"query": json.dumps(query), **key}, accept=tuple(_REFUSALS))
    if not reply.ok:
        raise RefusedError(f"OpenCorporates {_REFUSALS[HTTPStatus(reply.status_code)]} (HTTP {reply.status_code}).")
    try:
        found = [
            {"id": f"GB-COH-{each['id'].partition(_BRITISH)[2]}", "name": each["name"], "score": float(each["score"])}
            for each in (reply.json() if is_single else reply.json()["q0"])["result"]
            if _BRITISH in each["id"]
        ]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise FetchError(f"{URL} answered with something other than a list of candidates.") from None
    return {"results": sorted(found, key=lambda each: -each["score"])}


def verdict(
    results: list[Row], mode: str, first_paid: date | None, body_of: Callable[[str], Candidate | None]
) -> Match | None:
    """What the rules of the mode make of OpenCorporates' candidates; None if they are rejected."""
    known = [(result, body_of(result["id"])) for result in results]
    possible = [
        (r, body) for r, body in known if not (body and body.formed and first_paid and body.formed > first_paid)
    ]
    if not possible:
        return None
    (best, body), *others = possible
    lead = best["score"] - others[0][0]["score"] if others else best["score"]
    is_manual = mode == "manual_verification"
    if best["score"] > _ACCEPT_ABOVE and (is_manual or lead >= _CLEAR_LEAD):
        status = MatchStatus.MATCHED
    elif is_manual and best["score"] >= _REJECT_BELOW:
        status = MatchStatus.REVIEW
    else:
        return None
    org_id, name = (body.id, body.name) if body else (best["id"], best["name"])
    reason = f"OpenCorporates scores {best['name']} {best['score']:g} out of 100, which is not a probability."
    return Match(org_id, name, min(best["score"] / 100, 1.0), status.value, reason)
