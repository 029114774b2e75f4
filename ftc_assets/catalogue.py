"""Every source and every step of the pipeline, each step after those that it depends on."""

from collections.abc import Iterable
from difflib import get_close_matches

from ftc_assets.errors import FtcError
from ftc_assets.ingestion.source_steps import source_steps
from ftc_assets.linkage import steps as linkage
from ftc_assets.matching.parties import steps as matching
from ftc_assets.pipeline.about import About
from ftc_assets.pipeline.step import Step
from ftc_assets.sources.foerderdatenbank import steps as funding
from ftc_assets.sources.postcodes import steps as postcodes
from ftc_assets.sources.registers.listing import REGISTERS
from ftc_assets.sources.spending import steps as spending

SOURCES: dict[str, About] = {
    source.name: source
    for source in (*REGISTERS, *linkage.SOURCES, *postcodes.SOURCES, *spending.SOURCES, *funding.SOURCES)
}
GROUPS = tuple(dict.fromkeys(source.group for source in SOURCES.values()))
STEPS: tuple[Step, ...] = (
    *(step for register in REGISTERS for step in source_steps(register)),
    *postcodes.STEPS,
    *linkage.STEPS,
    *spending.STEPS,
    *matching.STEPS,
    *funding.STEPS,
)


def find_source(name: str) -> About:
    if name.lower() not in SOURCES:
        close = get_close_matches(name.lower(), [*SOURCES, *GROUPS], n=1)
        hint = f"Did you mean {close[0]}?" if close else f"The sources are: {', '.join(SOURCES)}."
        raise FtcError(f"There is no source called '{name}'. {hint}")
    return SOURCES[name.lower()]


def expand(names: Iterable[str]) -> list[str]:
    """The sources that these source and group names stand for."""
    wanted = {name.lower() if name.lower() in GROUPS else find_source(name).name for name in names}
    return [source.name for source in SOURCES.values() if wanted & {source.name, source.group}]
