"""The councils of Scotland and Wales as areas, for the schools lists that name them but give no GSS code."""

import re

from ftc_assets.reading import values
from ftc_assets.reading.identifiers import digits
from ftc_assets.reading.layout import fold
from ftc_assets.reading.values import Values
from ftc_assets.sources.registers.areas import areas

# fmt: off
SCOTTISH = {
    "S12000033": "Aberdeen City", "S12000034": "Aberdeenshire", "S12000041": "Angus", "S12000035": "Argyll and Bute",
    "S12000036": "City of Edinburgh", "S12000005": "Clackmannanshire", "S12000006": "Dumfries and Galloway",
    "S12000042": "Dundee City", "S12000008": "East Ayrshire", "S12000045": "East Dunbartonshire",
    "S12000010": "East Lothian", "S12000011": "East Renfrewshire", "S12000014": "Falkirk", "S12000047": "Fife",
    "S12000049": "Glasgow City", "S12000017": "Highland", "S12000018": "Inverclyde", "S12000019": "Midlothian",
    "S12000020": "Moray", "S12000013": "Na h-Eileanan Siar", "S12000021": "North Ayrshire",
    "S12000050": "North Lanarkshire", "S12000023": "Orkney Islands", "S12000048": "Perth and Kinross",
    "S12000038": "Renfrewshire", "S12000026": "Scottish Borders", "S12000027": "Shetland Islands",
    "S12000028": "South Ayrshire", "S12000029": "South Lanarkshire", "S12000030": "Stirling",
    "S12000039": "West Dunbartonshire", "S12000040": "West Lothian",
}
WELSH = {
    "W06000001": "Isle of Anglesey", "W06000002": "Gwynedd", "W06000003": "Conwy", "W06000004": "Denbighshire",
    "W06000005": "Flintshire", "W06000006": "Wrexham", "W06000023": "Powys", "W06000008": "Ceredigion",
    "W06000009": "Pembrokeshire", "W06000010": "Carmarthenshire", "W06000011": "Swansea",
    "W06000012": "Neath Port Talbot", "W06000013": "Bridgend", "W06000014": "Vale of Glamorgan",
    "W06000016": "Rhondda Cynon Taf", "W06000024": "Merthyr Tydfil", "W06000018": "Caerphilly",
    "W06000019": "Blaenau Gwent", "W06000020": "Torfaen", "W06000021": "Monmouthshire", "W06000022": "Newport",
    "W06000015": "Cardiff",
}
"""In the order of their education authority numbers."""
# fmt: on
FIRST_WELSH_NUMBER = 660


def scottish_council(names: Values) -> Values:
    by_name = {_plain(name): code for code, name in SCOTTISH.items()}
    codes = values.each_distinct(names, lambda name: by_name.get(_plain(name)))
    return areas({"laua": (codes, values.lookup(codes, SCOTTISH))})


def welsh_council(numbers: Values) -> Values:
    by_number = {str(number): code for number, code in enumerate(WELSH, FIRST_WELSH_NUMBER)}
    codes = values.lookup(digits(numbers), by_number)
    return areas({"laua": (codes, values.lookup(codes, WELSH))})


def _plain(name: str) -> str:
    """The name without what lists differ in: `Edinburgh City`, `Argyll & Bute`, `Eilean Siar`."""
    words = re.sub(r".*(eilean|western isles).*", "eilean", name.lower())
    return fold(re.sub(r"\b(and|city|council|islands|of|the)\b", "", words))
