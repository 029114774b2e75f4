"""What it costs to remember one more file, in a collection that holds many."""

import argparse
import hashlib
import tempfile
import time
from datetime import datetime

from ftc_assets.ingestion.collection.files import HeldFile
from ftc_assets.ingestion.collection.holdings import Address, Downloads
from ftc_assets.ingestion.collection.record import appended
from ftc_assets.settings import Settings
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.store import Store

DATASET = "spending/files"
MORE_FILES = 100


def remember(record: Downloads, number: int) -> None:
    digest, at = hashlib.sha256(str(number).encode()).hexdigest(), datetime.fromisoformat("2026-01-01")
    url = f"https://assets.example/media/{digest[:24]}/spend-over-25000-{number}.csv"
    file = HeldFile(
        publisher=f"publisher-{number % 700}",
        name=url.rpartition("/")[2],
        key=f"kept/spending/{digest}.csv",
        sha256=digest,
        size=100_000,
        fetched=at,
        published=at,
        url=url,
        title="Spending over £25,000",
        page_url=f"https://www.example/publications/spending-{number // 12}",
    )
    record.files[file.id] = file
    record.addresses[url] = Address(sha256=digest, validators={"If-None-Match": digest[:32]}, asked_in=at)


def save(store: Store, record: Downloads) -> int:
    """Returns the bytes written."""
    previous = store.prepare().dataset(DATASET)
    with store.scratch() as scratch:
        files = appended(store, previous, record.take_changes(), scratch)
        written = sum(file.stat().st_size for file in scratch.iterdir())
        store.publish(DATASET, Draft("saved", files=files), previous)
    return written


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=100_000)
    files = parser.parse_args().files
    with tempfile.TemporaryDirectory() as home:
        store, record = Store.open(Settings(FTC_HOME=home)), Downloads()
        for number in range(files):
            remember(record, number)
        print(f"The record of {files:,} files: {save(store, record) / 1e6:,.1f} MB")
        began, written = time.process_time(), 0
        for number in range(files, files + MORE_FILES):
            remember(record, number)
            written += save(store, record)
        each = (time.process_time() - began) / MORE_FILES
        print(f"One more file, the mean of {MORE_FILES}: {written / MORE_FILES / 1e3:,.1f} kB, {each:.2f} CPU s")
        began, dataset = time.process_time(), store.manifest().dataset(DATASET)
        Downloads.load(store, dataset)
        print(f"Reading its {len(dataset.files)} segments: {time.process_time() - began:.2f} CPU s")


if __name__ == "__main__":
    main()
