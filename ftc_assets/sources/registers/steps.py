"""The registers, each of which has only the two steps of any snapshot source."""

from ftc_assets.sources.registers.listing import REGISTERS

SOURCES = REGISTERS
