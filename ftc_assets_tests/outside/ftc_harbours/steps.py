from ftc_assets import sdk

from .tables import BERTHS

PORTS = sdk.Part("ports", "^ports", sdk.Layout(("Number", "Name", "Postcode", "Berths")))


def parse(load):
    rows = load.read(PORTS)
    ids = sdk.org_id("GB-PORT", rows.checked("Number", sdk.digits(rows["Number"]), "a number"))
    berths = rows.number("Berths")
    kind = sdk.lists.listed(sdk.values.when(ids.notna(), "Trust Port"))
    sdk.emit_organisations(
        load, rows, id=ids, name=rows["Name"], postalCode=rows["Postcode"], active=True, organisationType=kind
    )
    load.emit(BERTHS, {"org_id": ids, "berths": berths}, rows)


SOURCES = (
    sdk.Register(
        name="harbours",
        title="Trust ports",
        description="Trust ports.",
        publisher="Harbours Office",
        website="https://harbours.example/",
        licence=sdk.OGL,
        cadence=sdk.MONTHLY,
        parts=(PORTS,),
        download=lambda downloader: downloader.fetch("https://harbours.example/ports.csv", PORTS),
        parse=parse,
        tables=(*sdk.Register.tables, BERTHS),
    ),
)
