"""Wording that every layer's messages share."""


def counted(count: int, singular: str, plural: str = "") -> str:
    """The count with its noun: `1 file`, `2,000 files`."""
    return f"{count:,} {singular if count == 1 else plural or f'{singular}s'}"
