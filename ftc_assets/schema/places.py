"""The UK's countries and England's regions, and the SQL that says which a body is in."""

# Built in, so that a postcode file that comes without its lists of names still gives each postcode a region.
REGIONS = {
    "E12000001": "North East",
    "E12000002": "North West",
    "E12000003": "Yorkshire and The Humber",
    "E12000004": "East Midlands",
    "E12000005": "West Midlands",
    "E12000006": "East of England",
    "E12000007": "London",
    "E12000008": "South East",
    "E12000009": "South West",
    "E92000001": "England",
    "N92000002": "Northern Ireland",
    "S92000003": "Scotland",
    "W92000004": "Wales",
    "L93000001": "Channel Islands",
    "M83000003": "Isle of Man",
}
REGION_CODES = {name: code for code, name in REGIONS.items()}
DISTRICT_PREFIXES = ("E06", "E07", "E08", "E09", "W06", "S12", "N09")
"""How the GSS code of a local authority district begins."""

_COUNTRIES = {code[0]: name for code, name in REGIONS.items() if not code.startswith("E12")}
_POSTCODE_AREAS = {
    "Scotland": "AB|DD|DG|EH|FK|G|HS|IV|KA|KW|KY|ML|PA|PH|ZE",
    "Wales": "CF|LD|LL|NP|SA",
    "Northern Ireland": "BT",
    "Channel Islands": "GY|JE",
    "Isle of Man": "IM",
}
_ACROSS_A_BORDER = "CH|HR|SY|TD"
_REGISTERED_IN = {
    "Scotland": "SC-|LAS-|SCOTEDU-|COH-(SC|SO|SL|SP|CS)",
    "Wales": "PLA-|WALEDU-",
    "Northern Ireland": "NIC-|LANI-|NIEDU-|COH-(NI|NC|NL|NO|NP|R0)",
    "England": "LAE-|EDU-|SHPE-",
}


def country_of(area: str, postcode: str, stated: str, org_id: str) -> str:
    """From the first of these that tells: any GSS code, the postcode's letters, the address, and the register."""
    by_area = " ".join(f"WHEN '{letter}' THEN '{name}'" for letter, name in _COUNTRIES.items())
    by_postcode = " ".join(
        f"WHEN regexp_matches({postcode}, '^({letters})\\d') THEN '{name}'" for name, letters in _POSTCODE_AREAS.items()
    )
    by_address = " ".join(f"WHEN '{name.lower()}' THEN '{name}'" for name in _COUNTRIES.values())
    by_register = " ".join(
        f"WHEN regexp_matches({org_id}, '^GB-({starts})') THEN '{name}'" for name, starts in _REGISTERED_IN.items()
    )
    return f"""coalesce(
        CASE left({area}, 1) {by_area} END,
        CASE {by_postcode} WHEN NOT regexp_matches({postcode}, '^({_ACROSS_A_BORDER})\\d') THEN 'England' END,
        CASE lower({stated}) {by_address} END,
        CASE {by_register} ELSE 'United Kingdom' END
    )"""


def region_of(code: str, country: str) -> str:
    """The English region with this code, or else a country that has no regions."""
    by_code = " ".join(f"WHEN '{one}' THEN '{name}'" for one, name in REGIONS.items() if one.startswith("E12"))
    return f"CASE {code} {by_code} ELSE if({country} IN ('England', 'United Kingdom'), NULL, {country}) END"


def code_of(name: str) -> str:
    """The GSS code of the country or region with this name."""
    return f"CASE {name} {' '.join(f'WHEN {one!r} THEN {code!r}' for one, code in REGION_CODES.items())} END"
