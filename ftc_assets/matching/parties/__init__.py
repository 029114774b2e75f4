"""The steps that match the parties named in tables to bodies."""
