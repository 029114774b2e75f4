"""Invented lines of Companies House's snapshot, and the registers that they refer to."""

import csv
import io
import json

from ftc_assets.fetching.sample import zipped
from ftc_assets.pipeline.attempt import rebuild
from ftc_assets.settings import Settings
from ftc_assets.sources.ownership.snapshot import PAGE
from ftc_assets.sources.ownership.steps import STEPS
from ftc_assets.sources.registers import companies

DOWNLOADS = "https://download.companieshouse.gov.uk"
MAJORITY = "ownership-of-shares-75-to-100-percent"


def holding(child, name, number=None, *natures, country=None, place=None, **data):
    identification = {"registration_number": number, "country_registered": country, "place_registered": place}
    item = {
        "kind": "corporate-entity-person-with-significant-control",
        "name": name,
        "identification": {key: value for key, value in identification.items() if value},
        "natures_of_control": natures or [MAJORITY],
        "notified_on": "2016-04-06",
    }
    return json.dumps({"company_number": child, "data": item | data})


def offer_snapshot(publishers, *parts, day="2026-12-01"):
    """Each part is a list of lines. Returns the parts' addresses."""
    names = [f"psc-snapshot-{day}_{number}of{len(parts)}" for number in range(1, len(parts) + 1)]
    publishers.serve(PAGE, "".join(f'<a href="{name}.zip">part</a>' for name in names))
    for name, lines in zip(names, parts, strict=True):
        publishers.serve(f"{DOWNLOADS}/{name}.zip", zipped({f"{name}.txt": "\n".join(lines).encode()}))
    return [f"{DOWNLOADS}/{name}.zip" for name in names]


def offer_companies(publishers, *rows):
    """Each is a number and a name, and perhaps a former name and a date of incorporation."""
    text, name = io.StringIO(), "BasicCompanyDataAsOneFile-2026-12-01.zip"
    header = "CompanyCategory CompanyStatus RegAddress.PostCode CompanyNumber CompanyName"
    csv.writer(text).writerow([*header.split(), "PreviousName_1.CompanyName", "IncorporationDate"])
    csv.writer(text).writerows(["Private Limited Company", "Active", "LS1 9ZA", *row, "", ""][:7] for row in rows)
    publishers.serve(companies.PAGE, f'<a href="{name}">file</a>')
    publishers.serve(f"{DOWNLOADS}/{name}", zipped({"companies.csv": text.getvalue().encode()}))


def form_groups(ftc):
    with ftc.environment():
        assert rebuild(STEPS, Settings.load()) is None
