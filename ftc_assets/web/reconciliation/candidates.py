"""Answers a batch of queries with the matcher, and people's decisions, that `ftc match` uses."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from ftc_assets.matching.matcher.answers import Answer, Candidate, Matcher, MatchStatus, Query
from ftc_assets.queries.registers import slug_of
from ftc_assets.web.editions import Edition
from ftc_assets.web.labels import one_line_about
from ftc_assets.web.reconciliation.protocol import ANY_ORGANISATION, MAX_CANDIDATES, ReconciliationQuery, as_type
from ftc_assets.web.summaries import TYPES

DEFAULT_LIMIT = 5
ANY_TYPE = {"organization", "organisation", "all", ""}
POSTCODE_PROPERTIES = ("postalCode", "postcode")
ID_PROPERTIES = {"org_id": "", "companyNumber": "GB-COH-", "charityNumber": ""}
"""The properties that name a body outright, each with the prefix that makes an id of its value."""

_CHARITY_SCHEMES = ("GB-CHC-", "GB-SC-", "GB-NIC-")
_NO_SUCH_TYPE = "\0"
_IN_DISPUTE = 0.5


def reconcile(edition: Edition, batch: Mapping[str, ReconciliationQuery], slugs: Collection[str]) -> dict[str, Any]:
    """`slugs` are the types that the endpoint is for, which a query's own type overrides."""
    queries = [
        Query((asked.query or "").strip(), asked.value_of(*POSTCODE_PROPERTIES), types=_titles(edition, asked, slugs))
        for asked in batch.values()
    ]
    limits = [min(int(asked.limit or DEFAULT_LIMIT), MAX_CANDIDATES) for asked in batch.values()]
    answers = edition.matcher.match(queries, max([DEFAULT_LIMIT, *limits]))
    results = {}
    for (key, asked), query, limit, answer in zip(batch.items(), queries, limits, answers, strict=True):
        answer = _with_stated_id(edition.matcher, asked, _as_decided(edition, query, answer))
        is_match = answer.status is MatchStatus.MATCHED
        results[key] = {"result": [_shaped(one, is_match and not n) for n, one in enumerate(answer.candidates[:limit])]}
    return results


def chosen_types(asked: str | list[str] | None, otherwise: Collection[str]) -> Collection[str]:
    slugs = {slug_of(one) for one in ([asked] if isinstance(asked, str) else asked or ())}
    return otherwise if not slugs or slugs & ANY_TYPE else slugs


def _titles(edition: Edition, asked: ReconciliationQuery, slugs: Collection[str]) -> tuple[str, ...]:
    known = edition.summary(TYPES)
    return tuple(title for slug in chosen_types(asked.type, slugs) for title in known.get(slug, [_NO_SUCH_TYPE]))


def _as_decided(edition: Edition, query: Query, answer: Answer) -> Answer:
    if (decided := edition.decided.get(query.name)) is None:
        return answer
    body = edition.matcher.body(decided.match_id) if decided.match_id else None
    fits = body is not None and (not query.types or not set(body.types).isdisjoint(query.types))
    return Answer((replace(body, reason=decided.match_reason),) if body and fits else ())


def _with_stated_id(matcher: Matcher, asked: ReconciliationQuery, by_name: Answer) -> Answer:
    """A number settles which namesake is meant. Where number and name disagree, a person must choose."""
    stated = {
        body.id: body
        for pid, prefix in ID_PROPERTIES.items()
        if (value := asked.value_of(pid))
        for body in matcher.bodies_with(prefix + value.upper().removeprefix(prefix))
        if pid != "charityNumber" or body.id.startswith(_CHARITY_SCHEMES)
    }
    if not stated:
        return by_name
    named = {one.id for one in by_name.candidates}
    agreed = [body for body in stated.values() if not asked.query or body.id in named]
    if len(agreed) == 1:
        return Answer((agreed[0],))
    disputed = [*stated.values(), *(one for one in by_name.candidates if one.id not in stated)]
    return Answer(tuple(replace(one, score=min(one.score, _IN_DISPUTE)) for one in disputed))


def _shaped(candidate: Candidate, is_match: bool) -> dict[str, Any]:
    about = one_line_about(candidate.id, *candidate.types[:1], candidate.postcode)
    return {
        "id": candidate.id,
        "name": candidate.name,
        "description": f"{about}. {candidate.reason}",
        "score": candidate.score,
        "match": is_match,
        # OpenRefine proposes the type that leads most often, and any narrower one would hide the others' matches.
        "type": [ANY_ORGANISATION, *map(as_type, candidate.types)],
    }
