"""However a name index is shared among segments, it answers as one that was built whole."""

from pathlib import Path
from tempfile import mkdtemp
from unittest import mock

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ftc_assets.matching.matcher import index, writer
from ftc_assets.matching.matcher.evidence import Evidence, id_triggers, triggers_of_change
from ftc_assets.matching.matcher.index import NameIndex, Search
from ftc_assets.matching.parties import name_index
from ftc_assets.pipeline.attempt import run_step
from ftc_assets.pipeline.step import Options
from ftc_assets.settings import Settings
from ftc_assets_tests.support.identity import company, publish, record

NAMES = [f"{place} {kind}" for place in ("HARBOUR", "KESTREL", "LARKSPUR") for kind in ("RESCUE", "YOUTH TRUST")]
IDS = [f"GB-COH-0990000{number}" for number in range(9)]
SEARCHES = [Search(text, "", types) for text in (*NAMES, "RESCUE", "KESTREL HALL") for types in ((), ("School",))]

names = st.sampled_from(NAMES)
details = st.fixed_dictionaries(
    {"name": names},
    optional={
        "alternate_names": st.lists(names, max_size=2),
        "postcode": st.sampled_from(["RG1 9ZQ", "LS1 4AP"]),
        "types": st.sampled_from([["Charity"], ["School"]]),
    },
)
registers = st.dictionaries(st.sampled_from(IDS), details)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(registers, registers, st.dictionaries(st.sampled_from(IDS), details | st.none()), st.sampled_from([3, 3000]))
def test_a_segment_of_changes_gives_the_results_and_evidence_of_a_rebuild(tmp_path_factory, base, own, changes, read):
    folder = Path(mkdtemp(dir=tmp_path_factory.getbasetemp()))

    def built(name, records, *beneath):
        rows = [{"id": key, **each} for key, each in sorted(records.items()) if each]
        withdrawn = [key for key, each in records.items() if not each and len(beneath) > 1]
        writer.build_index([pa.Table.from_pylist(rows, writer.RECORD.arrow)], folder / name, beneath, withdrawn)
        return folder / name

    def outcome(*files):
        opened = NameIndex(*files)
        entries = [opened.with_id(key) for key in IDS]
        return opened.top.names, entries, opened.search(SEARCHES), Evidence(opened).of(SEARCHES)

    lowest = built("base", base)
    middle = built("own", own, lowest)
    patched = lowest, middle, built("changes", changes, lowest, middle)
    with mock.patch.multiple(index, _ROWS_READ=read, _FOUND=3):
        assert outcome(*patched) == outcome(lowest, built("whole", own | changes, lowest))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(registers, registers, st.sampled_from(IDS), details | st.none(), st.sampled_from([1, 3, 6, 3000]))
def test_a_change_alters_only_the_evidence_that_has_one_of_its_triggers(tmp_path_factory, base, own, key, new, read):
    folder = Path(mkdtemp(dir=tmp_path_factory.getbasetemp()))

    def rows(records):
        return pa.Table.from_pylist([{"id": one, **each} for one, each in records if each], writer.RECORD.arrow)

    def opened(name, records, *beneath):
        writer.build_index([rows(sorted(records.items()))], folder / name, beneath)
        found = NameIndex(*beneath, folder / name)
        found.rough_size = 64
        return found

    lowest = opened("base", base)
    before, after = opened("before", own, folder / "base"), opened("after", own | {key: new}, folder / "base")
    with mock.patch.object(index, "_ROWS_READ", read):
        triggers = set(triggers_of_change(after, lowest, rows([(key, own.get(key)), (key, new)])))
        for old, now in zip(Evidence(before).of(SEARCHES), Evidence(after).of(SEARCHES), strict=True):
            assert old == now or not triggers.isdisjoint(old.triggers)
        (stranger,) = Evidence(before).of([Search("ZEBRA QUARRY", "", ())])
    assert triggers.isdisjoint(stranger.triggers)
    assert [one in triggers for one in id_triggers(IDS)] == [one == key and bool(new or key in own) for one in IDS]


def test_only_a_change_that_could_reach_a_searchs_results_changes_its_evidence(tmp_path):
    def outcome(file, name, postcode):
        rows = [{"id": "A", "name": "HARBOUR LANTERN RESCUE"}, {"id": "B", "name": name, "postcode": postcode}]
        writer.build_index([pa.Table.from_pylist(rows, writer.RECORD.arrow)], tmp_path / file, tmp_path / "base")
        opened, searches = NameIndex(tmp_path / "base", tmp_path / file), [Search("HARBOUR LANTERN RESCUE", "", ())]
        return opened.search(searches), Evidence(opened).of(searches)

    strangers = [f"ZQ{number} RESCUE" for number in range(50)]
    writer.build_index([pa.table({"id": strangers, "name": strangers})], tmp_path / "base")
    assert outcome("1", "KESTREL RESCUE", "RG1 9ZQ") == outcome("2", "KESTREL RESCUE", "LS1 4AP")
    near, moved = outcome("3", "HARBOUR LANTERN", "RG1 9ZQ"), outcome("4", "HARBOUR LANTERN", "LS1 4AP")
    assert [one != other for one, other in zip(near, moved, strict=True)] == [True, True]


@pytest.mark.slow
def test_an_index_that_is_built_in_many_batches_is_the_one_that_is_built_in_one(ftc):
    def checksums():
        with ftc.environment():
            assert run_step(name_index.NAME_INDEX, Settings.load(), Options(fresh=True)).summary == "18 names"
        state = ftc.store.manifest().dataset(name_index.NAME_INDEX.name).state
        return state["companies_sha256"], state["sha256"]

    records = [record(key, NAMES[0], alternateName=NAMES[1:2]) for key in IDS]
    publish(ftc, records, companies=[company(key[7:], NAMES[2]) for key in IDS])
    alone = checksums()
    with mock.patch.object(writer, "BATCH_ROWS", 1):
        assert checksums() == alone
