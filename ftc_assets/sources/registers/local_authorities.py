"""Local authorities: four registers, one for each nation, from mySociety's one file."""

from dataclasses import dataclass
from datetime import date
from string import ascii_uppercase

import pyarrow as pa

from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.pipeline.about import CC_BY, MONTHLY
from ftc_assets.reading import lists, values
from ftc_assets.reading.dates import SPREADSHEET_EPOCH
from ftc_assets.reading.identifiers import org_id
from ftc_assets.reading.layout import Layout
from ftc_assets.reading.rows import Rows
from ftc_assets.reading.values import Values
from ftc_assets.schema.organisations import SAME_IF_LISTED
from ftc_assets.schema.places import REGION_CODES, REGIONS
from ftc_assets.sources.registers.areas import areas
from ftc_assets.sources.registers.register import CLOSED_REGISTERS, Register, emit_organisations, emit_pairs

SITE = "https://pages.mysociety.org/uk_local_authority_names_and_codes/"
LIST_URL = f"{SITE}data/uk_la_future/latest/uk_local_authorities_future.csv"
WEBSITES_URL = "https://github.com/alphagov/local-links-manager/raw/main/data/local-authorities.csv"
CODE, CURRENT, KIND = "local-authority-code", "current-authority", "Local Authority"

AUTHORITIES = Part(
    "authorities",
    "^uk_local_authorities",
    Layout(
        (CODE, "official-name", "nation", CURRENT),
        (
            *("nice-name", "alt-names", "gss-code", "former-gss-codes", "start-date", "end-date", "replaced-by"),
            *("local-authority-type-name", "region", "snac"),
        ),
    ),
)
WEBSITES = Part("websites", r"^(govuk-)?local-authorities\.", Layout(("gss", "homepage_url")))

_OLD_KEYS = "DRY LMV CLR BLY MYL LRN BLA MFT CKT STB OMH FER DGN CGV ARM NYM BNB DOW LSB ANT NTA CKF NDN ARD CSR"
OLD_NORTHERN_IRISH_KEYS = {
    f"NIR-{letter}": key for letter, key in zip(ascii_uppercase, _OLD_KEYS.split(), strict=False)
}
"""mySociety's codes for the councils abolished in 2015, and the keys that the closed register gave the same names."""


@dataclass(frozen=True)
class Nation:
    name: str
    scheme: str
    closed_register: str
    needs_closed_register: bool = False
    """It has Welsh names, or websites, that the other files lack."""

    @property
    def frozen(self) -> Part:
        # Its own name heads a column, which keeps one nation's keys out of another's scheme.
        columns = ("official-name", "official-name-cy", "website", "start-date")
        return Part(
            "closed register",
            f"^{self.closed_register}",
            Layout(("key", self.closed_register, "name", "end-date"), columns),
        )

    def download(self, downloader: Downloader) -> None:
        downloader.fetch(LIST_URL, AUTHORITIES)
        downloader.fetch(WEBSITES_URL, WEBSITES, optional=True)
        if self.needs_closed_register:
            downloader.fetch(f"{CLOSED_REGISTERS}/{self.closed_register}.csv", self.frozen, optional=True)

    def parse(self, load: Load) -> None:
        if load.files(AUTHORITIES):
            self._emit(load, load.read(AUTHORITIES), load.read(self.frozen))
        else:
            self._emit_frozen(load, load.read(self.frozen))

    def _emit(self, load: Load, rows: Rows, frozen: Rows) -> None:
        nations = {nation.name: nation.name for nation in NATIONS.values()}
        rows = rows.where(rows.checked("nation", values.lookup(rows["nation"], nations), "a nation", True) == self.name)
        code = rows[CODE].str.upper()
        key = values.lookup(code, OLD_NORTHERN_IRISH_KEYS).fillna(code)
        ids = org_id(self.scheme, key)
        frozen = load.sound(frozen, frozen["key"], ids, key)
        old = {column: values.matched(frozen[column], frozen["key"], key) for column in ("official-name-cy", "website")}
        # Names hold commas too, but those have a space after them.
        other_names = lists.split(rows["alt-names"].str.replace(r",(\S)", "\n\\1", regex=True), "\n")
        place = rows["nice-name"].fillna(rows["official-name"])
        region = values.lookup(rows["region"], REGION_CODES).where(lambda codes: codes.str.startswith("E12"))
        emit_organisations(
            load,
            rows,
            id=ids,
            name=rows["official-name"],
            alternateName=lists.listed(rows["nice-name"], old["official-name-cy"], other_names),
            orgIDs=lists.listed(org_id("GB-UKLA", code)),
            addressCountry=self.name,
            url=_website(load, rows, ids).fillna(old["website"]),
            dateRegistered=_start_date(rows),
            dateRemoved=rows.date("end-date"),
            active=rows.flag(CURRENT),
            location=areas({"laua": (rows["gss-code"], place), "rgn": (region, values.lookup(region, REGIONS))}),
            organisationType=lists.listed(KIND, rows["local-authority-type-name"]),
        )
        replaced = rows["replaced-by"][~rows.faulty].dropna().str.upper().str.findall(r"[\w-]+").explode().dropna()
        emit_pairs(load, zip(ids[replaced.index], org_id(self.scheme, replaced), strict=True), "successor")
        # A council that is a social landlord is registered under its old ONS code.
        landlords = org_id("GB-SHPE", rows["snac"][~rows.faulty].dropna().str.upper())
        emit_pairs(load, zip(ids[landlords.index], landlords, strict=True), SAME_IF_LISTED)

    def _emit_frozen(self, load: Load, rows: Rows) -> None:
        emit_organisations(
            load,
            rows,
            id=org_id(self.scheme, rows["key"]),
            name=rows["official-name"].fillna(rows["name"]),
            alternateName=lists.listed(rows["name"], rows["official-name-cy"]),
            addressCountry=self.name,
            url=rows["website"],
            dateRegistered=_start_date(rows),
            dateRemoved=rows.date("end-date"),
            active=rows["end-date"].isna(),
            organisationType=lists.listed(values.when(rows["key"].notna(), KIND)),
        )


def _website(load: Load, rows: Rows, ids: Values) -> Values:
    """Each council's website from GOV.UK's list, which still has some under a former code."""
    codes = values.joined(rows["gss-code"], rows["former-gss-codes"], separator=",").str.split(",").explode()
    websites = load.read(WEBSITES)
    websites = load.sound(websites, websites["gss"], ids[codes.index], codes)
    urls = values.matched(websites["homepage_url"], websites["gss"], codes).dropna()
    return urls[~urls.index.duplicated()].reindex(rows.index)


def _start_date(rows: Rows) -> Values:
    """Start dates, with 1 April where a spreadsheet took a year for a day: 1996 became 18 June 1905, later 2005."""

    def mended(text: str) -> date:
        day = date.fromisoformat(text)
        if day.year in (1905, 2005) and day.month in (5, 6, 7):
            return date((day.replace(year=1905) - SPREADSHEET_EPOCH).days, 4, 1)
        return day

    return values.each_distinct(rows.date("start-date"), mended, pa.date32())


NATIONS = {
    "lae": Nation("England", "GB-LAE", "local-authority-eng"),
    "lani": Nation("Northern Ireland", "GB-LANI", "local-authority-nir", needs_closed_register=True),
    "las": Nation("Scotland", "GB-LAS", "local-authority-sct"),
    "pla": Nation("Wales", "GB-PLA", "principal-local-authority", needs_closed_register=True),
}
REGISTERS = tuple(
    Register(
        name=name,
        title=f"Local authorities in {nation.name}",
        description=f"Current and abolished councils in {nation.name}.",
        publisher="mySociety",
        website=SITE,
        licence=CC_BY,
        credit="UK local authority names and codes, by mySociety. Websites and Welsh names are from GOV.UK, under the "
        "Open Government Licence v3.0.",
        cadence=MONTHLY,
        parts=(AUTHORITIES, WEBSITES, nation.frozen),
        download=nation.download,
        parse=nation.parse,
    )
    for name, nation in NATIONS.items()
)
