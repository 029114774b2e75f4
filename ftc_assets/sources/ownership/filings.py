"""What a filer's own words say of a holding: how much it controls, and where and under what number its holder is."""

import re
from collections.abc import Callable

from rapidfuzz.distance import OSA

from ftc_assets import sdk
from ftc_assets.reading.values import Values, as_mask, each_distinct

_SHARE = "(?:ownership-of-shares|voting-rights|(?:part-)?right-to-share-surplus-assets)"
_BOARD = "right-to-appoint-and-remove-(?:directors|members|person)"
_OWN_RIGHT = "(?:-as-firm)?(?:-limited-liability-partnership)?"
_KNOWN_CODE = re.compile(
    f"(?:{_SHARE}-(?:25-to-50|50-to-75|75-to-100)-percent|{_BOARD}|significant-influence-or-control)"
    f"(?:-as-trust)?{_OWN_RIGHT}"
)

_UK = re.compile(r"\b(u k|g b|uk|gb|gbr|n ireland|northern ireland|companies house)\b")
_UK_WORDS = ("england", "english", "wales", "welsh", "scotland", "scottish", "kingdom", "britain", "british")
_UK_TOWNS = ("london", "cardiff", "edinburgh", "belfast")
_SAYS_NOTHING = re.compile(
    r"\b(and|of|the|in|for|at|united|great|not|specified|other|applicable|available|known|unknown|none|n a|na|ni"
    r"|regist\w+|compan\w+|house|limited|ltd|private|public|laws?|acts?)\b"
)
_ABROAD = re.compile(
    r"\b(jersey|guernsey|isle of man|gibraltar|(?<!northern )(?<!\bn )ireland|irish|dublin|cayman|virgin|bvi|bermuda"
    r"|delaware|usa|united states|new york|new south wales|california|nevada|canada|australia|new zealand|luxembourg"
    r"|netherlands|dutch|france|germany|amtsgericht|handelsregister|switzerland|spain|italy|belgium|sweden|norway"
    r"|denmark|cyprus|malta|hong kong|singapore|china|japan|india|south africa|mauritius|dubai)\b"
)
_REGULATORS = {
    "GB-COH": "companies house",
    "GB-NIC": r"charit.*northern ireland|northern ireland.*charit|\bccni\b",
    "GB-SC": r"\boscr\b|scottish charit|charit.*scotland",
    "GB-CHC": "charit",
    "GB-MPR": r"\bfca\b|financial conduct|mutuals",
}
_NUMBERS: dict[str, Callable[[Values], Values]] = {
    "GB-CHC": sdk.digits,
    "GB-NIC": lambda typed: sdk.digits(typed, prefix="NIC"),
    "GB-SC": lambda typed: "SC" + sdk.digits(typed, 6, "SC"),
    "GB-MPR": lambda typed: typed.str.replace("^(?:IP)?0*", "", regex=True),
}


def control(natures: str) -> str:
    """`majority`, `board` or `minority`, from codes with spaces between. What is held as a trustee controls nothing."""
    if re.search(rf"{_SHARE}-(?:50-to-75|75-to-100)-percent{_OWN_RIGHT}(?!\S)", natures):
        return "majority"
    return "board" if re.search(rf"{_BOARD}{_OWN_RIGHT}(?!\S)", natures) and "25-to-50" not in natures else "minority"


def unknown_codes(natures: str) -> list[str]:
    return [code for code in natures.split() if not _KNOWN_CODE.fullmatch(code)]


def jurisdictions(rows: sdk.Rows) -> Values:
    """`uk`, `abroad`, `unclear`, or null if nothing is said. The address counts only if no registration is stated."""
    country, place, law, address = (
        each_distinct(rows[column], _where, lower=True)
        for column in ("country_registered", "place_registered", "legal_authority", "address_country")
    )
    stated = country.replace("unclear", "abroad").mask(as_mask(place == "abroad"), "abroad").fillna(place)
    implied = law.where(as_mask(law == "abroad")).fillna(address.replace("unclear", "abroad"))
    return stated.fillna(implied.where(as_mask(implied == "abroad")))


def stated_ids(rows: sdk.Rows) -> Values:
    """The id that the number would be in the UK register that is named, or else in Companies House's."""
    typed = rows["registration_number"].str.upper().str.replace(r"\s", "", regex=True)
    typed = typed.where(as_mask(typed.str.fullmatch("[A-Z0-9]+")))
    scheme = each_distinct(rows["place_registered"], _scheme, lower=True)
    scheme = scheme.mask(as_mask(typed.str.fullmatch(r"\d{1,5}RS?")), "GB-MPR")
    ids = sdk.org_id("GB-COH", sdk.stated_company_number(typed))
    for name, numbers in _NUMBERS.items():
        if (is_its := as_mask(scheme == name)).any():
            ids = ids.mask(is_its, sdk.org_id(name, numbers(typed[is_its])))
    return ids


def _where(text: str) -> str | None:
    words = " ".join(re.findall(r"[^\W\d]+", text))
    if _ABROAD.search(words):
        return "abroad"
    others = _SAYS_NOTHING.sub("", _UK.sub("", words)).split()
    if all(any(OSA.distance(word, known) <= 1 for known in (*_UK_WORDS, *_UK_TOWNS, "united")) for word in others):
        return "uk" if others or _UK.search(words) else None
    return "uk" if _scheme(words) not in (None, "GB-COH") else "unclear"


def _scheme(place: str) -> str | None:
    return next((scheme for scheme, pattern in _REGULATORS.items() if re.search(pattern, place)), None)
