"""Names that no register has, but that independent publishers agree on."""
