"""Judges each claim that two ids are one body's, so that a wrong or shared number never joins strangers."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ftc_assets.ids import PLACEHOLDER_COMPANY_NUMBERS, scheme_of
from ftc_assets.linkage.clusters import Clusters
from ftc_assets.linkage.decisions import IdentityDecision, LinkVerdict
from ftc_assets.linkage.schemes import CHARITIES, COMPANY, COMPANY_STUB, OWNERS, REPEATABLE, SITES, series_of

_PLACEHOLDERS = frozenset(f"{COMPANY}-{number}" for number in PLACEHOLDER_COMPANY_NUMBERS)
_NOT_PART_OF_A_NAME = re.compile(r"\b(?:the|limited|ltd|cio|cic|and)\b|\W")


class Claim(NamedTuple):
    a: str
    b: str
    own: bool = False
    """The register record of `a` says so itself."""
    renamed: bool = False
    """Their register gave the body a new id with its new name."""

    @property
    def ids(self) -> tuple[str, str]:
        return self.a, self.b


class Facts(NamedTuple):
    names: Sequence[str] = ()
    active: bool = False


@dataclass
class Resolution:
    clusters: Clusters
    refused: dict[Claim, str] = field(default_factory=dict)
    parents: dict[Claim, str] = field(default_factory=dict)
    """Claims that are really of ownership, with the owner's id."""
    queried: dict[Claim, str] = field(default_factory=dict)
    """Claims that were accepted, but deserve a look."""


def resolve(
    claims: Sequence[Claim],
    decisions: Sequence[IdentityDecision],
    look_up: Callable[[Collection[str]], Mapping[str, Facts]],
) -> Resolution:
    """Where claims conflict in a way that the facts do not settle, the earlier wins."""
    result = Resolution(Clusters((one.a, one.b) for one in decisions if one.verdict is LinkVerdict.DIFFERENT))
    for one in decisions:
        if one.verdict is LinkVerdict.SAME and (objection := result.clusters.join(one.a, one.b, despite_register=True)):
            result.refused[Claim(one.a, one.b)] = objection
    _join(result, [claim for claim in claims if claim.renamed])

    of_sites = {claim: ends for claim in claims if (ends := _site_and_owner(claim))}
    of_bodies = [claim for claim in claims if claim not in of_sites]
    look_alikes = [claim for claim in of_bodies if _look_alike(claim)]
    contests = _contests(of_bodies, result.clusters)
    facts = look_up(
        {org_id for claim in look_alikes for org_id in claim.ids}
        | {org_id for (shared, _), rivals in contests.items() for org_id in (shared, *rivals)}
    )

    result.refused |= {claim: "the number is a placeholder" for claim in claims if _has_placeholder(claim)}
    for claim in look_alikes:
        if not _names_agree(facts, claim.a, claim.b):
            result.refused[claim] = "the company number only repeats the charity number"
    for (shared, series), rivals in contests.items():
        _settle(result, shared, series, rivals, facts)
    _join(result, of_bodies)
    _find_parents(result, of_sites)
    _join(result, of_sites)
    return result


def _join(result: Resolution, claims: Iterable[Claim]) -> None:
    for claim in claims:
        undecided = claim not in result.refused and claim not in result.parents
        if undecided and (objection := result.clusters.join(claim.a, claim.b, despite_register=claim.renamed)):
            result.refused[claim] = objection


def _has_placeholder(claim: Claim) -> bool:
    return claim.a in _PLACEHOLDERS or claim.b in _PLACEHOLDERS


def _look_alike(claim: Claim) -> bool:
    """Charities often give their own number where a company's is asked for, and some company has that number."""
    charity, company = (claim.a, claim.b) if claim.b.startswith(COMPANY) else (claim.b, claim.a)
    return (
        charity[-5:] == company[-5:]
        and scheme_of(charity) in CHARITIES
        and series_of(company) == COMPANY
        and re.sub(r"^[\D0]+", "", charity) == re.sub(r"^[\D0]+", "", company)
    )


def _site_and_owner(claim: Claim) -> tuple[str, str] | None:
    a, b = scheme_of(claim.a), scheme_of(claim.b)
    if a in SITES and b in OWNERS:
        return claim.a, claim.b
    return (claim.b, claim.a) if b in SITES and a in OWNERS else None


def _contests(claims: Sequence[Claim], clusters: Clusters) -> dict[tuple[str, str], dict[str, list[Claim]]]:
    """For each id and series, where several ids of that series claim it: their claims."""
    first: dict[tuple[str, str], str] = {}
    contests: dict[tuple[str, str], dict[str, list[Claim]]] = {}
    ends = [((claim.a, series_of(claim.b)), (claim.b, series_of(claim.a))) for claim in claims]
    for claim, (on_a, on_b) in zip(claims, ends, strict=True):
        for key, claimant in ((on_a, claim.b), (on_b, claim.a)):
            rival = first.setdefault(key, claimant)
            if rival != claimant and clusters.leader(rival) != clusters.leader(claimant):
                contests[key] = defaultdict(list)
    for claim, (on_a, on_b) in zip(claims, ends, strict=True):
        for key, claimant in ((on_a, claim.b), (on_b, claim.a)):
            if key in contests:
                contests[key][claimant].append(claim)
    return contests


def _settle(
    result: Resolution, shared: str, series: str, rivals: Mapping[str, list[Claim]], facts: Mapping[str, Facts]
) -> None:
    """Give a shared id to the one claimant that stands out, or else to none."""
    listed = ", ".join(sorted(rivals)[:5]) + (", …" if len(rivals) > 5 else "")
    if series in REPEATABLE:
        if series == COMPANY_STUB:
            reason = f"{shared} is linked to more than one company record: {listed}"
            result.queried |= {claim: reason for claims in rivals.values() for claim in claims}
        return

    def merit(rival: str) -> tuple[bool, ...]:
        return (
            result.clusters.leader(rival) == result.clusters.leader(shared),
            any(claim.own and claim.a == shared for claim in rivals[rival]),
            _names_agree(facts, shared, rival),
            facts.get(rival, Facts()).active,
            _heads(facts, rival, rivals),
        )

    best, second = sorted(rivals, key=merit, reverse=True)[:2]
    winner = result.clusters.leader(best) if merit(best) > merit(second) or merit(best)[0] else None
    reason = f"{shared} is claimed by several bodies: {listed}"
    for rival, claims in rivals.items():
        if result.clusters.leader(rival) != winner:
            result.refused |= dict.fromkeys(claims, reason)


def _find_parents(result: Resolution, of_sites: Mapping[Claim, tuple[str, str]]) -> None:
    """An owner is the same body as its only site, and the parent of several."""
    leader = result.clusters.leader
    sites: dict[tuple[str, str], set[str]] = defaultdict(set)
    for site, owner in of_sites.values():
        sites[leader(owner), scheme_of(site)].add(leader(site))
    for claim, (site, owner) in of_sites.items():
        several = len(sites[leader(owner), scheme_of(site)]) > 1
        if several and leader(site) != leader(owner) and claim not in result.refused:
            result.parents[claim] = owner


def _heads(facts: Mapping[str, Facts], head: str, rivals: Iterable[str]) -> bool:
    """Whether the others are named as its branches, as The Open University in Wales is."""
    names = {rival: next(iter(facts.get(rival, Facts()).names), "").casefold() for rival in rivals}
    return all(name.startswith(f"{names[head]} ") for rival, name in names.items() if rival != head)


def _names_agree(facts: Mapping[str, Facts], a: str, b: str) -> bool:
    these, those = (
        {_NOT_PART_OF_A_NAME.sub("", name.casefold()) for name in facts.get(org_id, Facts()).names} for org_id in (a, b)
    )
    return not these.isdisjoint(those)
