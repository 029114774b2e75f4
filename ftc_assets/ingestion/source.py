"""A source that is downloaded whole: its files, how to fetch them and how to read them."""

from collections.abc import Callable
from dataclasses import dataclass

from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.pipeline.about import About
from ftc_assets.schema.table import Table
from ftc_assets.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Source(About):
    parts: tuple[Part, ...]
    """The kinds of file that it has, the main one first."""
    download: Callable[[Downloader], None]
    parse: Callable[[Load], None]
    """Reads the files and emits tables. It never touches the network."""
    tables: tuple[Table, ...]
    """What it may emit. The first holds its records."""
    parser_settings: Callable[[Settings], object] = lambda _: None
    """The settings that `parse` reads. A change to them counts as a change of parser."""

    @property
    def download_step(self) -> str:
        return f"{self.name}/download"

    @property
    def load_step(self) -> str:
        return f"{self.name}/parsed"
