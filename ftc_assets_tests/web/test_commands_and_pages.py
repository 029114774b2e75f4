"""Where a command and a page do one job, they give the same rows and the same cautions."""

import csv
import io
import shlex
from datetime import date

import pytest

from ftc_assets.queries.formats import day

GROUP = "09900202"


def printed_rows(ftc, command):
    result = ftc(*shlex.split(command), "--format", "csv")
    assert result.exit_code == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout)))


def download(site, url):
    return site.rows(f"{url}{'&' if '?' in url else '?'}filetype=csv")


@pytest.mark.parametrize(
    ("command", "url"),
    [
        ("payments 9000001 --from 'Jun 2026'", "/payments?body=9000001&from=Jun 2026"),
        ("payments --text grant --min 25k --by supplier", "/payments?text=grant&min=25k&by=supplier"),
        ("payments --by flow", "/payments?by=flow"),
        ("payments --flow purchase --by supplier", "/payments?flow=purchase&by=supplier"),
        ("payments --group --to 2026-08-31", "/groups?to=2026-08-31"),
        (f"payments {GROUP} --group", f"/groups/{GROUP}"),
        (f"payments {GROUP} --group --by year", f"/payments?body={GROUP}&group=true&by=year"),
        (f"contracts {GROUP} --group", f"/contracts?body={GROUP}&group=true"),
        ("contracts --group", "/contracts?group=true"),
        ("contracts --by buyer --min 25k", "/contracts?by=buyer&min=25k"),
        ("grants 9000001", "/grants?body=9000001"),
        ("grants --group --by year", "/grants?group=true&by=year"),
        ("funders --area anywhere", "/funders?area=anywhere"),
    ],
)
def test_a_pages_download_is_what_the_command_prints(sample, site, command, url):
    assert download(site, url) == printed_rows(sample, command) != []


@pytest.mark.parametrize(
    ("command", "url", "key"),
    [
        ("search trust --active", "/?q=trust&active=true", "id"),
        ("search --cause poverty", "/?cause=poverty", "id"),
        ("search wesex givers", "/?q=wesex givers", "id"),
        ("funding search --type Zuschuss", "/funding?funding_type=Zuschuss", "id_url"),
        ("status", "/sources", "records"),
    ],
)
def test_a_page_lists_what_the_command_lists_in_the_same_order(sample, site, command, url, key):
    assert [row[key] for row in download(site, url)] == [row[key] for row in printed_rows(sample, command)] != []


def test_a_files_page_accounts_for_its_rows_as_the_command_does(sample, site):
    (file,) = sample.json("file", "dcr-june-2026-revised.csv")
    shown = site.page(f"/files/{file['file_id']}").select(".ledger tbody td:first-of-type")
    assert [int(cell.text) for cell in shown] == [entry["rows"] for entry in file["ledger"]] != []


def test_a_total_of_one_flow_leads_to_its_payments(sample, site):
    link = site.page("/payments?by=flow").select_one("td.number a")
    assert site.page(f"/payments{link['href']}").select_one("[data-total]").text == link.text
    assert sample.json("payments", "--flow", "transfer") == site.rows("/payments?flow=transfer&filetype=csv") == []


def test_awards_that_are_found_by_name_give_the_id_that_finds_them_all(sample, site):
    hint = "An id gives a body's awards under all its names: CALDER BRIDGE ENGINEERING PLC (GB-COH-09900202)"
    assert hint in sample("contracts", "calder bridge").stderr
    assert hint in site.text("/contracts", body="calder bridge")


def test_show_dates_a_warning_as_the_page_does(sample, site):
    warning = sample.json("show", "9000003")[0]["sections"]["warnings"][0]
    assert f"{warning['date']}  {warning['heading']}." in sample("show", "9000003").stdout
    assert f"{warning['heading']}, {day(date.fromisoformat(warning['date']))}." in site.text("/orgid/9000003")


def test_a_groups_page_says_what_its_total_leaves_out(sample, site):
    caution = "Left out, as members have only a stake in them: 1 company."
    assert caution in sample("payments", GROUP, "--group").stderr
    assert caution in site.text(site.page(f"/orgid/{GROUP}").find("a", string="What the group was paid")["href"])


def test_an_upload_is_matched_and_summed_up_as_by_the_command(awkward_ftc, awkward, tmp_path):
    content = "Name;No;Postcode;Applied\nRathlin Puffin Wardens;NIC109916;;13/04/2026\n;;;TBC\n"
    content += "Rathlin Puffin Wardens;;BT54 9ZA;\nZzyzx;;;\n"
    (file := tmp_path / "names.csv").write_text(content)
    headings = {"id_column": "No", "postcode_column": "Postcode", "date_column": "Applied", "add": "warnings"}
    options = [f"--{name.replace('_', '-')}={value}" for name, value in headings.items()]
    printed = awkward_ftc("match", file, "--column", "Name", *options, "--output", tmp_path / "matched.csv")
    reply = awkward.upload(content.encode(), **headings)
    assert reply.content == (tmp_path / "matched.csv").read_bytes()
    assert [cell for cell in reply.text.replace(",", ";").split(";") if cell.startswith("GB-")] == [
        "GB-NIC-109916",
        "GB-NIC-109915",
    ]
    assert reply.headers["X-Match-Summary"] == " ".join(printed.stderr.replace("`", "").split())
    assert "2 matched, 0 to review and 1 not found." in printed.stderr
    assert "Warnings may be missing" in printed.stderr
