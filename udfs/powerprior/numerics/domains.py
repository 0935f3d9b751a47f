"""The values that each kind of input may take, and the stated limits on size."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from powerprior.errors import OutOfRange, WrongKind

if TYPE_CHECKING:
    from powerprior.numerics.arrays import Floats

MAX_COUNT = 1e9
MAX_STUDIES = 10_000
MAX_COMPONENTS = 20_000
MAX_TABLE_ROWS = 100_000
MAX_ARM_SIZE = 500_000
MAX_SCENARIOS = 10_000

Choice = TypeVar("Choice", bound=str)


@dataclass(frozen=True)
class Domain:
    """A closed interval, and what to tell someone whose value is not in it."""

    low: float
    high: float
    fix: str
    whole: bool = False

    def check(self, name: str, value: float) -> float:
        if not self.low <= value <= self.high or (self.whole and value % 1):
            raise OutOfRange(f"{name} is {value:.15g}. {self.fix}")
        return value

    def check_all(self, name: str, values: "Floats") -> None:
        if values.size == 1:
            self.check(name, values.item())
        elif values.size:
            self.check(name, values.item(values.argmin()))
            self.check(name, values.item(values.argmax()))


def check_choice(name: str, value: str, choices: tuple[Choice, ...]) -> Choice:
    for choice in choices:
        if value == choice:
            return choice
    listed = " or ".join(f'"{choice}"' for choice in choices)
    raise WrongKind(f'{name} is "{value[:40]}". Use {listed}.')


def check_length(what: str, length: int, limit: int) -> None:
    if length > limit:
        raise OutOfRange(f"There are {length:,} {what}; the limit is {limit:,}.")


DISCOUNT = Domain(
    0,
    1,
    "A discount is the weight that history keeps, from 0 (ignore it) to 1 (pool it): "
    "for 50% enter 0.5.",
)
PROBABILITY = Domain(0, 1, "Enter a proportion from 0 to 1: for 97.5% enter 0.975.")
LEVEL = Domain(1e-6, 1 - 1e-6, "Enter a proportion from 0.000001 to 0.999999: for 95% enter 0.95.")
COUNT = Domain(0, MAX_COUNT, "Enter a whole number from 0 to 1,000,000,000.", whole=True)
SHAPE = Domain(1e-12, 1e12, "Enter a number above 0 (from 1E-12 to 1E+12).")
POSITIVE = Domain(1e-30, 1e30, "Enter a number above 0 (from 1E-30 to 1E+30).")
REAL = Domain(-1e30, 1e30, "Enter a number from -1E+30 to 1E+30.")
