"""Invented OCDS releases."""

import json

from ftc_assets_tests.support.files import saved

FINDER, TENDER = "ocds-b5fd17-", "ocds-h6vhtk-"


def award(id="1", value=1000, suppliers=("Elm Ltd",), date="2026-03-02", currency="GBP", **more):
    named = [one if isinstance(one, dict) else {"id": f"GB-CFS-{one}", "name": one} for one in suppliers]
    fields = {"id": id, "status": "active", "date": date and f"{date}T00:00:00+01:00", "suppliers": named}
    return fields | ({} if value is None else {"value": {"amount": value, "currency": currency}}) | more


def release(ocid, *awards, at="2026-03-05T12:00:00Z", title="Works", buyer="Fenshire Council", **more):
    fields = {"ocid": ocid, "id": at, "date": at, "tag": ["award"], "awards": list(awards), "tender": {"title": title}}
    return fields | {"buyer": {"id": "GB-CFS-1", "name": buyer}} | more


def contract(award_id, value, **more):
    return {"id": f"{award_id}-{value}", "awardID": award_id, "value": {"amount": value, "currency": "GBP"}, **more}


def page(*releases, name="page.json"):
    return saved(name, json.dumps({"releases": releases}).encode())


def lines(*releases):
    return "".join(f"{json.dumps(one)}\n" for one in releases).encode()
