"""Invented grants, files of them, and a registry that lists those."""

import csv
import io
import json

import openpyxl

from ftc_assets.sources.grants.registry import REGISTRY_URL


def grant(number=1, amount=100, name="Fen Choir", org_id="", funder="Ant Fund", more=()):
    return {
        "Identifier": f"360G-ant-{number}",
        "Title": "Singing",
        "Currency": "GBP",
        "Amount Awarded": amount,
        "Award Date": "2024-03-01",
        "Recipient Org:Identifier": org_id,
        "Recipient Org:Name": name,
        "Funding Org:Name": funder,
        **dict(more),
    }


def rows(*grants):
    titles = list(dict.fromkeys(title for one in grants for title in one))
    return [titles, *([one.get(title) for title in titles] for one in grants)]


def as_csv(*grants):
    csv.writer(text := io.StringIO()).writerows(rows(*grants))
    return text.getvalue()


def as_workbook(sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, content in sheets.items():
        sheet = book.create_sheet(name)
        for row in content:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def entry(identifier, publisher="Ant Fund", url=None, **more):
    return {
        "identifier": identifier,
        "title": identifier,
        "license": "https://creativecommons.org/licenses/by/4.0/",
        "license_name": "CC BY 4.0",
        "modified": "2024-01-01T00:00:00.000+0000",
        "publisher": {"name": publisher},
        "distribution": [{"downloadURL": url or address_of(identifier)}],
        **more,
    }


def address_of(identifier):
    return f"https://funders.example/{identifier.replace(' ', '-')}"


def list_datasets(publishers, *entries):
    publishers.serve(REGISTRY_URL, json.dumps(entries))


def publish(publishers, **grants_by_publisher):
    """A registry with one dataset for each publisher."""
    list_datasets(publishers, *(entry(name, name) for name in grants_by_publisher))
    for name, grants in grants_by_publisher.items():
        publishers.serve(address_of(name), as_csv(*grants))
