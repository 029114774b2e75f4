"""The health bodies that the ODS's reports leave out or may: those abolished in 2013, and those outside England."""

from datetime import datetime

from ftc_assets.ingestion.load import Load
from ftc_assets.reading import lists
from ftc_assets.reading.rows import Rows
from ftc_assets.schema.organisations import SHIPPED_RECORD
from ftc_assets.sources.registers.register import emit_organisations
from ftc_assets.sources.registers.supplements import shipped

AS_OF = datetime(2026, 5, 3)
"""The date of the newest list that the table was drawn from."""

# Never the bare place, which would take a council's payments.
_NAMES = {
    "Primary Care Trust": ("{} Primary Care Trust", "{} PCT"),
    "Care Trust": ("{} Care Trust", "{} Care Trust Plus", "{} PCT"),
    "Strategic Health Authority": ("{} Strategic Health Authority", "{} SHA"),
    "Integrated Care Board": ("NHS {} Integrated Care Board", "NHS {} ICB", "{} ICB"),
    "Health Board": ("NHS {}", "{} Health Board"),
    "Health and Social Care Trust": ("{} Health and Social Care Trust", "{} HSC Trust"),
}
_COUNTRIES = {"Health Board": "Scotland", "Health and Social Care Trust": "Northern Ireland"}


def emit_health_bodies(load: Load) -> None:
    """Emits them as stand-ins, so that a report's own record of one takes its place."""
    bodies = [body | _named(body["kind"], body["place"]) for body in shipped("health_bodies")]
    rows = Rows.from_records("", list(bodies[0]), bodies)
    closed = rows["closed"].notna()
    emit_organisations(
        load,
        rows,
        SHIPPED_RECORD,
        stand_in=True,
        valid_from=AS_OF,
        id=rows["id"],
        name=rows["name"],
        alternateName=lists.split(rows["names"], "\n"),
        addressCountry=rows["kind"].map(_COUNTRIES).fillna("England"),
        dateRegistered=rows.date("opened"),
        dateRemoved=rows.date("closed"),
        status=closed.map({True: "Closed", False: "Active"}),
        active=~closed,
        organisationType=lists.listed("Health", rows["kind"]),
    )


def _named(kind: str, place: str) -> dict[str, str]:
    plain = place.removesuffix(" Teaching").removesuffix(" NHS")
    names = [pattern.format(place) for pattern in _NAMES[kind]]
    if kind in ("Primary Care Trust", "Care Trust"):
        # Payers add and drop "Teaching" freely.
        names += [pattern.format(plain) for pattern in _NAMES[kind]] + [f"{plain} Teaching PCT"]
    return {"name": names[0], "names": "\n".join(names)}
