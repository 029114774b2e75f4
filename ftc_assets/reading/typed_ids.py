"""The org ids that a person may mean by something that they typed."""

import re

_NUMBER = re.compile(r"(?:(GB-?(?:COH|CHC|SC|NIC))-?)?([A-Z]{0,3}?)(\d{1,8})([A-Z]{0,2})")
_ORG_ID = re.compile(r"[A-Z]{2}-[A-Z]{2,}-\S+")
_FEWEST_BARE_DIGITS = 5


def possible_ids(typed: str) -> list[str]:
    """In capitals; empty if the text is no id or number. A bare number may belong to any of several registers."""
    text = "".join(typed.upper().split()).removesuffix(".0")
    number = _NUMBER.fullmatch(text)
    if not number:
        return [text] if _ORG_ID.fullmatch(text) else []
    scheme, letters, digits, suffix = number.groups(default="")
    if not scheme and len(digits) < _FEWEST_BARE_DIGITS:
        return []
    bare = digits.lstrip("0")
    ids = {"COH": letters + (bare + suffix).zfill(8 - len(letters))} if len(letters) in (0, 2) else {}
    if not suffix:
        is_padded = not scheme and digits != bare
        ids |= {"CHC": bare} if not letters and not is_padded else {}
        ids |= {"NIC": bare} if letters in ("NIC", "NI") or (not letters and not is_padded) else {}
        ids |= {"SC": f"SC{bare:0>6}"} if letters == "SC" or scheme.endswith("SC") else {}
    if not scheme and letters == "NI":
        ids.pop("NIC", None)
    return [f"GB-{code}-{value}" for code, value in ids.items() if scheme[2:].lstrip("-") in ("", code)]
