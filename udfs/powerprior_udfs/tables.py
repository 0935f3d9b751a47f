"""Distributions and results as tables of cells, and back."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

import powerprior as pp
from powerprior_udfs.cells import Cell, CellError, ErrorValue, Rows, Value
from powerprior_udfs.reading import number, shown, wrong_kind

Columns = dict[str, Sequence[Cell]]

LABEL = "prior"  # heads the label of an adaptive rule
_OPTIONAL = "discount", "guard"
# RBesT labels a gamma mixture's rows a and b too, so only its title line can tell the two apart.
_RBEST: dict[tuple[Cell, ...], list[str]] = {
    ("w", "a", "b"): ["weight", "alpha", "beta"],
    ("w", "m", "s"): ["weight", "mean", "sd"],
}


def answer(value: float) -> Cell:
    """The library marks a place with no answer as NaN; a sheet shows #N/A."""
    return ErrorValue.NA if math.isnan(value) else value


def write_table(table: pp.Table, places: Iterable[object] | None = None) -> Rows:
    """A header and rows. With `places`, a blank row stands wherever one of them is None."""
    rows: Rows = list(map(list, zip(*(each.tolist() for each in table.values()), strict=True)))
    if any(math.isnan(column.sum()) for column in table.values()):
        rows = [[answer(cell) for cell in row] for row in rows]  # type: ignore[arg-type]
    if places is not None:
        each = iter(rows)
        rows = [[None] * len(table) if place is None else next(each) for place in places]
    return [list(table), *rows]


def write_distribution(mixture: pp.Mixture) -> Rows:
    table = mixture.table
    return [list(table), *map(list, zip(*(each.tolist() for each in table.values()), strict=True))]


def distribution(value: Value, name: str) -> pp.Mixture:
    return as_mixture(read_columns(value, name, "PP_BETA(1,1) or PP_POSTERIOR(...)"), name)


def discount_prior(value: Value, name: str) -> pp.Mixture | pp.DiscreteDiscount:
    columns = read_columns(value, name, "PP_BETA(1,1), or one headed discount, weight")
    if set(columns) != {"discount", "weight"}:
        return as_mixture(columns, name)
    return pp.DiscreteDiscount(*(_numbers(columns, each, name) for each in ("discount", "weight")))


def read_columns(value: Value, name: str, example: str) -> Columns:
    """Columns by heading, without empty rows and columns."""
    if not isinstance(value, list):
        raise wrong_kind(
            f"{name} is {shown(value)}, not a table. Give a whole table with its header row, "
            f"such as {example}."
        )
    empty = [None] * len(value[0])
    rows = [row for row in value if row != empty]
    if len(rows) >= 3 and not isinstance(next(filter(None, rows[-1]), None), float):
        rows = _from_rbest(rows, name) or rows
    if len(rows) < 2:
        raise wrong_kind(f"{name} needs a header row and at least one row below it.")
    columns: Columns = {}
    for heading, *cells in zip(*rows, strict=True):
        if heading is None and cells.count(None) == len(cells):
            continue
        if not isinstance(heading, str):
            raise wrong_kind(f"A heading of {name} is {shown(heading)}. Include the header row.")
        key = "".join(heading.lower().split())
        if key in columns:
            raise wrong_kind(f'{name} has two columns headed "{key[:30]}". Keep one.')
        columns[key] = cells
    return columns


def _from_rbest(rows: Rows, name: str) -> Rows | None:
    """A mixture that has a row for each parameter, turned on its side; None for any other table."""
    columns = [column for column in zip(*rows, strict=True) if any(x is not None for x in column)]
    labels = [x.lower() if isinstance(x, str) else x for x in columns[0]] if columns else []
    if (headings := _RBEST.get(tuple(labels[-3:]))) is None:
        return None
    # Above the rows may stand the components' names, and the two lines that R prints first.
    for cell in (cell for row in rows[:-3] for cell in row if cell is not None):
        if not isinstance(cell, str):
            raise wrong_kind(
                f"{name} has {shown(cell)} above its row of weights. Give one mixture."
            )
        if "gamma" in cell.lower() and "alpha" in headings:
            headings = ["weight", "shape", "rate"]
    components: Rows = [list(x[-3:]) for x in columns[1:] if x[-3:] != (None, None, None)]
    return [list(headings), *components]


def _numbers(columns: Columns, heading: str, name: str) -> Any:
    import numpy as np  # here, so that importing the functions loads nothing heavy

    cells = columns[heading]
    if set(map(type, cells)) != {float}:
        cells = [number(cell, f"A cell under {heading} in {name}") for cell in cells]
    return np.array(cells)


def _check_whole(weights: list[float]) -> None:
    """Weights that were never rounded can fall short of 1 only because light rows are cut off."""
    total = sum(weights)
    if total < 1 - 1e-9 and not any(
        w and math.isclose(w, round(w, 9), rel_tol=1e-15) for w in weights
    ):
        raise pp.OutOfRange(
            f"The weights sum to {total:.12g}, not 1. Check that the range holds the whole table."
        )


def as_mixture(columns: Columns, name: str) -> pp.Mixture:
    headings = columns.keys() - set(_OPTIONAL)
    for family in pp.FAMILIES:
        if headings == {"weight", *family.domains}:
            components = family(*(_numbers(columns, each, name) for each in family.domains))
            others = [_numbers(columns, x, name) if x in columns else None for x in _OPTIONAL]
            weights = _numbers(columns, "weight", name)
            try:
                _check_whole(weights.tolist())
                return pp.Mixture(weights, components, *others)
            except pp.OutOfRange as error:
                raise CellError(ErrorValue.NUM, f"In {name}: {error}") from error
    if LABEL in headings:
        raise wrong_kind(
            f"{name} is an adaptive rule, which has no distribution until there are data. "
            "Give it to PP_UPDATE first."
        )
    forms = "; ".join(f"weight, {', '.join(family.domains)}" for family in pp.FAMILIES)
    raise wrong_kind(f"{name} is headed {', '.join(columns)[:60]}. Use one of: {forms}.")
