"""Community Amateur Sports Clubs: HMRC's list, with the ids that 360Giving gives it."""

from collections import Counter

from ftc_assets.ingestion.downloader import Downloader
from ftc_assets.ingestion.load import Load
from ftc_assets.ingestion.parts import Part
from ftc_assets.pipeline.about import OGL, WEEKLY
from ftc_assets.reading import lists, values
from ftc_assets.reading.identifiers import stated_company_number
from ftc_assets.reading.layout import Layout
from ftc_assets.reading.rows import Rows
from ftc_assets.reading.values import Values
from ftc_assets.sources.registers.addresses import address_fields
from ftc_assets.sources.registers.register import Register, emit_organisations, emit_pairs

FILES = "https://raw.githubusercontent.com/ThreeSixtyGiving/cascs/master"
CLUBS = Part("cascs", r"^cascs(?!_)", Layout(("id", "name", "postcode"), ("address", "active")))
COMPANIES = Part(
    "casc_company_house", "^casc_company", Layout(("casc_orgid", "ch_number"), ("casc_postcode", "ch_postcode"))
)
TWINS = Part("cascs_id_lookup", "^cascs_id_lookup", Layout(("new_id", "old_id")))
PLACEHOLDER_LINES = r"(?i)(?:^|,)(?:\s*(?:N/?A|No data|—)\s*(?:,|$))+"


def download(downloader: Downloader) -> None:
    for part in (CLUBS, COMPANIES, TWINS):
        downloader.fetch(f"{FILES}/{part.name}.csv", part, optional=part is not CLUBS)


def parse(load: Load) -> None:
    rows = load.read(CLUBS)
    if "active" not in rows.present:
        rows.frame["active"] = rows["active"].fillna("True")
    active = rows.flag("active")
    ids = rows.checked("id", _club_id(rows["id"]), "a club's id")
    lookup = load.read(TWINS)
    load.sound(lookup, _club_id(lookup["old_id"]), ids, ids)
    twins = _twins(load.sound(lookup, _club_id(lookup["new_id"]), ids, ids), set(ids[~rows.faulty].dropna()))
    ids = _steadied(ids, rows.ranked(active, rows["name"], rows["address"], rows["postcode"]), twins)
    matches = load.read(COMPANIES)
    company = _company_numbers(load.sound(matches, _club_id(matches["casc_orgid"]), ids, ids), ids)
    address = rows["address"].str.replace(PLACEHOLDER_LINES, ",", regex=True)

    # Each change of placeholder for a missing postcode made a new id, and left the old one inactive.
    postcode = values.postcode(rows["postcode"]).fillna("")
    club = (rows["name"] + "\n" + address.str.strip(", ") + "\n" + postcode).str.lower()
    live_id = values.matched(ids[active], club[active], club).mask(active)
    live = set(ids[active].dropna())
    replaced = live_id.notna() | ids.isin([new for old, new in twins if old in live])

    emit_organisations(
        load,
        rows,
        id=ids,
        name=rows["name"],
        companyNumber=company,
        **{**address_fields(address), "postalCode": rows["postcode"]},
        status=values.when(active, "Registered").fillna(values.when(replaced, "Superseded")).fillna("Removed"),
        active=active,
        organisationType=lists.listed(
            "Community Amateur Sports Club", "Sports Club", values.when(company.notna(), "Registered Company")
        ),
    )
    superseded = live_id.notna() & ~rows.faulty
    emit_pairs(load, zip(ids[superseded], live_id[superseded], strict=True), "successor")
    emit_pairs(load, twins, "same_as")


def _club_id(cells: Values) -> Values:
    """Valid ids, or null. One began as a hash of the name and postcode, but outlives changes to them."""
    ids: Values = "GB-CASC-" + values.extract(cells.str.lower(), r"^gb-casc-(?P<hash>[0-9a-f]{8})$")
    return ids


def _twins(lookup: Rows, listed: set[str]) -> list[tuple[str, str]]:
    """Where one club is listed under two ids: its older id, and its newer."""
    pairs = zip(_club_id(lookup["old_id"]), _club_id(lookup["new_id"]), strict=True)
    return [(old, new) for old, new in dict.fromkeys(pairs) if old != new and {old, new} <= listed]


def _steadied(ids: Values, best_first: Rows, twins: list[tuple[str, str]]) -> Values:
    """The ids, with the better row of each pair of twins given to the older. The file swaps them from day to day."""
    rank = {club: place for place, club in enumerate(ids[best_first.index])}
    uses = Counter(club for pair in twins for club in pair)
    swaps = {old: new for old, new in twins if uses[old] == uses[new] == 1 and rank[new] < rank[old]}
    return values.lookup(ids, swaps | {new: old for old, new in swaps.items()}).fillna(ids)


def _company_numbers(matches: Rows, ids: Values) -> Values:
    """Each club's company, which was matched by name alone. Of two for one club, the one at its postcode wins."""
    matches = matches.ranked(values.postcode(matches["casc_postcode"]) == values.postcode(matches["ch_postcode"]))
    return values.matched(stated_company_number(matches["ch_number"]), _club_id(matches["casc_orgid"]), ids)


REGISTER = Register(
    name="casc",
    title="Community Amateur Sports Clubs",
    description="Sports clubs that are or were registered with HMRC.",
    publisher="HM Revenue & Customs",
    website="https://github.com/ThreeSixtyGiving/cascs",
    licence=OGL,
    credit="Ids and company matches are by 360Giving, under the MIT licence.",
    cadence=WEEKLY,
    parts=(CLUBS, COMPANIES, TWINS),
    download=download,
    parse=parse,
)
