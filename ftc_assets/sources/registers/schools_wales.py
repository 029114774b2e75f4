"""Schools and pupil referral units in Wales."""

from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.pipeline.about import MONTHLY, OGL
from ftc_assets.reading import lists, values
from ftc_assets.reading.files import InputFile
from ftc_assets.reading.identifiers import digits, org_id
from ftc_assets.reading.layout import Layout
from ftc_assets.reading.rows import SHEET
from ftc_assets.reading.sheets import is_workbook, read_sheets
from ftc_assets.sources.registers.addresses import address_fields, with_leading_zero
from ftc_assets.sources.registers.councils import welsh_council
from ftc_assets.sources.registers.register import Register, emit_organisations

PAGE = "https://www.gov.wales/addresses-and-phone-numbers-schools-and-pupil-referral-units"
ADDRESS = tuple(f"Address {line}" for line in range(1, 5))
TYPES = ("Sector", "Governance", "School Type", "School Language Category")
# Other sheets hold the same schools again in Welsh.
SHEETS = {"Maintained": "Maintained School", "Independent": "Independent School", "PRU": "Pupil Referral Unit"}
SHORTFALL_ALLOWED = 0.01

SCHOOLS = Part(
    "address list",
    "address-list-schools",
    Layout(
        ("School Number", "School Name", "Postcode"),
        ("LA Code", *ADDRESS, "Phone Number", *TYPES),
        spellings={
            "Governance": "governance.*",
            "School Language Category": "(schoollanguagecategory|welshmediumtype).*",
        },
        sheets=rf"^\s*({'|'.join(SHEETS)})\s*$",
    ),
)


def download(downloader: Downloader) -> None:
    link = downloader.link(PAGE, r"address-list-schools.*\.(ods|xlsx)$", "address-list-schools in .ods or .xlsx")
    downloader.fetch(link, SCHOOLS)


def parse(load: Load) -> None:
    rows = load.read(SCHOOLS)
    rows.blank("---", "NULL", "Not Applicable", "Not available")
    number = values.extract(digits(rows["School Number"]), r"^(?P<number>6\d{6})$")
    # A note under the table has neither.
    rows = rows.where(number.notna() | rows["Postcode"].notna())
    number = rows.checked("School Number", number[rows.index], "a Welsh school's number")
    address = address_fields(values.joined(*(rows[line] for line in ADDRESS)))
    sheet = values.lookup(rows[SHEET].astype("str").str.strip(), SHEETS)

    emit_organisations(
        load,
        rows,
        id=org_id("GB-WALEDU", number),
        name=rows["School Name"],
        orgIDs=lists.listed(org_id("GB-LAESTAB", number.str.slice(0, 3) + "/" + number.str.slice(3))),
        **{**address, "addressCountry": "Wales", "postalCode": rows["Postcode"]},
        telephone=with_leading_zero(rows["Phone Number"]),
        active=True,
        location=welsh_council(rows["LA Code"].fillna(number.str.slice(0, 3))),
        organisationType=lists.listed("Education", sheet, *(rows[column] for column in TYPES)),
    )
    for file in filter(is_workbook, load.files(SCHOOLS)):
        if len(rows) < (total := _stated_total(file)) * (1 - SHORTFALL_ALLOWED):
            load.doubts.append(f"{file.name} lists {len(rows):,} schools, but its sheet T1 counts {total:,}")


def _stated_total(file: InputFile) -> int:
    """The last figure in the row for all of Wales; 0 if the workbook has none."""
    table = [row for sheet in read_sheets(file) if sheet.name == "T1" for row in sheet.rows]
    figures = [
        int(cell) for row in table if row and row[0].strip() == "Cymru - Wales" for cell in row if cell.isdecimal()
    ]
    return figures[-1] if figures else 0


REGISTER = Register(
    name="schools_wales",
    known_as="walesschools",
    title="Address list of schools (Wales)",
    description="Open maintained and independent schools, and pupil referral units, in Wales.",
    publisher="Welsh Government",
    website=PAGE,
    licence=OGL,
    cadence=MONTHLY,
    known_wall=True,
    parts=(SCHOOLS,),
    download=download,
    parse=parse,
)
