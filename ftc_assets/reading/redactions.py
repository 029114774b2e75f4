"""What publishers write in place of a name that they withhold."""

REDACTED = (
    r"redact(ed|ion|\b)|withh?eld|name (removed|suppressed)|named individual|x{4}|anonymi[sz]ed|(not |un)disclosed"
    r"|personal (expense|data|information|details|payment)|payments? to (an? )?(private )?individual"
    # Stars after a firm's name are a ledger's mark, and hide nothing.
    r"|^((mr|mrs|ms|miss)\W+)?\w?\W*\*{4}"
    r"|^(confidential|restricted|sensitive|(private )?individuals?( name| payments?)?)$"
)
"""A pattern to search for, ignoring case."""
