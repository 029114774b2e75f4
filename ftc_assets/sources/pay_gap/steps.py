"""The gender pay gap service as a source: one file for each year."""

import re

from ftc_assets import sdk
from ftc_assets.sources.pay_gap.tables import PAY_GAP, PERCENTAGES

SITE = "https://gender-pay-gap.service.gov.uk"
PAGE = f"{SITE}/viewing/download"

RETURNS = sdk.Part(
    "returns",
    "pay.?gap",
    sdk.Layout(
        ("EmployerId", "EmployerName", "CompanyNumber", "PostCode", "DueDate", *PERCENTAGES),
        ("SicCodes", "EmployerSize", "CompanyLinkToGPGInfo", "SubmittedAfterTheDeadline", "DateSubmitted"),
    ),
)


def download(downloader: sdk.Downloader) -> None:
    links = (re.search(r"/download-data/(\d{4})\b", url) for url in downloader.http.links(PAGE))
    years = sorted({found[1] for found in links if found})
    if not years:
        raise sdk.FetchError(f"{PAGE} is an HTML page with no link to a year's file.")
    for year in years:
        downloader.fetch(f"{PAGE}-data/{year}", RETURNS, name=f"pay-gap-{year}.csv")


def parse(load: sdk.Load) -> None:
    """`ResponsiblePerson`, who is named, and the address are never read."""
    for file, rows in load.each_file(RETURNS):
        # No column gives the year, but a year's returns are due in the next.
        years = rows.checked("DueDate", rows.date("DueDate"), "a date", required=True).dt.year - 1
        year = int(years.mode()[0]) if years.count() else "".join(re.findall(r"20\d\d", file)[:1])
        rows.reject(years != year, "is due in another year than the rest of its file")
        # Each year is checked against its own last file, so one can be added without the others.
        if (returns := f"the returns of {year}") in load.profiles and len(rows):
            load.gaps.append(f"{load.profiles[returns].file} and {file} both have {returns}")
        load.measured(returns, file, rows)
        rows.blank("Not Provided", columns=["EmployerSize"])
        columns = {
            "employer_id": rows.checked("EmployerId", sdk.digits(rows["EmployerId"]), "a number"),
            "year": years,
            "org_id": sdk.org_id("GB-COH", sdk.stated_company_number(rows["CompanyNumber"])),
            "name": sdk.values.one_line(rows["EmployerName"]),
            "postcode": sdk.values.postcode(rows["PostCode"]),
            "sic_codes": sdk.lists.distinct(sdk.lists.split(rows["SicCodes"], r"[,\s]+")),
            "staff": rows["EmployerSize"],
            **{column.name: rows.number(heading) for heading, column in PERCENTAGES.items()},
            "report_url": sdk.values.url(rows["CompanyLinkToGPGInfo"]),
            "late": rows.flag("SubmittedAfterTheDeadline") if "SubmittedAfterTheDeadline" in rows.present else None,
            "submitted": rows.timestamp("DateSubmitted"),
        }
        load.emit(PAY_GAP, columns, rows)


SOURCES = (
    sdk.Source(
        name="pay_gap",
        title="Gender pay gap",
        description="The gap between women's and men's pay, which employers of 250 or more report each year.",
        publisher="Gender pay gap service",
        website=PAGE,
        licence=sdk.OGL,
        cadence=sdk.MONTHLY,
        group="pay_gap",
        megabytes=40,
        requests=11,
        parts=(RETURNS,),
        download=download,
        parse=parse,
        tables=(PAY_GAP,),
    ),
)
