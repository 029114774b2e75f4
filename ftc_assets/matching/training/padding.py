"""Invented companies that crowd a small register as the real five million do."""

import random
from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa

from ftc_assets.matching.matcher.names import normalise

FULL_SIZE = 5_700_000
_BATCH = 100_000


def padding(names: Sequence[str], count: int, taken: Iterable[str] = ()) -> Iterator[pa.Table]:
    """Records that join the start of one company's name to the end of another's.

    No two have the same letters, nor those of a name in `names` or `taken`: a label could not tell them apart.
    """
    chance = random.Random(0)
    starts, ends = [], []
    for name in names:
        words = name.upper().removeprefix("THE ").split()
        if len(words) > 2 and words[-1] in ("LTD", "LIMITED"):
            cut = chance.randint(1, min(2, len(words) - 2))
            starts.append((start := " ".join(words[:cut]), _letters(start)))
            ends.append((end := " ".join(words[cut:]), _letters(end)))
    seen = {hash(_letters(name)) for name in (*names, *taken)}
    made = 0
    while made < count and starts:
        batch: list[str] = []
        for (start, first), (end, last) in zip(
            *(chance.choices(parts, k=_BATCH) for parts in (starts, ends)), strict=True
        ):
            if (letters := hash(first + last)) not in seen and made + len(batch) < count:
                seen.add(letters)
                batch.append(f"{start} {end}")
        if not batch:
            return
        yield pa.table({"id": [f"PAD-{made + number}" for number in range(len(batch))], "name": batch})
        made += len(batch)


def _letters(name: str) -> str:
    return normalise(name)[0].replace(" ", "")
