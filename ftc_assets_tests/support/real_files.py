"""Serves the corpus's register files at the publishers' own URLs."""

import json

from ftc_assets.fetching.sample import zipped
from ftc_assets.sources.registers import ccew_extracts, companies, gor
from ftc_assets_tests.support.corpus import real_file, real_files
from ftc_assets_tests.support.publishers import main_reply

COUNCILS = "local_authorities/uk_local_authorities_future.csv"
GOVUK = "gor/govuk-organisations-2026-08-22.json"

# The source, its file, its records, and how many of those are active.
MAIN_FILES = [
    ("casc", "casc/cascs.csv", 9700, 8091),
    ("mutuals", "mutuals/SocietyList-rows-2026-10.csv", 19, 19),
    ("gor", GOVUK, 1262, 667),
    ("grid", "grid/ror-v2.8-records.json", 91, 90),
    ("hesa", "hesa/ProviderAllHESAEnhanced.csv", 634, 493),
    ("lae", COUNCILS, 380, 332),
    ("lani", COUNCILS, 36, 11),
    ("las", COUNCILS, 32, 32),
    ("pla", COUNCILS, 22, 22),
    ("nhsods", "nhsods/etr-2026.csv", 274, 202),
    ("rsl", "rsl/List_of_Registered_Providers_2017-05-08.xlsx", 1755, 1755),
    ("schools_scotland", "schools_scotland/SG_SchoolRoll_2023.xlsx", 2449, 2449),
    ("schools_wales", "schools_wales/180410-address-list-schools-wales-ency.ods", 1616, 1616),
]


def serve_main_file(publishers, source, path):
    if source == "gor":
        bodies = json.loads(path.read_bytes())
        for number, start in enumerate(range(0, len(bodies), 20), 1):
            page = {"results": bodies[start : start + 20], "total": len(bodies)}
            page |= {"next_page_url": f"{gor.API}?page={number + 1}"} if start + 20 < len(bodies) else {}
            publishers.serve(f"{gor.API}?page={number}", json.dumps(page))
        return
    if source in ("grid", "rsl", "schools_scotland", "schools_wales"):
        publishers.serve_sample(source)
    publishers.serve(main_reply(source).url, zipped({path.name: path.read_bytes()}) if source == "grid" else path)


def serve_every_register(publishers):
    """With links, orgid and postcodes. oscr and schools_ni have no real file, so theirs are the sample's."""
    publishers.serve_sample("oscr", "schools_ni")
    for source, file, *_ in MAIN_FILES:
        serve_main_file(publishers, source, real_file(file))
    for file in real_files("ccew/publicextract.*.zip"):
        publishers.serve(f"{ccew_extracts.DATA}/txt/{file.name}", file)
    for file in real_files("links/*.csv"):
        publishers.serve(f"https://raw.githubusercontent.com/drkane/charity-lookups/*/{file.name}", file)
    for url, file in {
        main_reply("ccni").url: "ccni/charitydetails_test.csv",
        main_reply("schools_gias").url: "schools_gias/edubasealldata-133col-a.csv",
        main_reply("orgid").url: "orgid/download-2019-07.json",
        companies.PAGE: "companies/CompaniesHomePage.html",
        "https://download.companieshouse.gov.uk/BasicCompanyDataAsOneFile-*": "companies/CompaniesHouseTestData.zip",
        "https://hub.arcgis.com/api/search/*": "postcodes/arcgis-hub-search-nspl-2025.json",
        "https://www.arcgis.com/sharing/rest/content/items/*/data": "postcodes/NSPL21_AUG_2024_UK-sample.zip",
    }.items():
        publishers.serve(url, real_file(file))
