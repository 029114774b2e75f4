"""An S3 server on loopback."""

import logging
import threading
from dataclasses import dataclass
from uuid import uuid4


class S3Server:
    def __init__(self):
        import boto3
        from moto.moto_server.werkzeug_app import create_backend_app
        from werkzeug.serving import make_server

        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self.app = create_backend_app("s3")
        # One request at a time: moto tests a write's condition and then writes, where S3 does both at once.
        self._server = make_server("127.0.0.1", 0, lambda *request: self.app(*request), threaded=False)
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self._client = boto3.client(
            "s3", "us-east-1", endpoint_url=self.url, aws_access_key_id="test", aws_secret_access_key="s3-secret"
        )

    def new_bucket(self, workspace):
        name = f"test-{uuid4().hex}"
        self._client.create_bucket(Bucket=name)
        env = {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "s3-secret",
            "FTC_WORKSPACE": str(workspace),
        }
        return Bucket(name, env, self._client)

    def close(self):
        self._server.shutdown()
        self._server.server_close()


@dataclass
class Bucket:
    name: str
    env: dict
    client: object

    def keys(self):
        return [item["Key"] for item in self.client.list_objects_v2(Bucket=self.name).get("Contents", [])]

    def read(self, key):
        return self.client.get_object(Bucket=self.name, Key=key)["Body"].read()
