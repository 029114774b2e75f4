"""What publishers write in place of a name that they withhold."""

REDACTED = (
    r"redact(ed|ion|\b)|withh?eld|name removed|named individual|personal (expense|data|information|details)|x{4}|\*{4}"
    r"|anonymi[sz]ed|not disclosed|undisclosed|^(confidential|restricted|private individual|individual|sensitive)$"
)
"""A pattern to search for, ignoring case."""
