"""How many of each thing there are."""

from typing import NamedTuple


class Size(NamedTuple):
    ccew: int
    companies: int
    schools_gias: int
    postcodes: int
    payments: int
    programmes: int
    ccew_finances: int
    """The rows of the register that the further extracts cover."""
    ownership: int
    """Lines of the snapshot."""
    grants: int
    contracts: int
    pay_gap: int

    def times(self, scale: float) -> "Size":
        return Size(*(max(1, round(count * scale)) for count in self))


REAL = Size(397_564, 5_711_779, 52_000, 2_700_000, 3_000_000, 2500, 397_564, 16_000_000, 1_000_000, 750_000, 90_000)
# More charities stand in for the smaller registers, to make over 800,000 organisations.
FULL = REAL._replace(ccew=600_000)
SIZES = {
    "small": FULL.times(0.01),
    "full": FULL,
    "tenfold": FULL._replace(companies=FULL.companies * 3, payments=FULL.payments * 10, programmes=25_000),
}
