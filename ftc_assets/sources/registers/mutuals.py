"""The Financial Conduct Authority's Mutuals Public Register."""

from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.pipeline.about import WEEKLY, Licence
from ftc_assets.reading import lists, values
from ftc_assets.reading.identifiers import org_id
from ftc_assets.reading.layout import Layout
from ftc_assets.sources.registers.addresses import address_fields
from ftc_assets.sources.registers.register import Register, emit_organisations, first_of_each
from ftc_assets.wording import counted

SITE = "https://mutuals.fca.org.uk/"
URL = "https://fcastoragemprprod.blob.core.windows.net/societylist/SocietyList.csv"
# The suffix is part of the number: 7522 and 7522R are unrelated societies.
NUMBER = "Full Registration Number"

SOCIETIES = Part(
    "societies",
    "^SocietyList",
    Layout(
        (NUMBER, "Society Name", "Society Status", "Society Address"),
        ("Registered As", "Registration Date", "Deregistration Date", "Registration Act"),
        spellings={NUMBER: "fullregistationnumber"},
    ),
)


def download(downloader: Downloader) -> None:
    downloader.fetch(URL, SOCIETIES)


def parse(load: Load) -> None:
    listed = load.read(SOCIETIES)
    listed.blank("N/A")
    compact = listed[NUMBER].str.upper().str.replace(r"\s|\.0+$", "", regex=True)
    number = listed.checked(
        NUMBER, values.extract(compact, r"^0*(?P<number>[A-Z]*\d[A-Z\d()/-]*)$"), "a society's number"
    )
    live = ~listed["Society Status"].str.contains("(?i)^de-?registered")
    named = listed.where(live | listed["Society Name"].notna())
    merits = (named["Society Name"].notna(), live[named.index], named.date("Registration Date"))
    rows = first_of_each(named.ranked(*merits), number).in_file_order()
    if nameless := len(listed) - len(named):
        load.notes.append(f"skipped {counted(nameless, 'deregistered row')} with no name")
    if repeats := len(named) - len(rows):
        load.notes.append(f"skipped {counted(repeats, 'row')} whose number a live or later society has")

    # The town is often left out, so the last line is not taken for one.
    address = address_fields(values.one_line(rows["Society Address"]))
    address["streetAddress"] = values.joined(address["streetAddress"], address.pop("addressLocality"))
    emit_organisations(
        load,
        rows,
        id=org_id("GB-MPR", number),
        name=rows["Society Name"],
        **address,
        description=rows["Registration Act"],
        dateRegistered=rows.date("Registration Date"),
        dateRemoved=rows.date("Deregistration Date"),
        status=rows["Society Status"],
        active=live,
        organisationType=lists.listed("Mutual", rows["Registered As"]),
    )


REGISTER = Register(
    name="mutuals",
    title="Mutuals Public Register",
    description="Live and deregistered co-operatives, credit unions, and building, friendly and other societies.",
    publisher="Financial Conduct Authority",
    website=SITE,
    licence=Licence("The FCA's own terms", SITE),
    credit="No open licence is confirmed. Read the copyright notice on the FCA's site before you republish this data.",
    cadence=WEEKLY,
    megabytes=7,
    parts=(SOCIETIES,),
    download=download,
    parse=parse,
)
