"""How the store names its files. A name holds the file's checksum, and shows that the store made the file."""

import hashlib
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from uuid import uuid4

from ftc_assets import clock
from ftc_assets.storage.manifest import fingerprint

SPARES = "spares"
"""The folder of second copies, of the files that nothing could rebuild."""
STAGED_FOLDERS = ("datasets", f"{SPARES}/datasets")

_STAMP = "%Y%m%dT%H%M%S"
_DIGEST_LENGTH = 24
_STAGED = re.compile(
    r"(?P<head>datasets/.+/(?P<stamp>\d{8}T\d{6})-[0-9a-f]{8}-(?P<size>\d+)-(?P<digest>[0-9a-f]+)(?P<spared>s?))"
    r"-(?P<seal>[0-9a-f]{6})-(?P<name>[^/]+)"
)
_STAGED_IN_FORMAT_1 = re.compile(r"datasets/.+/\d{8}T\d{6}-[0-9a-f]{12}-[^/]+")
_KEPT = re.compile(r"kept/[^/]+/(?P<digest>[0-9a-f]{64})[^/]*")
_DECISION = re.compile(r"decisions/.+/\d{8}T\d{6}\.\d{6}-[0-9a-f]{8}\.json")


@dataclass(frozen=True)
class Checksum:
    digest: str
    """The SHA-256, or its start."""
    size: int | None = None

    def fits(self, file: Path) -> bool:
        return self.size in (None, file.stat().st_size) and sha256_of(file).startswith(self.digest)


def sha256_of(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def staged_key(dataset: str, file: Path, sha256: str, spared: bool) -> str:
    """A new key. Its seal fits only this path, so a user's copy of the file is never taken for the store's own."""
    checksum = f"{file.stat().st_size}-{sha256[:_DIGEST_LENGTH]}"
    head = f"datasets/{dataset}/{clock.now():{_STAMP}}-{uuid4().hex[:8]}-{checksum}{'s' * spared}"
    name = _safe_name(file.name)
    return f"{head}-{_seal(head, name)}-{name}"


def kept_key(source: str, file: Path) -> str:
    return f"kept/{source}/{sha256_of(file)}{_safe_name(file.suffix.lower())}"


def checksum_in(key: str) -> Checksum | None:
    """The checksum that a key holds. One of format 1 has none, unless it is a kept file's."""
    if staged := _STAGED.fullmatch(key):
        return Checksum(staged["digest"], int(staged["size"]))
    return Checksum(kept["digest"]) if (kept := _KEPT.fullmatch(key)) else None


def staged_at(key: str) -> datetime | None:
    """When the store made the file or its original; None if the key does not prove that it did."""
    staged = _STAGED.fullmatch(original_of(key))
    sealed = staged and staged["seal"] == _seal(staged["head"], staged["name"])
    return datetime.strptime(staged["stamp"], _STAMP) if staged and sealed else None


def is_staged(key: str) -> bool:
    return bool(staged_at(key) or _STAGED_IN_FORMAT_1.fullmatch(key))


def is_decision(key: str) -> bool:
    return bool(_DECISION.fullmatch(key))


def promises_spare(key: str) -> bool:
    return bool((staged := _STAGED.fullmatch(key)) and staged["spared"])


def spare_of(key: str) -> str:
    return f"{SPARES}/{key}.spare"


def original_of(key: str) -> str:
    """The key of the file that a spare copies. Any other key is its own original."""
    return key.removeprefix(f"{SPARES}/").removesuffix(".spare") if key.startswith(f"{SPARES}/") else key


def _seal(head: str, name: str) -> str:
    return fingerprint(head, name)[:6]


def _safe_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]+", "_", name)[-80:]
