"""Listing a register here gives it assets, checks, a schedule, commands and a row in the docs."""

from ftc_assets.registers import ccew, ccni, companies, oscr, schools_gias

REGISTERS = (
    ccew.REGISTER,
    ccni.REGISTER,
    oscr.REGISTER,
    companies.REGISTER,
    schools_gias.REGISTER,
)
