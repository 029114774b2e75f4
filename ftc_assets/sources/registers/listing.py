"""Every register. The asset graph, the commands and the table of sources are all made from this list."""

from ftc_assets.sources.registers import (
    casc,
    ccew,
    ccni,
    companies,
    gor,
    grid,
    hesa,
    local_authorities,
    mutuals,
    nhsods,
    oscr,
    rsl,
    schools_gias,
    schools_ni,
    schools_scotland,
    schools_wales,
)

REGISTERS = (
    ccew.REGISTER,
    ccni.REGISTER,
    oscr.REGISTER,
    companies.REGISTER,
    casc.REGISTER,
    mutuals.REGISTER,
    gor.REGISTER,
    grid.REGISTER,
    hesa.REGISTER,
    *local_authorities.REGISTERS,
    nhsods.REGISTER,
    rsl.REGISTER,
    schools_gias.REGISTER,
    schools_ni.REGISTER,
    schools_scotland.REGISTER,
    schools_wales.REGISTER,
)
