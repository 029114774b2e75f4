"""What an id's scheme says about the thing that it names."""

from ftc_assets.ids import STUB_PREFIXES, scheme_of

COMPANY = "GB-COH"
CHARITIES = frozenset({"GB-CHC", "GB-SC", "GB-NIC"})
OWNERS = CHARITIES | {COMPANY, "GB-MPR", "GB-LAE", "GB-PLA", "GB-LAS", "GB-LANI", "GB-GOR"}
"""Legal persons, which may run several sites."""
SITES = frozenset({"GB-EDU", "GB-WALEDU", "GB-SCOTEDU", "GB-NIEDU", "GB-NHS", "XI-GRID", "XI-ROR"})
"""Schools, surgeries and institutes."""

COMPANY_STUB = "GB-COH stub"
REPEATABLE = frozenset({COMPANY_STUB, "XI-GRID", "XI-WIKIDATA", "GB-GOVUK"})
"""One body can have several ids of these series. Two ids of any other are two bodies."""
_STUB_IDS = tuple(f"{COMPANY}-{prefix}" for prefix in STUB_PREFIXES)


def series_of(org_id: str) -> str:
    """The scheme, but with Companies House's stubs for other registrars' bodies apart from its own companies."""
    return COMPANY_STUB if org_id.startswith(_STUB_IDS) else scheme_of(org_id)
