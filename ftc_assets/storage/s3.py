"""The store's files in an S3 bucket, with a local copy of those that this machine has needed."""

import random
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

from ftc_assets.errors import MissingExtraError, StoreError
from ftc_assets.settings import Settings, revealed
from ftc_assets.storage.folder import LocalFolder
from ftc_assets.storage.keys import STAGED_FOLDERS
from ftc_assets.storage.manifest import fingerprint
from ftc_assets.storage.scratch import scratch_folder

try:
    import boto3
    import botocore.config
    import botocore.exceptions
    import botocore.session
except ImportError:
    raise MissingExtraError("S3", "s3") from None

_MISSING = {"NoSuchKey", "404"}
_OVERTAKEN = {"PreconditionFailed", "ConditionalRequestConflict", *_MISSING}
_SWAP_TRIES = 60
_SECONDS_BETWEEN_PRUNES = 600


class S3Folder:
    """A `Folder` in a bucket. Its local copies never go stale, as files never change, and are pruned to match it."""

    def __init__(self, url: str, settings: Settings) -> None:
        self.url = url.rstrip("/")
        self._bucket, _, prefix = self.url.partition("://")[2].partition("/")
        self._prefix = f"{prefix}/" if prefix else ""
        self._client = _client(settings)
        self.workspace = settings.workspace.expanduser().absolute() / fingerprint(settings.aws_endpoint_url, self.url)
        self._copies = LocalFolder(self.workspace / "copies")
        self._next_prune = 0.0

    def read(self, key: str) -> bytes | None:
        return self._read_tagged(key)[0]

    def swap(self, key: str, change: Callable[[bytes | None], bytes]) -> None:
        self._require_conditional_writes()
        for tried in range(_SWAP_TRIES):
            content, tag = self._read_tagged(key)
            if self._put_if(key, change(content), tag):
                return
            time.sleep(random.uniform(0, min(2, 0.02 * 2**tried)))
        raise StoreError(f"Other runs keep changing {self.url}/{key}. Try again when they have finished.")

    def put(self, file: Path, key: str) -> None:
        self.upload(file, key)
        self._keep_copy(file, key)

    def upload(self, file: Path, key: str) -> None:
        """Copy a file to the bucket, in place of any of that name."""
        with self._explained():
            self._client.upload_file(str(file), self._bucket, self._prefix + key)

    def local(self, key: str) -> Path:
        copy = self._copies.local(key)
        if not copy.exists():
            with scratch_folder(self.workspace / "scratch") as scratch, self._explained(ignoring=_MISSING):
                self._client.download_file(self._bucket, self._prefix + key, str(scratch / "download"))
                self._keep_copy(scratch / "download", key)
        return copy

    def keys(self, prefix: str) -> list[str]:
        return sorted(self._listing(prefix))

    def sizes(self, keys: Collection[str]) -> dict[str, int]:
        listings = map(self._listing, {key.partition("/")[0] for key in keys})
        listed = {key: size for listing in listings for key, size in listing.items()}
        return {key: listed[key] for key in keys if key in listed}

    def delete(self, keys: Iterable[str]) -> None:
        for key in keys:
            with self._explained():
                self._client.delete_object(**self._object(key))
            self._copies.delete([key])

    def forget_copy(self, key: str) -> None:
        self._copies.delete([key])

    def _listing(self, prefix: str) -> dict[str, int]:
        folder = f"{self._prefix}{prefix.rstrip('/')}/" if prefix else self._prefix
        with self._explained():
            pages = self._client.get_paginator("list_objects_v2").paginate(Bucket=self._bucket, Prefix=folder)
            items = (item for page in pages for item in page.get("Contents", []))
            return {item["Key"].removeprefix(self._prefix): item["Size"] for item in items}

    def _object(self, key: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._prefix + key}

    def _read_tagged(self, key: str) -> tuple[bytes | None, str | None]:
        with self._explained(ignoring=_MISSING):
            answer = self._client.get_object(**self._object(key))
            return answer["Body"].read(), answer["ETag"]
        return None, None

    def _put_if(self, key: str, content: bytes, tag: str | None) -> bool:
        """Write only if the object still has this tag or, given none, does not exist."""
        condition = {"IfMatch": tag} if tag else {"IfNoneMatch": "*"}
        with self._explained(ignoring=_OVERTAKEN):
            self._client.put_object(**self._object(key), Body=content, **condition)
            return True
        return False

    def _require_conditional_writes(self) -> None:
        """Refuses a server that ignores conditions. Each machine asks once, as the store may have been copied there."""
        if (passed := self.workspace / "obeys-conditions").exists():
            return
        probe = f"probe-{uuid4().hex}"
        obeyed = [self._put_if(probe, b"", tag) for tag in (None, None, f'"{uuid4().hex}"')] == [True, False, False]
        self.delete([probe])
        if not obeyed:
            raise StoreError(
                f"The server behind {self.url} ignores conditional writes, so two runs could overwrite each other's "
                "work. Use a server that supports If-Match and If-None-Match on PUT."
            )
        self.workspace.mkdir(parents=True, exist_ok=True)
        passed.touch()

    def _keep_copy(self, file: Path, key: str) -> None:
        if time.monotonic() >= self._next_prune:
            self._next_prune = time.monotonic() + _SECONDS_BETWEEN_PRUNES
            # Copies are listed first, so that one made meanwhile is not taken for a file that another machine deleted.
            for folder in STAGED_FOLDERS:
                if copied := set(self._copies.keys(folder)):
                    self._copies.delete(copied - set(self.keys(folder)))
        self._copies.put(file, key)

    @contextmanager
    def _explained(self, ignoring: Iterable[str] = ()) -> Iterator[None]:
        try:
            yield
        except botocore.exceptions.NoCredentialsError:
            raise StoreError(
                f"{self.url} needs credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY or, to use an EC2 "
                "instance's role, AWS_EC2_METADATA_DISABLED=false."
            ) from None
        except botocore.exceptions.ClientError as error:
            if error.response["Error"].get("Code") not in ignoring:
                raise StoreError(f"{self.url} cannot be used. {str(error).rstrip('.')}.") from error
        except (botocore.exceptions.BotoCoreError, boto3.exceptions.Boto3Error) as error:
            raise StoreError(f"{self.url} cannot be used. {str(error).rstrip('.')}.") from error


@cache
def _client(settings: Settings) -> Any:
    session = botocore.session.get_session()
    try:
        if settings.aws_ec2_metadata_disabled:
            session.get_component("credential_provider").remove("iam-role")
        return boto3.Session(botocore_session=session).client(
            "s3",
            endpoint_url=settings.aws_endpoint_url,
            region_name=settings.aws_region,
            aws_access_key_id=settings.aws_access_key_id,
            aws_secret_access_key=revealed(settings.aws_secret_access_key) or None,
            aws_session_token=revealed(settings.aws_session_token) or None,
            config=botocore.config.Config(connect_timeout=10, retries={"mode": "standard"}),
        )
    except (botocore.exceptions.BotoCoreError, ValueError) as error:
        raise StoreError(f"The settings for S3 are wrong. {settings.redact(str(error))}.") from None
