"""All that a subject in another package may import. These names are kept from one release to the next.

Each is imported when it is first used, so that declaring a table does not load pandas.
"""

import ast
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ftc_assets.errors import FetchError, FtcError
    from ftc_assets.ingestion.collection.declaration import Collection, Inventory, Repeats
    from ftc_assets.ingestion.collection.files import FileResult, HeldFile, ListedFile, ParsedFile
    from ftc_assets.ingestion.downloader import Downloader
    from ftc_assets.ingestion.load import Load
    from ftc_assets.ingestion.lookups import LookUp
    from ftc_assets.ingestion.parts import Part
    from ftc_assets.ingestion.source import Source
    from ftc_assets.pipeline.about import CC0, CC_BY, DAILY, MONTHLY, OGL, WEEKLY, Cadence, Licence
    from ftc_assets.pipeline.step import Run, Step
    from ftc_assets.reading import lists, values
    from ftc_assets.reading.identifiers import digits, org_id, stated_company_number
    from ftc_assets.reading.layout import Layout
    from ftc_assets.reading.rows import Rows
    from ftc_assets.schema.organisations import COMPANY, ORGANISATION
    from ftc_assets.schema.roles import Role
    from ftc_assets.schema.section import PageSection
    from ftc_assets.schema.table import (
        BOOLEAN,
        DATE,
        FLOAT,
        INTEGER,
        LAST_SEEN,
        TEXT,
        TEXTS,
        TIMESTAMP,
        VALIDITY,
        Column,
        Keeps,
        Table,
    )
    from ftc_assets.sources.registers.register import Register, emit_links, emit_organisations
    from ftc_assets.storage.draft import Draft

__all__ = [  # noqa: RUF022
    # Tables, and a body's page
    "Table", "Column", "Keeps", "VALIDITY", "LAST_SEEN", "PageSection", "Role", "ORGANISATION", "COMPANY",
    "TEXT", "TEXTS", "INTEGER", "FLOAT", "BOOLEAN", "DATE", "TIMESTAMP",
    # Sources
    "Source", "Register", "Part", "Layout", "Downloader", "Load", "emit_organisations", "emit_links",
    "Collection", "ListedFile", "HeldFile", "ParsedFile", "FileResult", "Repeats", "Inventory",
    "Licence", "OGL", "CC_BY", "CC0", "Cadence", "DAILY", "WEEKLY", "MONTHLY",
    # Cleaning
    "Rows", "values", "lists", "digits", "org_id", "stated_company_number",
    # Steps
    "Step", "Run", "Draft", "LookUp", "FtcError", "FetchError",
]  # fmt: skip

if not TYPE_CHECKING:
    _HOMES = {
        imported.name: statement.module
        for statement in ast.walk(ast.parse(Path(__file__).read_bytes()))
        if isinstance(statement, ast.ImportFrom)
        for imported in statement.names
    }

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        # Unlike `import_module`, this also loads a name that is a submodule.
        return getattr(__import__(_HOMES[name], fromlist=[name]), name)
