"""The index normalises names a column at a time, and must read each as a search does."""

import pyarrow as pa
from hypothesis import example, given
from hypothesis import strategies as st

from ftc_assets.matching.matcher.name_columns import normalise_all
from ftc_assets.matching.matcher.names import normalise
from ftc_assets.matching.matcher.vocabulary import FORMS, LAST_WORD_FORMS, SILENT, SPELLINGS

known = st.sampled_from(sorted([*FORMS, *LAST_WORD_FORMS, *SILENT, *SPELLINGS]))
pieces = known | st.text("aSsx1é&.' \n", max_size=6) | st.text(max_size=3)


@given(st.lists(st.lists(pieces, max_size=6).map(" ".join), min_size=1, max_size=8))
@example(["", " ", "x", "Harbour Boats Ltd", "B & Q plc", "GAS", "Cafés SA", "Boats " * 60, "Limited"])
def test_a_column_of_names_is_normalised_as_each_name_is(names):
    texts, forms = normalise_all(pa.array(names))
    assert list(zip(texts.to_pylist(), forms.to_pylist(), strict=True)) == list(map(normalise, names))
