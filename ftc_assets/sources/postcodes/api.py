"""Asks Find that Postcode, or another server like it at PC_URL, about each postcode once."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from typing import Any
from urllib.parse import quote

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock

from ftc_assets import clock
from ftc_assets.errors import FetchError, FtcError, NotFoundError
from ftc_assets.fetching.client import Client
from ftc_assets.pipeline.step import Run
from ftc_assets.reading.rows import Rows
from ftc_assets.schema.postcodes import AREA_KINDS, NORTHERN_IRISH, POSTCODE_ANSWER
from ftc_assets.sources.postcodes.rows import postcode_columns
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import Dataset, fingerprint
from ftc_assets.wording import counted

log = logging.getLogger(__name__)

_ANSWERS = "postcodes/answers"
_UNKNOWN_FOR = timedelta(days=92)
_REQUESTS_AT_ONCE = 4
_FAILURES_IN_A_ROW = 12
_SAVE_EVERY = 2000
# The server keeps `laua` and `ward` only from its loads before late 2025, so they go stale.
_KEYS = {"laua": ("lad", "laua"), "ward": ("wd", "ward"), "bua": ("bua24", "bua22", "bua11")}
_PLAIN = ("dointr", "doterm", "lat", "long")
_COLUMNS = ("pcds", "unknown_to", *_PLAIN, *AREA_KINDS, *(f"{kind}_name" for kind in AREA_KINDS))

Answer = dict[str, Any]


def api_url(run: Run) -> str | None:
    """The API's URL, if this run may ask it."""
    return None if run.options.offline or run.settings.sample else run.settings.pc_url


def ask_about(run: Run, url: str, postcodes: pa.Array) -> str | None:
    """Store an answer for each of the postcodes that has none. Returns what went wrong, if anything did."""
    if "{}" not in url:
        return "PC_URL must have {} where the postcode goes, as in https://findthatpostcode.uk/postcodes/{}.json"
    failures: list[FtcError] = []
    with _turn(run), ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
        wanted = _unanswered(run, url, postcodes)
        answers: list[Answer] = []
        answered = in_a_row = 0
        try:
            for reply in _replies(threads, run.http, url, wanted):
                if isinstance(reply, FtcError):
                    failures.append(reply)
                    if (in_a_row := in_a_row + 1) >= _FAILURES_IN_A_ROW:
                        break
                    continue
                answers.append(reply)
                answered, in_a_row = answered + 1, 0
                if len(answers) >= _SAVE_EVERY:
                    _save(run, answers)
                    log.info("%s: asked about %d of %d postcodes", run.name, answered, len(wanted))
        finally:
            _save(run, answers)
    unanswered = counted(len(wanted) - answered, "postcode")
    return f"the API gave no answer for {unanswered}. {failures[0]}" if failures else None


@contextmanager
def _turn(run: Run) -> Iterator[None]:
    """Registers share postcodes, so those that run side by side ask in turn, and see each other's answers."""
    with FileLock(run.store.folder.workspace / "postcode-api.lock"):
        run.manifest.datasets[_ANSWERS] = run.store.manifest().dataset(_ANSWERS)
        yield


def _unanswered(run: Run, url: str, postcodes: pa.Array) -> list[str]:
    database = run.connect()
    database.register("wanted", pa.table({"postcode": postcodes.unique().drop_null()}))
    standing = "(unknown_to IS NULL OR unknown_to = $api AND asked_at > $doubted) AND (NOT $fresh OR asked_at >= $now)"
    rows = database.execute(
        f"""
        FROM wanted
        ANTI JOIN listed_postcode USING (postcode)
        ANTI JOIN (FROM postcode_answer WHERE {standing}) USING (postcode)
        WHERE $ni OR NOT starts_with(postcode, '{NORTHERN_IRISH}')
        ORDER BY postcode
        """,
        {
            "api": fingerprint(url),
            "doubted": clock.now() - _UNKNOWN_FOR,
            "fresh": run.options.fresh,
            "now": run.options.started_at,
            "ni": run.settings.ni_postcodes,
        },
    )
    return [postcode for (postcode,) in rows.fetchall()]


def _replies(
    threads: ThreadPoolExecutor, http: Client, url: str, postcodes: Sequence[str]
) -> Iterator[Answer | FtcError]:
    for start in range(0, len(postcodes), _FAILURES_IN_A_ROW):
        yield from threads.map(partial(_ask, http, url), postcodes[start : start + _FAILURES_IN_A_ROW])


def _ask(http: Client, url: str, postcode: str) -> Answer | FtcError:
    address = url.replace("{}", quote(postcode))
    try:
        attributes = http.json(address)["data"]["attributes"]
        answer = {"pcds": postcode, **{name: attributes.get(name) for name in _PLAIN}}
        for kind in AREA_KINDS:
            if key := next((key for key in _KEYS.get(kind, (kind,)) if attributes.get(key)), None):
                answer |= {kind: attributes[key], f"{kind}_name": attributes.get(f"{key}_name")}
        return answer
    except NotFoundError:
        return {"pcds": postcode, "unknown_to": fingerprint(url)}
    except FetchError as error:
        return error
    except (KeyError, TypeError, AttributeError):
        return FetchError(f"{address} answered with JSON that has no data.attributes.")


def _save(run: Run, answers: list[Answer]) -> None:
    """Move the answers into the store, so that an interrupted run loses none."""
    if not answers:
        return
    rows = Rows.from_records("PC_URL", _COLUMNS, answers)
    columns = postcode_columns(rows, lambda kind, codes: rows[f"{kind}_name"].mask(codes.isna()))
    new = POSTCODE_ANSWER.conform(pd.DataFrame({**columns, "unknown_to": rows["unknown_to"], "asked_at": clock.now()}))

    def extended(previous: Dataset) -> Draft:
        old = run.store.read(POSTCODE_ANSWER, previous.files_of(POSTCODE_ANSWER))
        # A postcode that the API has forgotten keeps the areas that it had.
        known = old.filter(pc.is_null(old["unknown_to"]))["postcode"].combine_chunks()
        fresh = new.filter(pc.or_(pc.is_null(new["unknown_to"]), pc.invert(pc.is_in(new["postcode"], known))))
        kept = old.filter(pc.invert(pc.is_in(old["postcode"], fresh["postcode"].combine_chunks())))
        return Draft("the API's answers", tables={POSTCODE_ANSWER: [pa.concat_tables([kept, fresh]).combine_chunks()]})

    run.manifest.datasets[_ANSWERS] = run.store.update(_ANSWERS, extended)
    answers.clear()
