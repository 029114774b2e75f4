"""`ftc contracts`."""

from ftc_assets.cli.awards import award_command

_HELP = "List or add up the contracts that a body or its group has won, or has awarded, each with its notice."
COMMANDS = (award_command("contracts", "buyer", "supplier", _HELP),)
