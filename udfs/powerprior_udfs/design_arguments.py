"""The arguments that describe a planned trial, and how they are put together."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import powerprior as pp
from powerprior.numerics.domains import MAX_SCENARIOS, check_length
from powerprior_udfs import rule_tables, tables
from powerprior_udfs.cells import CellError, ErrorValue, Value
from powerprior_udfs.reading import Range, count, numbers, wrong_kind
from powerprior_udfs.registry import Argument

if TYPE_CHECKING:
    from powerprior.numerics.arrays import Floats

ONE_ARM = "Leave out for one arm."
TRUE_T = Argument("true_t", "The true treated value, or a range of them.", numbers)
TRUE_C = Argument("true_c", "The true control value, or a range of them.", numbers)
N_T = Argument("n_t", "Treated participants (exposure, for a rate).", count)
N_C = Argument("n_c", "Control participants or exposure; 0 uses the control prior alone.", count)
PRIOR_T = Argument(
    "prior_t", "The treated arm's prior: a table, or a rule such as PP_EB_PRIOR.", rule_tables.prior
)
PRIOR_C = Argument(
    "prior_c", "The control arm's prior: a table, or a rule such as PP_EB_PRIOR.", rule_tables.prior
)
CONTROL_ARM = N_C.optional(note=ONE_ARM), PRIOR_C.optional(note=ONE_ARM)


def design(
    rule: pp.Rule,
    n_t: float,
    prior_t: pp.Prior,
    n_c: float | None,
    prior_c: pp.Prior | None,
    sigma: float | None,
) -> pp.Design:
    if (n_c is None) != (prior_c is None):
        raise wrong_kind("Give both n_c and prior_c for two arms, or neither for one.")
    control = None if n_c is None or prior_c is None else pp.Arm(n_c, prior_c)
    return pp.Design(rule, pp.Arm(n_t, prior_t), control, sigma)


def at_true_values(
    planned: pp.Design,
    true_t: Range,
    true_c: Range | None,
    calculate: Callable[[list[float], list[float] | None], Floats],
) -> Value:
    """A result in the place of each pair of true values."""
    if true_c is not None:
        true_t, true_c = _paired(true_t, true_c)
    results = calculate(true_t.numbers, true_c.numbers if true_c else None)
    cells = true_t.filled(map(tables.answer, results.tolist()))
    if cells is ErrorValue.NA:
        fix = planned.family.support.fix
        raise CellError(ErrorValue.NA, f"true_t is {true_t.numbers[0]:.15g}. {fix}")
    return cells


def _paired(true_t: Range, true_c: Range) -> tuple[Range, Range]:
    """The ranges stretched to one shape, as a sheet does, and blank wherever either is."""
    sides = list(zip(true_t.shape, true_c.shape, strict=True))
    if any(first != second and 1 not in (first, second) for first, second in sides):
        raise wrong_kind("true_t and true_c differ in shape. Give them one shape, or one a number.")
    height, width = map(max, sides)
    check_length("true values", height * width, MAX_SCENARIOS)

    def stretched(values: Range) -> list[list[float | None]]:
        return [row * (width // len(row)) for row in values.rows] * (height // len(values.rows))

    def beside(values: Range, other: Range) -> Range:
        rows = zip(stretched(values), stretched(other), strict=True)
        return Range(
            [
                [None if y is None else x for x, y in zip(own, its, strict=True)]
                if None in its
                else own
                for own, its in rows
            ]
        )

    return beside(true_t, true_c), beside(true_c, true_t)
