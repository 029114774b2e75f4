"""A source that is downloaded whole: its files, how to fetch them and how to read them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.pipeline.about import About
from ftc_assets.pipeline.code import code_version
from ftc_assets.pipeline.declared import require_settings
from ftc_assets.reading.files import InputFile
from ftc_assets.schema.table import Table
from ftc_assets.settings import Settings
from ftc_assets.storage.manifest import fingerprint

Reduce = Callable[[InputFile, Path, Settings, str], None]


@dataclass(frozen=True, kw_only=True)
class Source(About):
    parts: tuple[Part, ...]
    """The kinds of file that it has, the main one first."""
    download: Callable[[Downloader], None]
    parse: Callable[[Load], None]
    """Reads the files and emits tables. It never touches the network."""
    reduce: Reduce | None = None
    """Writes what may be stored of a file to a path, given the store's id as a salt. The file itself is not kept."""
    tables: tuple[Table, ...]
    """What it may emit. The first holds its records."""
    settings: tuple[str, ...] = ()
    """The fields of `Settings` that `parse` reads."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_settings(self.settings, self.name)
        if not (self.parts and self.tables) or any(table.query for table in self.tables):
            raise ValueError(f"{self.name} needs at least one part and one table, and none that is a view or a history")

    def parser_version(self, settings: Settings) -> str:
        """Changes with anything but the files that bears on what `parse` emits."""
        chosen = [getattr(settings, name) for name in self.settings]
        return fingerprint(code_version(self.parse), chosen, self.parts, [table.definition for table in self.tables])

    @property
    def main_download(self) -> set[str]:
        """The names of the parts that the publisher's main file can be. Its age is the source's."""
        first = next((part for part in self.parts if not part.by_hand_only), self.parts[0])
        return {part.name for part in self.parts if first.name in (part.name, part.replaces)}

    @property
    def dependent_parts(self) -> set[str]:
        """The names of the parts that only users bring, and that cannot be loaded without the main file."""
        return set() if self.parts[0].by_hand_only else {part.name for part in self.parts if part.by_hand_only}

    @property
    def download_step(self) -> str:
        return f"{self.name}/download"

    @property
    def load_step(self) -> str:
        return f"{self.name}/parsed"
