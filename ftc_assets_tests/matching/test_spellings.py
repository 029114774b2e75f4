import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ftc_assets.matching.matcher.spellings import Spelling, cluster, links


def clusters(*names):
    return cluster([Spelling(*name) if isinstance(name, tuple) else Spelling(name) for name in names])


@pytest.mark.parametrize(
    "names",
    [
        ("Quillby Care Services Ltd", "QUILLBY CARE SVCS LIMITED", "Quillby Care Services"),
        ("Quillby & Sons", "QUILLBY AND SONS 1004522", "004512 - Quillby and Sons"),
        ("Quillby Engineering", "Quillby Enginering"),
        ("QUILLBY INTERNATIONAL CONSTRUCTION LTD", "QUILLBY INTERNATIONAL CONSTRUC"),
        (("Quillby Hall", "LS1 9ZB"), "QUILLBY HALL"),
    ],
)
def test_spellings_of_one_name_are_one_cluster(names):
    assert clusters(*names) == [list(range(len(names)))]


@pytest.mark.parametrize(
    "names",
    [
        ("Quillby Care Ltd", "Quillby Care LLP", "Quillby Care"),
        ("Quillby No 1 Trust", "Quillby No 2 Trust"),
        ("Quillby (1991)", "Quillby (1994)"),
        ("Quillby Northern Homes", "Quillby Southern Homes"),
        ("Tarnwickby Homes", "Tarnwickly Homes"),
        ("Membury Parish Council", "Wembury Parish Council"),
        ("CIPS", "CIP"),
        ("REDACTED", "Redacted"),
        ("Supplier 100001", "Supplier 100002"),
        ("QUILLBY INTERNATIONAL CONSTRUCTION", "QUILLBY INTERNATIONAL CONSTRUCTORS", "QUILLBY INTERNATIONAL CONSTRUC"),
        (("Quillby Hall", "LS1 9ZB"), ("QUILLBY HALL", "YO1 9ZA")),
        (("Quillby Hall", "", "9000001"), ("Quillby Hall", "", "9000002")),
    ],
)
def test_names_that_may_be_different_bodies_stay_apart(names):
    assert clusters(*names) == []


@given(st.lists(st.text(max_size=8) | st.sampled_from(["Quillby Ltd", "QUILLBY", "Quillby plc", "Quill by"])))
def test_clusters_never_overlap_nor_depend_on_the_order(names):
    found = clusters(*names)
    members = [member for group in found for member in group]
    assert len(members) == len(set(members))
    mirrored = [sorted(len(names) - 1 - member for member in group) for group in clusters(*names[::-1])]
    assert sorted(found) == sorted(mirrored)


WORDS = ["Quillby", "Engineering", "Enginering", "International", "Internatonal", "Construction", "Ltd", "plc"]
long_names = st.lists(st.sampled_from(WORDS), min_size=1, max_size=4).map(" ".join)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(long_names | long_names.map(lambda name: name[:25]), max_size=12, unique=True))
def test_names_that_no_link_joins_can_be_clustered_apart(names):
    parts = []
    for name in names:
        joined = [part for part in parts if any(set(links(name)) & set(links(other)) for other in part)]
        parts = [*(part for part in parts if part not in joined), [name, *(one for part in joined for one in part)]]

    def found(some):
        return {frozenset(some[at] for at in group) for group in clusters(*some)}

    assert found(names) == set().union(*map(found, parts))
