"""Finding files on publishers' own sites and on portals."""

import gzip
import json

import pytest

from ftc_assets.fetching.client import Client
from ftc_assets.settings import Settings
from ftc_assets.sources.spending.discovery.crawl import Crawl
from ftc_assets.sources.spending.discovery.links import Listing
from ftc_assets.sources.spending.discovery.sites import MOST_REQUESTS
from ftc_assets.sources.spending.publishers import Publisher
from ftc_assets_tests.support.publishers import Answer

SITE = "https://www.fen.example"
PORTAL = "https://data.fen.example"
CSV = "Date,Supplier,Amount\n3/4/2024,Acme,700\n"


def page(*parts, title="Fen Council"):
    """Each part is markup, or a link's address and text."""
    body = "".join(part if isinstance(part, str) else '<p><a href="{}">{}</a></p>'.format(*part) for part in parts)
    return f"<html><title>{title}</title><main>{body}</main></html>"


@pytest.fixture
def look(publishers):
    listing = Listing()

    def look(*pages, **fields):
        client = Client(Settings(FTC_MIRROR=publishers.url, FTC_REQUESTS_PER_SECOND=1000, FTC_HTTP_RETRIES=0))
        publisher = Publisher(id="fen-council", name="Fen Council", pages=pages, **fields)
        list(Crawl(client, publisher, listing, (), recheck=False).steps())
        links = [link for page in listing.pages.values() for link in page.links]
        returns = [link for link in links if not (link.is_document or link.is_another_kind)]
        return {link.url.removeprefix(SITE).removeprefix(PORTAL): link.title for link in returns}

    look.listing = listing
    return look


def test_hub_year_and_archive_pages_are_followed_and_the_rest_of_the_site_is_not(publishers, look):
    others = [("/pay", "Pay an invoice"), ("/budget", "Budget 2024/25"), ("/cards", "Purchase card spend")]
    publishers.serve(f"{SITE}/spend", page(("/y/24", "2024 to 2025"), ("/old", "Archive"), *others))
    publishers.serve(f"{SITE}/y/24", page(("/a.csv", "April 2024"), ("/y/23", "2023 to 2024")))
    publishers.serve(f"{SITE}/y/23", page(("/b.csv", "April 2023")))
    publishers.serve(f"{SITE}/old", page(("/y/12", "Payments over £500 in 2012"), ("/spend", "Spending")))
    publishers.serve(f"{SITE}/y/12", page(("/m/1", "May 2012")))
    publishers.serve(f"{SITE}/m/1", page(("/c.xlsx", "Download")))
    assert set(look(f"{SITE}/spend")) == {"/a.csv", "/b.csv", "/c.xlsx"}
    assert (look.listing.state, look.listing.dead_ends) == ("ok", [])


def test_a_link_with_no_extension_is_taken_by_its_content_and_tried_once(publishers, look):
    links = ("/downloads/file/1/june-2023", "June 2023"), ("/media/2/download", "July"), ("/node/3", "May 2023")
    publishers.serve(f"{SITE}/spend", page("<h2>2023/24</h2>", *links))
    publishers.serve(f"{SITE}/downloads/file/1/june-2023", CSV, headers={"Content-Type": "text/html"})
    publishers.serve(f"{SITE}/media/2/download", b"PK\x03\x04")
    publishers.serve(f"{SITE}/node/3", b"%PDF-1.7")
    found = {"/downloads/file/1/june-2023": "June 2023", "/media/2/download": "July 2023/24"}
    assert look(f"{SITE}/spend") == found
    publishers.requests.clear()
    assert (look(f"{SITE}/spend"), len(publishers.requests)) == (found, 1)


def test_headings_rows_and_columns_say_what_a_file_is(publishers, look):
    table = """<table><tr><th>Month<th>Spend over £500<th>Purchase cards
        <tr><td>May 2024<td><a href="/1.csv">CSV</a><td><a href="/2.csv">CSV</a></table>"""
    parts = [
        *(table, "<h2>Payments to suppliers</h2><h3>2024</h3>", ("/3.csv", "June"), ("/4.csv", "Contracts June 2024")),
        *("<h2>Procurement cards</h2><h3>2024</h3>", ("/5.csv", "June"), ("/6.csv", "Spend in July 2024")),
        *("<h2>Grants to voluntary bodies</h2>", ("/7.csv", "June 2024")),
        *("<h2>More</h2>", ("/8.csv", "Spend over £250 including purchase cards, July 2024"), ("/9.csv", "Bin days")),
    ]
    publishers.serve(f"{SITE}/publication-scheme", page(*parts))
    found = look(f"{SITE}/publication-scheme")
    assert set(found) == {"/1.csv", "/3.csv", "/8.csv"}
    assert (found["/1.csv"], found["/3.csv"]) == ("May 2024 CSV", "June 2024")


def test_a_viewers_link_becomes_the_files_address(publishers, look):
    links = [(f"https://fen.sharepoint.com/:{form}:/s/Web/T{form}?e={e}", "May 2024") for form, e in ("x1", "x2", "b1")]
    publishers.serve(f"{SITE}/spend", page(*links, ("https://drive.google.com/file/d/D1/view", "June 2024")))
    publishers.serve("https://drive.google.com/uc?export=download&id=D1", CSV)
    assert set(look(f"{SITE}/spend")) == {
        "https://fen.sharepoint.com/sites/Web/_layouts/15/download.aspx?share=Tx",
        "https://drive.google.com/uc?export=download&id=D1",
    }


def test_on_a_shared_page_a_neighbours_files_are_left_to_it(publishers, look):
    titles = ["Fen May 2024", "Wold May 2024", "Fen and Wold joint May 2024"]
    publishers.serve(f"{SITE}/spend", page(*((f"/{number}.csv", title) for number, title in enumerate(titles))))
    assert set(look(f"{SITE}/spend", neighbours=("Wold",))) == {"/0.csv", "/2.csv"}


def test_a_page_that_has_moved_is_found_in_the_sitemap(publishers, look):
    paths = ["/news/spending-over-500-cut", "/finance/payments-over-ps500", "/pay-an-invoice", "/spending-review"]
    sitemap = "".join(f"<url><loc>{SITE}{path}</loc></url>" for path in paths)
    publishers.serve(f"{SITE}/robots.txt", f"Sitemap: {SITE}/index.xml")
    publishers.serve(f"{SITE}/index.xml", f"<sitemapindex><loc>{SITE}/1.xml.gz</loc><loc>{SITE}/index.xml</loc>")
    publishers.serve(f"{SITE}/1.xml.gz", gzip.compress(sitemap.encode()))
    publishers.serve(f"{SITE}{paths[1]}", page(("/a.csv", "April 2024")))
    assert set(look(f"{SITE}/spend")) == {"/a.csv"}
    assert (look.listing.state, look.listing.moved_to) == ("moved", f"{SITE}{paths[1]}")
    assert [path for path in paths if publishers.asked_for(path)] == [paths[1]]


@pytest.mark.slow
def test_a_site_with_endless_pages_is_left_at_the_limit(publishers, look):
    def endless(request):
        return Answer(page(*((f"{request.url}/{n}", f"Spending {n}") for n in range(20))).encode())

    publishers.serve(f"{SITE}/spend*", endless)
    assert not look(f"{SITE}/spend")
    assert len(publishers.asked_for("/spend/")) == MOST_REQUESTS
    assert "files may be missing" in look.listing.dead_ends[0]


def dataset(name, title, *files, owner="fen"):
    resources = [{"url": f"{PORTAL}/{file}", "name": file} for file in files]
    return {"name": name, "title": title, "organization": {"name": owner}, "resources": resources}


def reply(result):
    return json.dumps({"success": True, "result": result})


@pytest.mark.parametrize(
    ("path", "api"),
    [
        ("/dataset/fen-spending", "/api/3/action/package_show?id=fen-spending"),
        ("/@fen/spend-over-500", "/api/3/action/package_show?id=spend-over-500"),
        ("/dataset/2gpp0/council-spending", "/api/action/package_show?id=2gpp0"),
        ("/dataset/council-spending-2gpp0", "/api/action/package_show?id=2gpp0"),
    ],
)
def test_ckan_and_datapress_give_a_dataset_and_its_fellows(publishers, look, path, api):
    publishers.serve(f"{PORTAL}{path}", status=403)
    publishers.serve(f"{PORTAL}{api}", reply(dataset("a", "Spend over £500 2024-25", "a.csv", "a.pdf", "a.xml")))
    fellows = [
        dataset("b", "Fen Council payments over £500, 2023-24", "b.csv"),
        dataset("c", "Wold Council spend over £500 2023-24", "c.csv"),
        dataset("d", "Spend over £500 2023-24", "d.csv", owner="wold"),
        dataset("e", "Purchase card spend 2023-24", "e.csv"),
    ]
    publishers.serve(f"{PORTAL}/api/*package_search*", reply({"results": fellows}))
    assert (set(look(f"{PORTAL}{path}")), look.listing.state) == ({"/a.csv", "/b.csv"}, "ok")


@pytest.mark.parametrize(
    ("path", "export"),
    [
        ("/d/3ixw-qvb8", "/api/views/3ixw-qvb8/rows.csv?accessType=DOWNLOAD"),
        ("/Finance/Spend-Over-500/3ixw-qvb8/about_data", "/api/views/3ixw-qvb8/rows.csv?accessType=DOWNLOAD"),
        ("/explore/dataset/spend/table/", "/api/explore/v2.1/catalog/datasets/spend/exports/csv?use_labels=true"),
        (f"/datasets/{'a1' * 16}_0/about", f"/api/download/v1/items/{'a1' * 16}/csv?layers=0"),
        ("/datasets/fen::payments-to-suppliers-2024", f"/api/download/v1/items/{'b2' * 16}/csv?layers=0"),
    ],
)
def test_other_portals_give_their_export(publishers, look, path, export):
    titles = {"b2" * 16: "Payments to suppliers 2024", "c3" * 16: "Parking payments"}
    items = [{"id": key, "properties": {"title": title}} for key, title in titles.items()]
    publishers.serve(f"{PORTAL}/api/search/v1/collections/dataset/items?q=payments&*", json.dumps({"features": items}))
    assert set(look(f"{PORTAL}{path}")) == {export}


def test_an_organisations_datasets_are_read_from_every_page_of_the_search(publishers, look):
    for start, name in enumerate("ab"):
        found = {"count": 2, "results": [dataset(name, f"Spend over £500 202{start}", f"{name}.csv", owner="fen")]}
        publishers.serve(f"https://data.gov.uk/api/action/package_search?*start={start}", reply(found))
    assert set(look("https://data.gov.uk/organization/fen")) == {"/a.csv", "/b.csv"}
    publishers.serve("https://data.gov.uk/api/action/package_search*", status=500)
    look("https://data.gov.uk/organization/fen")
    assert look.listing.state == "failing"


def test_a_page_may_lead_to_a_portal_and_a_lost_publisher_is_sought_on_data_gov_uk(publishers, look):
    found = reply({"results": [dataset("x", "OVER 25K JAN 23", "x.csv", owner="fen-council")]})
    publishers.serve("https://data.gov.uk/api/action/package_search?fq=organization*fen-council*", found)
    assert set(look(f"{SITE}/spend", is_on_request=True)) == {"/x.csv"}
    publishers.serve(f"{SITE}/spend", page((f"{PORTAL}/dataset/spend-data", "Our spending")))
    publishers.serve(f"{PORTAL}/api/3/action/package_show?id=spend-data", reply(dataset("a", "Spend", "a.csv")))
    assert (set(look(f"{SITE}/spend")), look.listing.state) == ({"/x.csv", "/a.csv"}, "ok")


def test_a_heading_that_names_cards_too_keeps_its_returns(publishers, look):
    links = ("/1-spend-may/file", "May"), ("/2-pcard-may/file", "May")
    publishers.serve(f"{SITE}/spend", page("<h2>Supplier payments and purchase cards 2024</h2>", *links))
    publishers.serve(f"{SITE}/*/file", CSV)
    assert look(f"{SITE}/spend") == {"/1-spend-may/file": "May 2024"}


def test_a_wall_further_on_is_met_once_and_blocks_only_a_publisher_with_no_files(publishers, look):
    years = [(f"/y/{year}", f"{year}") for year in range(2020, 2024)]
    publishers.serve(f"{SITE}/y/*", "<html><title>Just a moment...</title></html>")
    publishers.serve(f"{SITE}/spend", page(*years))
    assert (look(f"{SITE}/spend"), look.listing.state, len(publishers.asked_for("/y/"))) == ({}, "blocked", 1)
    publishers.serve(f"{SITE}/spend", page(*years, ("/a.csv", "May 2024")))
    assert (set(look(f"{SITE}/spend")), look.listing.state) == ({"/a.csv"}, "ok")
