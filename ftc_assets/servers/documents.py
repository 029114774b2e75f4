"""What the document servers share: a table is loaded whole under another name, then swapped in."""

import inspect
import pkgutil
import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar
from uuid import uuid4

from ftc_assets import clock
from ftc_assets.catalogue import PUBLIC_TABLES
from ftc_assets.errors import ServerError
from ftc_assets.schema.table import Table
from ftc_assets.servers.server import FOREIGN, SET_ASIDE_SUFFIX, Server, Stamp
from ftc_assets.servers.table_state import TableState
from ftc_assets.storage.database import quoted
from ftc_assets.storage.manifest import fingerprint
from ftc_assets.wording import counted

Document: TypeAlias = dict[str, Any]
Item = TypeVar("Item")

_PUBLISHED = (
    *("organisation", "organisation_links", "source", "payment", "supplier_match", "funding_programme"),
    *("finance_year", "body_warning", "classification", "area_of_operation", "ownership", "group_member"),
)
DOCUMENT_TABLES = tuple(table for name, table in PUBLIC_TABLES.items() if name in _PUBLISHED)
_LONGEST_ID_BYTES = 512
_LONGEST_LOAD = timedelta(days=1)
_TIME = "%Y%m%d%H%M%S"


class DocumentServer(Server, Generic[Item]):
    @property
    @abstractmethod
    def _options(self) -> tuple[str | None, object]:
        """The name of the user's function, and whatever else shapes the documents."""

    @abstractmethod
    def _create(self, staging: str, table: Table, stamp: Stamp) -> None: ...

    @abstractmethod
    def _batches(self, state: TableState) -> Iterator[list[Item]]: ...

    @abstractmethod
    def _send(self, staging: str, batch: list[Item]) -> None: ...

    @abstractmethod
    def _finish(self, staging: str, table: Table) -> int:
        """Make it ready for readers, and count its documents."""

    @abstractmethod
    def _swap(self, staging: str, place: str) -> None: ...

    @abstractmethod
    def _set_aside(self, place: str, name: str) -> None: ...

    @abstractmethod
    def _unused(self, prefix: str) -> Iterable[str]:
        """The names that start so, of those that readers are not using."""

    @abstractmethod
    def _drop(self, staging: str) -> None:
        """Delete it, unless it has been swapped in."""

    def _version(self, state: TableState) -> str:
        source = inspect.getsourcefile(inspect.getmodule(self._function) or inspect) if self._function else None
        return fingerprint(state.version, self._options, source and Path(source).read_bytes())

    def _write(self, state: TableState, stamp: Stamp, previous: Stamp | None, fresh: bool) -> str:
        place = self.place_of(state.table)
        prefix = f"ftc-load-{place}-"
        self._drop_abandoned(prefix)
        staging = f"{prefix}{clock.now():{_TIME}}-{uuid4().hex[:8]}"
        try:
            self._create(staging, state.table, stamp)
            sent = self._send_all(staging, self._batches(state))
            if (held := self._finish(staging, state.table)) != sent:
                raise ServerError(f"{sent:,} documents were sent for {place}, but it holds {held:,}. Do ids repeat?")
            if not sent and not state.empty:
                raise ServerError(f"{self._options[0]} returned no document for any row of {state.table.name}")
            if previous == FOREIGN:
                self._set_aside(place, place + SET_ASIDE_SUFFIX)
            self._swap(staging, place)
        except BaseException:
            with suppress(*self.errors):
                self._drop(staging)
            raise
        return f"{counted(sent, 'document')} written"

    def _send_all(self, staging: str, batches: Iterable[list[Item]]) -> int:
        """Sends each batch on another thread while the next is made, and counts the documents."""
        sent = 0
        sending: Future[None] | None = None
        with ThreadPoolExecutor(1) as thread:
            for batch in filter(None, batches):
                if sending:
                    sending.result()
                sending = thread.submit(self._send, staging, batch)
                sent += len(batch)
            if sending:
                sending.result()
        return sent

    def _drop_abandoned(self, prefix: str) -> None:
        cutoff = f"{clock.now() - _LONGEST_LOAD:{_TIME}}"
        for name in self._unused(prefix):
            if (found := re.fullmatch(r"(\d{14})-[0-9a-f]{8}", name.removeprefix(prefix))) and found[1] < cutoff:
                self._drop(name)

    @cached_property
    def _function(self) -> Callable[[str, Document], Document | None] | None:
        name = self._options[0]
        try:
            return pkgutil.resolve_name(name) if name else None
        except (ImportError, AttributeError, ValueError) as error:
            raise ServerError(
                f"the function {name} cannot be imported ({error}). Write it as module:function, and install the "
                "module or put its folder on PYTHONPATH"
            ) from error

    def _customised(self, table: Table, documents: Iterable[Document]) -> Iterator[Document]:
        for document in documents:
            identity = {"_id": document["_id"]} if "_id" in document else {}
            try:
                if (made := self._function(table.name, document) if self._function else document) is not None:
                    yield {**identity, **made}
            except Exception as error:
                record = identity.get("_id", f"a row of {table.name}")
                raise ServerError(f"{self._options[0]} failed on {record} with {error!r}") from error


def document_id(table: Table) -> str:
    """SQL for `_id`. It is null for a table with no key, whose ids are left to the server."""
    if not table.key:
        return "NULL::VARCHAR"
    joined = f"concat_ws('|', {', '.join(map(quoted, table.key))})"
    return f"if(strlen({joined}) BETWEEN 1 AND {_LONGEST_ID_BYTES}, {joined}, sha256({joined}))"


def keeps_id_apart(table: Table) -> bool:
    """Whether its documents have `_id` in place of `id`, as organisations' had in the 2019 scrapers."""
    return table.name == "organisation"
