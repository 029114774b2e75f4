from collections import Counter
from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from ftc_assets.linkage.decisions import IdentityDecision, LinkVerdict
from ftc_assets.linkage.resolution import Claim, resolve

REGISTERS = ("GB-CHC-90", "GB-SC-SC91", "GB-COH-92", "GB-MPR-93", "GB-EDU-94", "GB-UKPRN-95")
IDS = [f"{prefix}000{n}" for prefix in REGISTERS for n in range(4)]
any_pairs = st.lists(st.tuples(st.sampled_from(IDS), st.sampled_from(IDS)).filter(lambda p: p[0] != p[1]), max_size=30)


def components(pairs):
    """By transitive closure, which shares nothing with the product's merging of lists."""
    reach = {a: {a} | {one for pair in pairs if a in pair for one in pair} for a in IDS}
    for middle in IDS:
        for start in IDS:
            if middle in reach[start]:
                reach[start] |= reach[middle]
    return {frozenset(ids) for ids in reach.values()}


def resolved(pairs, decisions=()):
    result = resolve([Claim(*pair) for pair in dict.fromkeys(pairs)], decisions, lambda _: {})
    return result, {frozenset(result.clusters.members(org_id)) for org_id in IDS}


@st.composite
def truthful_pairs(draw):
    """Links among bodies that each have at most one id in a register."""
    bodies = zip(*(draw(st.permutations(IDS[start : start + 4])) for start in range(0, len(IDS), 4)), strict=True)
    return draw(st.lists(st.sampled_from([pair for body in bodies for pair in combinations(body, 2)]), max_size=30))


@settings(max_examples=150)
@given(truthful_pairs())
def test_links_that_do_not_conflict_give_the_connected_components(pairs):
    assert resolved(pairs)[1] == components(pairs)


@settings(max_examples=150)
@given(any_pairs)
def test_any_links_give_the_components_of_those_accepted_and_never_two_ids_of_a_register(pairs):
    result, clusters = resolved(pairs)
    accepted = [pair for pair in pairs if Claim(*pair) not in result.refused | result.parents]
    assert clusters == components(accepted)
    assert all(max(Counter(org_id[:-1] for org_id in cluster).values()) == 1 for cluster in clusters)


@settings(max_examples=150)
@given(any_pairs, any_pairs, any_pairs)
def test_ids_decided_to_differ_are_never_joined_by_any_route(pairs, same, different):
    decisions = [IdentityDecision(a=a, b=b, verdict=LinkVerdict.SAME) for a, b in same]
    decisions += [IdentityDecision(a=a, b=b, verdict=LinkVerdict.DIFFERENT) for a, b in different]
    clusters = resolved(pairs, decisions)[1]
    assert not any({a, b} <= cluster for a, b in different for cluster in clusters)


@given(any_pairs, any_pairs)
def test_ids_decided_to_be_the_same_are_joined_whatever_the_links_say(pairs, same):
    clusters = resolved(pairs, [IdentityDecision(a=a, b=b, verdict=LinkVerdict.SAME) for a, b in same])[1]
    assert all(any({a, b} <= cluster for cluster in clusters) for a, b in same)
