"""Asks Find that Postcode, or another server like it at PC_URL, about each postcode once."""

from datetime import timedelta
from functools import partial
from urllib.parse import quote

import pandas as pd
import pyarrow as pa

from ftc_assets.errors import FetchError, NotFoundError
from ftc_assets.fetching.client import Client
from ftc_assets.ingestion.lookups import LookUp, Row
from ftc_assets.pipeline.step import Run
from ftc_assets.reading.rows import Rows
from ftc_assets.schema.postcodes import AREA_KINDS, NORTHERN_IRISH, POSTCODE_ANSWER
from ftc_assets.sources.postcodes.rows import postcode_columns
from ftc_assets.storage.manifest import fingerprint

# The server keeps `laua` and `ward` only from its loads before late 2025, so they go stale.
_KEYS = {"laua": ("lad", "laua"), "ward": ("wd", "ward"), "bua": ("bua24", "bua22", "bua11")}
_PLAIN = ("dointr", "doterm", "lat", "long")
_COLUMNS = ("pcds", "unknown_to", *_PLAIN, *AREA_KINDS, *(f"{kind}_name" for kind in AREA_KINDS))
_UNLISTED = f"""
    FROM wanted ANTI JOIN listed_postcode USING (postcode)
    WHERE $ni OR NOT starts_with(postcode, '{NORTHERN_IRISH}') ORDER BY postcode
"""


def api_url(run: Run) -> str | None:
    """The API's URL, if this run may ask it."""
    return None if run.options.offline or run.settings.sample else run.settings.pc_url


def ask_about(run: Run, url: str, postcodes: pa.Array) -> str | None:
    """Store an answer for each of the postcodes that has none. Returns what went wrong, if anything did."""
    if "{}" not in url:
        return "PC_URL must have {} where the postcode goes, as in https://findthatpostcode.uk/postcodes/{}.json"
    database = run.connect().register("wanted", pa.table({"postcode": postcodes.unique().drop_null()}))
    unlisted = database.execute(_UNLISTED, {"ni": run.settings.ni_postcodes}).fetchall()
    look_up = LookUp(
        POSTCODE_ANSWER,
        dataset="postcodes/answers",
        good_for=timedelta(days=92),
        stands=f"unknown_to IS NULL OR unknown_to = '{fingerprint(url)}' AND recent",
        rationed=False,
        at_once=4,
        tabulate=_tabulate,
    )
    report = look_up.update(run, (postcode for (postcode,) in unlisted), partial(_ask, run.http, url))
    return report.failure if report else None


def _ask(http: Client, url: str, last: Row) -> Row | None:
    address = url.replace("{}", quote(last["postcode"]))
    try:
        attributes = http.json(address)["data"]["attributes"]
        answer = {name: attributes.get(name) for name in _PLAIN}
        for kind in AREA_KINDS:
            if key := next((key for key in _KEYS.get(kind, (kind,)) if attributes.get(key)), None):
                answer |= {kind: attributes[key], f"{kind}_name": attributes.get(f"{key}_name")}
        return answer
    except NotFoundError:
        # A postcode that the API has forgotten keeps the areas that it had.
        return None if last["asked_at"] and not last["unknown_to"] else {"unknown_to": fingerprint(url)}
    except (KeyError, TypeError, AttributeError):
        raise FetchError(f"{address} answered with JSON that has no data.attributes.") from None


def _tabulate(answers: list[Row]) -> pa.Table:
    rows = Rows.from_records("PC_URL", _COLUMNS, [answer | {"pcds": answer["postcode"]} for answer in answers])
    columns = postcode_columns(rows)
    asked_at = [answer["asked_at"] for answer in answers]
    return POSTCODE_ANSWER.conform(pd.DataFrame({**columns, "unknown_to": rows["unknown_to"], "asked_at": asked_at}))
