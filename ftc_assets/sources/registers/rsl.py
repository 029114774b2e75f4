"""Registered providers of social housing in England."""

import re
from urllib.parse import urljoin

from ftc_assets.errors import FetchError
from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.pipeline.about import OGL, WEEKLY
from ftc_assets.reading import lists, values
from ftc_assets.reading.identifiers import org_id
from ftc_assets.reading.layout import Layout
from ftc_assets.sources.registers.register import Register, emit_organisations

PATH = "government/publications/registered-providers-of-social-housing"
CONTENT = f"https://www.gov.uk/api/content/{PATH}"
NUMBER, NAME, FORM = "Registration number", "Organisation name", "Corporate form"

PROVIDERS = Part(
    "providers",
    "registered.providers",
    Layout(
        (NUMBER, NAME),
        ("Registration date", "Designation", FORM),
        spellings={NUMBER: "rpcode", NAME: "registeredprovidername", FORM: "legalentity"},
    ),
)

COMPANY, CHARITY, SOCIETY = "Registered Company", "Registered Charity", "Registered Society"
FORMS = {
    "Registered society": SOCIETY,
    "Company": COMPANY,
    "Charitable company": f"{COMPANY}|{CHARITY}",
    "Charity": CHARITY,
    "Unincorporated Charity": CHARITY,
    "CIO-Charitable incorporated organisation": f"Charitable Incorporated Organisation|{CHARITY}",
    "CIC-community interest company": f"Community Interest Company|{COMPANY}",
    "LLP-Limited Liability Partnership": "Limited Liability Partnership",
    "FCA - Charitable": SOCIETY,
    "FCA - Non-charitable": SOCIETY,
    "Charity Commission Only": CHARITY,
    "Companies House & CC": f"{COMPANY}|{CHARITY}",
    "Companies House Only": COMPANY,
}
DESIGNATIONS = {"Non-profit": "Non-profit", "Profit": "For-profit", "Local authority": "Local Authority"}


def download(downloader: Downloader) -> None:
    content = downloader.http.json(CONTENT)
    try:
        url = next(
            attachment["url"]
            for attachment in content["details"]["attachments"]
            if re.search(r"(?i)\.(xlsx|ods|csv)$", attachment.get("url", ""))
            and "list of registered providers" in attachment.get("title", "").lower()
        )
    except (StopIteration, LookupError, TypeError, AttributeError):
        raise FetchError(
            f"{CONTENT} has no spreadsheet attached with the title 'List of registered providers'."
        ) from None
    downloader.fetch(urljoin(CONTENT, url), PROVIDERS)


def parse(load: Load) -> None:
    rows = load.read(PROVIDERS)
    number = values.extract(rows[NUMBER].str.upper(), r"^(?P<number>[A-Z]*\d[A-Z\d]*)(?:\.0+)?$")
    form = values.lookup(rows[FORM], FORMS).fillna(rows[FORM])
    designation = values.lookup(rows["Designation"], DESIGNATIONS).fillna(rows["Designation"])
    emit_organisations(
        load,
        rows,
        id=org_id("GB-SHPE", rows.checked(NUMBER, number, "a provider's number")),
        name=rows[NAME],
        dateRegistered=rows.date("Registration date"),
        active=True,
        organisationType=lists.listed(
            "Registered Provider of Social Housing", lists.split(form.fillna(designation), r"\|")
        ),
    )


REGISTER = Register(
    name="rsl",
    title="Registered providers of social housing",
    description="Housing associations, councils and companies that are registered as social landlords in England.",
    publisher="Regulator of Social Housing",
    website=f"https://www.gov.uk/{PATH}",
    licence=OGL,
    cadence=WEEKLY,
    parts=(PROVIDERS,),
    download=download,
    parse=parse,
)
