"""Higher education providers: HESA's list for the UK, and the Office for Students' register for England."""

import re

from ftc_assets.errors import BlockedError, FetchError, FtcError
from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.pipeline.about import CC_BY, MONTHLY
from ftc_assets.reading import lists, values
from ftc_assets.reading.identifiers import digits, org_id
from ftc_assets.reading.layout import Layout
from ftc_assets.reading.rows import SHEET, Rows
from ftc_assets.reading.values import Values
from ftc_assets.schema.linkage import OTHER_NAME
from ftc_assets.schema.organisations import REGISTER_LINK, REGISTER_RECORD
from ftc_assets.settings import Settings
from ftc_assets.sources.registers.addresses import address_fields
from ftc_assets.sources.registers.register import Register, emit_organisations, emit_shipped_names, first_of_each

PAGE = "https://www.hesa.ac.uk/collection/provider-tools/all_hesa_providers"
HESA_URL = "https://www.hesa.ac.uk/collection/sharedfiles/providerallhesa.csv"
OFS_URL = "https://register-api.officeforstudents.org.uk/api/Download/"
OFS_NAME = "OfS-register.xlsx"
KIND = "Higher Education"
COUNTRIES = {"E": "England", "S": "Scotland", "W": "Wales", "N": "Northern Ireland"}

UKPRN, NAME, TRADING_NAMES, ADDRESS, EMAIL, WEBSITE = (
    f"Provider's {column}"
    for column in ("UKPRN", "legal name", "trading name(s)", "contact address", "email address", "website")
)
TITLE = "Does the provider have the right to use 'university' in its title?"

PROVIDERS = Part(
    "providers",
    "^ProviderAllHESA",
    Layout(("INSTID", "ProviderName", "Rescinded"), ("UKPRN", "CountryCode", "CategoryName", "FE_Provider")),
)
OFS = Part("OfS register", r"^OfS", Layout((UKPRN, NAME), (TRADING_NAMES, ADDRESS, EMAIL, WEBSITE, TITLE), sheets="."))


def download(downloader: Downloader) -> None:
    """Fetches both lists. HESA challenges scripts that lack a header of its issue, which must not cost the other."""
    try:
        downloader.fetch(HESA_URL, PROVIDERS, headers=_issued_header(downloader.settings))
    except BlockedError as wall:
        try:
            downloader.fetch(OFS_URL, OFS, name=OFS_NAME)
        except FetchError as error:
            raise BlockedError(f"{wall} {error}") from error
        downloader.go_without(PROVIDERS.name, wall)
    else:
        downloader.fetch(OFS_URL, OFS, name=OFS_NAME, optional=True)


def _issued_header(settings: Settings) -> dict[str, str]:
    if not settings.hesa_header:
        return {}
    if found := re.fullmatch(r"([A-Za-z\d_-]+): *([!-~][ -~]*)", settings.hesa_header.get_secret_value().strip()):
        return {found[1]: found[2]}
    raise FtcError("FTC_HESA_HEADER must have the form `Name: value`.")


def parse(load: Load) -> None:
    _emit_providers(load, load.read(PROVIDERS))
    _emit_ofs(load, load.read(OFS))
    emit_shipped_names(load, "university_names")


def _emit_providers(load: Load, rows: Rows) -> None:
    rows.blank("N/A", "0", columns=["UKPRN"])
    rescinded = rows.flag("Rescinded")
    college = values.when(values.is_any(rows["FE_Provider"], "Yes"), "Further Education College")
    emit_organisations(
        load,
        rows,
        id=org_id("GB-HESA", rows.checked("INSTID", digits(rows["INSTID"], 4), "a number")),
        name=rows["ProviderName"],
        orgIDs=lists.listed(
            org_id("GB-UKPRN", rows.checked("UKPRN", _ukprn(rows["UKPRN"]), "a valid eight-digit number"))
        ),
        addressCountry=values.lookup(rows["CountryCode"], COUNTRIES),
        status=values.when(rescinded, "Rescinded").fillna("Current"),
        active=~rescinded,
        organisationType=lists.listed(KIND, rows["CategoryName"], college),
    )


def _emit_ofs(load: Load, rows: Rows) -> None:
    """Emits the OfS's providers. The first sheet is the register, and later ones list those removed or suspended."""
    rows.blank("Not applicable", "N/A")
    sheet = rows[SHEET].astype("str")
    registered = sheet.isin(sheet[:1]) & ~sheet.str.contains("remov|suspen|deregist", case=False)
    number = rows.checked(UKPRN, _ukprn(rows[UKPRN]), "a valid eight-digit number")
    rows = first_of_each(rows, number)
    emit_organisations(
        load,
        rows,
        id=org_id("GB-UKPRN", number),
        name=rows[NAME],
        alternateName=lists.split(rows[TRADING_NAMES], r"[\r\n]+"),
        **address_fields(rows[ADDRESS].str.replace("Kindgom", "Kingdom")),
        email=rows[EMAIL],
        url=rows[WEBSITE],
        status=values.when(registered, "Registered").fillna(sheet),
        active=registered,
        organisationType=lists.listed(KIND, values.when(values.is_any(rows[TITLE], "Yes"), "University")),
    )


def _ukprn(cells: Values) -> Values:
    """Valid UKPRNs, or null. Those that start with 9 are HESA's own, for joint schools and defunct bodies."""
    number = digits(cells)
    return number.where(number.str.fullmatch(r"[19]\d{7}"))


REGISTER = Register(
    name="hesa",
    title="Higher education providers",
    description="Universities and colleges that report to HESA, and those on the Office for Students' register.",
    publisher="HESA (Jisc)",
    website=PAGE,
    licence=CC_BY,
    credit="Source: HESA, www.hesa.ac.uk. Records with GB-UKPRN ids are from the Office for Students, under the "
    "Open Government Licence v3.0.",
    cadence=MONTHLY,
    parts=(PROVIDERS, OFS),
    download=download,
    parse=parse,
    tables=(REGISTER_RECORD, REGISTER_LINK, OTHER_NAME),
)
