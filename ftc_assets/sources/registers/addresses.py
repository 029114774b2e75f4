"""Splits an address that a register gives as free lines or as one text."""

import pyarrow as pa
import pyarrow.compute as pc

from ftc_assets.reading import values
from ftc_assets.reading.values import Values

_POSTCODE = r"[A-Za-z]{1,2}\d[A-Za-z\d]? ?\d[A-Za-z]{2}"
_SPACE = r"\s\pZ"
_COUNTRIES = "England|Wales|Scotland|Northern Ireland|N\\.? ?Ireland|(?:Republic of )?Ireland|United Kingdom|UK"
_COUNTIES = "|".join(
    [
        r"Co(?:unty |\.? |\.)[a-z]+",
        r"(?:[a-z]+ )*[a-z-]+shire",
        r"(?:(?:East|West|Mid|North|South|Vale of) )?(?:Sussex|Midlands|Lothian|Glamorgan|Somerset)",
        "Greater (?:London|Manchester)|Tyne (?:and|&) Wear|Isle of Wight",
        "Avon|Cleveland|Cornwall|Cumbria|Devon|Dorset|Essex|Kent|Merseyside|Middlesex|Norfolk|Northumberland",
        "Rutland|Suffolk|Surrey|Bucks|Berks|Hants|Herts|Lancs|Lincs|Middx|Northants|Notts|Oxon|Staffs|Wilts",
        "(?:Isle of )?Anglesey|Ynys M(?:ô|o\u0302?)n",
        "Ceredigion|Clwyd|Dyfed|Gwent|Gwynedd|Powys|Rhondda Cynon Taff?|Torfaen",
        "Angus|Argyll|Caithness|Fife|Highland|Midlothian|Moray|Orkney|Shetland|Sutherland|Fermanagh|Tyrone",
    ]
)


def address_fields(address: Values) -> dict[str, Values]:
    """The address fields of a comma-separated address. Its lines have no fixed roles, so this goes by what they say.

    A postcode, a country and a county are taken from its end, if they are there. The last line left is the town.
    """
    text = values.to_text(address)
    untidy = pc.match_substring_regex(text, rf"[{_SPACE}],|,[^ ]|, [{_SPACE}]|[\r\n]")
    rest = pc.ascii_trim(values.replaced(text, untidy, rf"[{_SPACE}]*[,\r\n][{_SPACE},]*", ", "), ", ")
    fields: dict[str, pa.Array] = {}
    for name, pattern in (
        ("addressCountry", _COUNTRIES),
        ("postalCode", _POSTCODE),
        ("addressCountry", _COUNTRIES),
        ("addressRegion", _COUNTIES),
    ):
        separator = "[, ]+" if name == "postalCode" else ", "
        found, rest = _take_ending(rest, separator, pattern)
        fields[name] = pc.coalesce(fields[name], found) if name in fields else found
    fields["addressLocality"], rest = _take_ending(rest, ", ", r"[^,\d][^,]*")
    fields["streetAddress"] = rest
    return {name: values.to_series(values.trimmed(field), address.index) for name, field in fields.items()}


def with_leading_zero(telephone: Values) -> Values:
    """Telephone numbers, with the zero that they lose when a spreadsheet takes them for numbers."""
    return telephone.str.replace(r"^([1-9]\d{8,9})(?:\.0)?$", r"0\1", regex=True)


def _take_ending(text: pa.Array, separator: str, pattern: str) -> tuple[pa.Array, pa.Array]:
    """The ending of each text that has it, and the texts without it."""
    ending = rf"(?i){separator}(?P<found>{pattern})$"
    has_it = pc.match_substring_regex(text, ending)
    found = pc.extract_regex(pc.if_else(has_it, text, None), ending)
    return pc.struct_field(found, 0), values.replaced(text, has_it, ending, "")
