"""The UK Charity Classification project, which classes every UK charity by two schemes."""

from ftc_assets import sdk
from ftc_assets.reading.values import Values
from ftc_assets.sources.classifications.tables import CLASSIFICATION, CLASSIFICATION_CODE
from ftc_assets.wording import counted

DATA = "https://raw.githubusercontent.com/charity-classification/ukcat/main/data"
LEVELS = ("Section", "Group", "Sub-group")

UKCAT = sdk.Part("ukcat", r"-ukcat\b", sdk.Layout(("org_id", "ukcat_code")))
ICNPTSO = sdk.Part("icnptso", r"-icnptso\b", sdk.Layout(("org_id", "icnptso_code")))
UKCAT_CODES = sdk.Part("ukcat codes", r"^ukcat( \(\d+\))?\.", sdk.Layout(("Code", "tag", "Subcategory")))
ICNPTSO_CODES = sdk.Part("icnptso codes", r"^icnptso( \(\d+\))?\.", sdk.Layout((*LEVELS, "Title")))


def download(downloader: sdk.Downloader) -> None:
    for charities, codes in ((UKCAT, UKCAT_CODES), (ICNPTSO, ICNPTSO_CODES)):
        downloader.fetch(f"{DATA}/charities_active-{charities.name}.csv", charities)
        downloader.fetch(f"{DATA}/charities_inactive-{charities.name}.csv", charities, optional=True)
        downloader.fetch(f"{DATA}/{charities.name}.csv", codes)


def parse(load: sdk.Load) -> None:
    rows = load.read(UKCAT_CODES)
    code = rows["Code"].str.upper()
    category, subcategory = code.str.slice(0, 2), (code.str.slice(0, 3) + "00").where(rows["Subcategory"].notna())
    _emit(load, UKCAT, rows, code, rows["tag"], subcategory.where(subcategory != code).fillna(category))

    rows = load.read(ICNPTSO_CODES)
    section, group, subgroup = (rows[level].str.upper() for level in LEVELS)
    code = subgroup.fillna(group).fillna(section)
    _emit(load, ICNPTSO, rows, code, rows["Title"], group.where(group != code).fillna(section))


def _emit(load: sdk.Load, part: sdk.Part, listed: sdk.Rows, codes: Values, labels: Values, parents: Values) -> None:
    """A scheme's list of codes, and then the charities that have them."""
    scheme = {"scheme": part.name, "code": codes, "label": labels, "parent_code": parents.where(parents != codes)}
    load.emit(CLASSIFICATION_CODE, scheme, listed)
    unknown = 0
    for batch in load.batches(part):
        rows = batch.where(batch[f"{part.name}_code"].notna())
        code, ids = rows[f"{part.name}_code"].str.upper(), rows["org_id"].str.upper()
        rows.checked("org_id", ids.where(ids.str.fullmatch(r"[A-Z]{2}-[A-Z]+-\S+")), "an org id")
        label = sdk.values.matched(labels, codes, code)
        unknown += int(label.isna().sum())
        load.emit(CLASSIFICATION, {"org_id": ids, "scheme": part.name, "code": code, "label": label}, rows)
    if unknown:
        load.notes.append(f"{counted(unknown, 'row')} with a code that is not in {part.name}.csv")


SOURCES = (
    sdk.Source(
        name="ukcat",
        title="UK Charity Classification",
        description="The causes of UK charities by the UK-CAT and ICNPTSO schemes, as assigned by a program.",
        publisher="UK Charity Classification",
        website="https://github.com/charity-classification/ukcat",
        licence=sdk.CC_BY,
        cadence=sdk.MONTHLY,
        group="finances",
        other_groups=("charities",),
        megabytes=50,
        requests=6,
        parts=(UKCAT, ICNPTSO, UKCAT_CODES, ICNPTSO_CODES),
        download=download,
        parse=parse,
        tables=(CLASSIFICATION, CLASSIFICATION_CODE),
    ),
)
