"""Visits the website, in this process or over a real port."""

import csv
import io
import json
import re
from contextlib import contextmanager
from decimal import Decimal
from functools import cache

from bs4 import BeautifulSoup
from fastapi.testclient import TestClient
from jsonschema import Draft7Validator
from referencing import Registry
from referencing.jsonschema import DRAFT7

from ftc_assets.web.app import create_app
from ftc_assets_tests.support.corpus import is_here, real_files


class Site(TestClient):
    """Each reconciliation reply is checked against the specification's schema, where the corpus has that."""

    def __init__(self, ftc, **options):
        super().__init__(create_app(ftc.store, **options))

    def page(self, url, status=200, **parameters):
        reply = self.get(url, params=parameters or None)
        assert reply.status_code == status, reply.text
        return BeautifulSoup(reply.text, "lxml")

    def text(self, url, status=200, **parameters):
        return " ".join(self.page(url, status, **parameters).main.text.split())

    def totals(self, url, **parameters):
        figures = self.page(url, **parameters).select("[data-total]")
        return {one["data-total"]: Decimal(re.sub(r"[^\d.-]", "", one.text.replace("−", "-"))) for one in figures}

    def rows(self, url, **parameters):
        return csv_rows(self.get(url, params=parameters or None))

    def result(self, url, **parameters):
        reply = self.get(url, params=parameters or None)
        assert reply.status_code == 200, reply.text
        return reply.json()["result"]

    def reconcile(self, *queries, url="/reconcile"):
        batch = {f"q{n}": {"query": query} if isinstance(query, str) else query for n, query in enumerate(queries)}
        answers = valid(self.post(url, data={"queries": json.dumps(batch)}), "reconciliation-result-batch")
        assert list(answers) == list(batch)
        return [answer["result"] for answer in answers.values()]

    def extend(self, ids, *properties):
        query = {"ids": ids, "properties": [{"id": name} for name in properties]}
        return valid(self.post("/reconcile", data={"extend": json.dumps(query)}), "data-extension-response")

    def upload(self, content, name="names.csv", **fields):
        return self.post("/match", files={"file": (name, content)}, data={"column": "Name", **fields})


def csv_rows(reply):
    assert reply.status_code == 200, reply.text
    return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"), newline="")))


def valid(reply, schema):
    assert reply.status_code == 200, reply.text
    if is_here(f"reconciliation_api/{schema}.json"):
        validator(schema).validate(reply.json())
    return reply.json()


@cache
def validator(name):
    schemas = {path.stem: json.loads(path.read_bytes()) for path in real_files("reconciliation_api/*.json")}
    known = [((one.get("$id") or one["id"]).rstrip("#"), DRAFT7.create_resource(one)) for one in schemas.values()]
    return Draft7Validator(schemas[name], registry=Registry().with_resources(known))


@contextmanager
def served(ftc):
    """The address of `ftc serve`, running in a process of its own."""
    with ftc.spawn("serve", "--port", 0) as process:
        try:
            address = next(filter(None, (re.search(r"http://[\d.]+:\d+", line) for line in process.stdout)))
            yield address[0]
        finally:
            process.terminate()
