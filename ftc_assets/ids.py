"""Org ids: their schemes, and the ids that a person may mean by something that they typed."""

import re

PLACEHOLDER_COMPANY_NUMBERS = ["00000000", "01234567", "12345678", "99999999", "NI000000", "NI999999"]
STUB_PREFIXES = ("RC", "IP", "RS", "SP", "NP", "NO", "CE", "CS")
"""How a company number begins when Companies House has only a stub, for a body that another registrar holds."""

_ORG_ID = re.compile(r"[A-Z]{2}-[A-Z]{2,}-\S+")
_NUMBER = re.compile(
    r"(?:(GB-?(?:COH|CHC|SC|NIC))-?)?(?:(NIC|SC|NI)-|([A-Z]{0,3}?))(\d{1,8})([A-Z]{0,3})(-\d{1,3})?", re.ASCII
)
_LABELLED_SCHEMES = {
    "OSCR": ("GB-SC",),
    "CCNI": ("GB-NIC",),
    **dict.fromkeys(("CHARITY", "CHC"), ("GB-CHC", "GB-SC", "GB-NIC")),
    **dict.fromkeys(("COMPANY", "COMPANIES", "CRN", "COH"), ("GB-COH",)),
    "URN": ("GB-EDU",),
    "UKPRN": ("GB-UKPRN",),
}
_LABEL_WORD = (
    rf"(?:{'|'.join(_LABELLED_SCHEMES)}|REG(?:ISTERED|ISTRATION|D)?|COMMISSION|HOUSE|CO|NUMBER|N[OR]|ID"
    r"|IN|AND|ENGLAND|WALES|SCOTLAND|SCOTTISH)\b"
)
# NO000123 is a company's number, and not a label with one.
_LABELLED = re.compile(
    rf"(?!NO ?0\d{{5}}$)((?:{_LABEL_WORD}\W*)*(?:NO(?=[1-9]))?)(\D{{0,4}}\d{{3}}.*?)((?:\W+{_LABEL_WORD})*)"
)
_WRAPPING = re.compile(r"^HTTPS?://(?:\S+/ORGID/|ROR\.ORG/)|^[='\"‘“(#]+|(?:\.0+)?['\"’”).,;/]*$")
_PLAIN_MARKS = str.maketrans("‐‑–—−", "-----", "\u200b\u200e\u200f\u202a\u202c\u202d\ufeff")
_BETWEEN_IDS = re.compile(r"[;,/&|\n]| (?i:and) ")
_THOUSANDS = re.compile(r"(?:\d{1,2},)?\d{3},\d{3}")
_LETTER_FOR_ZERO = re.compile(r"(?<=SC)O(?=\d+$)")
_CODE = re.compile(r"[A-Z\d][A-Z\d./-]{1,19}", re.ASCII)
_LONGEST = 300
_FEWEST_BARE_DIGITS = 5
_COMPANY_NUMBER_LENGTH = 8
_LOWER_CASE_SCHEMES = {"GB-CASC", "GB-GOVUK", "XI-GRID", "XI-ROR"}
_SCHEMES_WITH_BARE_CODES = (
    *("GB-MPR", "GB-EDU", "GB-WALEDU", "GB-SCOTEDU", "GB-NIEDU", "GB-UKPRN", "GB-LAESTAB", "GB-NHS"),
    *("GB-SHPE", "GB-GOR", "GB-LAE", "GB-PLA", "GB-LAS", "GB-LANI", "GB-CASC", "XI-GRID", "XI-ROR"),
)


def possible_ids(typed: str) -> list[str]:
    """The ids that the text may be, spelt as they are stored. A bare number may belong to any of several registers.

    A short word could be a register's code, so see `is_only_an_id` before ruling out that the text is a name.
    """
    if len(parts := _BETWEEN_IDS.split(typed)) > 1 and all(map(is_only_an_id, parts)):
        return list(dict.fromkeys(org_id for part in parts for org_id in possible_ids(part)))
    text, schemes = _unlabelled(typed)
    ids = _regulators_ids(text)
    if text.startswith("GB-HESA-"):
        ids = [f"GB-HESA-{text.removeprefix('GB-HESA-'):0>4}"]
    elif _ORG_ID.fullmatch(text):
        ids = ids if _NUMBER.fullmatch(text) else [text]
    elif _CODE.fullmatch(text) and (len(typed.split()) == 1 or any(map(str.isdigit, text))):
        ids += [f"GB-HESA-{text:0>4}"] if text.isdecimal() else []
        ids += [f"GB-COH-{text}"] if len(text) == _COMPANY_NUMBER_LENGTH else []
        ids += [f"{scheme}-{text}" for scheme in _SCHEMES_WITH_BARE_CODES]
    return [org_id for org_id in dict.fromkeys(map(spelt, ids)) if not schemes or scheme_of(org_id) in schemes]


def is_only_an_id(typed: str) -> bool:
    """Whether the text is an id or a long number, and could not be a name as `RJZ`, `3663` and `O2` could."""
    text, schemes = _unlabelled(typed)
    if _ORG_ID.fullmatch(text):
        return text.startswith(("GB-", "XI-")) or text[-1].isdigit()
    number = _NUMBER.fullmatch(text) if _regulators_ids(text) else None
    return bool(number and (number[1] or ((schemes or len(number[4]) >= _FEWEST_BARE_DIGITS) and not number[5])))


def spelt(org_id: str) -> str:
    """An org id in the letter case that its scheme uses."""
    scheme = scheme_of(org_id).upper()
    rest = org_id[len(scheme) :]
    return scheme + (rest.lower() if scheme in _LOWER_CASE_SCHEMES else rest.upper())


def scheme_of(org_id: str) -> str:
    """The part before the second hyphen, such as `GB-CHC`."""
    return org_id[: org_id.find("-", org_id.find("-") + 1)]


def _unlabelled(typed: str) -> tuple[str, tuple[str, ...]]:
    """The text in capitals, without spaces or a label such as `Charity no.`, and the schemes that the label allows."""
    text = _WRAPPING.sub("", " ".join(typed[:_LONGEST].translate(_PLAIN_MARKS).upper().split()))
    schemes: tuple[str, ...] = ()
    if found := _LABELLED.fullmatch(text):
        label = re.findall(r"\w+", found[1])
        schemes = next((_LABELLED_SCHEMES[word] for word in _LABELLED_SCHEMES if word in label), ())
        # No 100 could be a name.
        text = found[2] if schemes or sum(map(str.isdigit, text)) >= _FEWEST_BARE_DIGITS else text
    text = text.replace(",", "") if _THOUSANDS.fullmatch(text) else text.replace(" ", "")
    return _LETTER_FOR_ZERO.sub("0", text), schemes


def _regulators_ids(text: str) -> list[str]:
    """The charities and companies whose number this may be. People drop its zeros, and put it in the wrong scheme."""
    number = _NUMBER.fullmatch(text)
    if not number:
        return []
    scheme, hyphenated, letters, digits, suffix, linked_charity = number.groups(default="")
    if not (bare := digits.lstrip("0")) and not suffix:
        return []
    scheme, letters = scheme[2:].lstrip("-"), hyphenated or letters
    if scheme == "CHC" and letters in ("SC", "NIC"):
        scheme = letters
    plain = not letters and not suffix and bool(scheme or digits == bare)
    if linked_charity:
        return [f"GB-CHC-{bare}"] if plain and scheme in ("", "CHC") else []
    is_company = len(letters) in (0, 2) or letters == "R"
    ids = {"COH": letters + (bare + suffix).zfill(_COMPANY_NUMBER_LENGTH - len(letters))} if is_company else {}
    if not suffix:
        ids |= {"CHC": bare, "NIC": bare} if plain else {}
        ids |= {"NIC": bare} if letters == "NIC" or (letters == "NI" and scheme) else {}
        ids |= {"SC": f"SC{bare:0>6}"} if letters == "SC" or scheme == "SC" else {}
    return [f"GB-{code}-{value}" for code, value in ids.items() if scheme in ("", code)]
