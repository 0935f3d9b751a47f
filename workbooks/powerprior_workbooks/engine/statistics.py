"""Built-in functions that stand in for the embedded engine's own.

Those fail or are silently wrong over arrays, and some lose digits at large shapes.
"""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

from powerprior_udfs.cells import Cell, CellError, ErrorValue, Value


def _beta_dist(x: Any, alpha: Any, beta: Any, cumulative: Any, low: Any = 0, high: Any = 1) -> Any:
    special, x = scipy.special, (x - low) / (high - low)
    log_kernel = special.xlogy(alpha - 1, x) + special.xlog1py(beta - 1, -x)
    density = np.exp(log_kernel - special.betaln(alpha, beta)) / (high - low)
    value = np.where(cumulative, special.betainc(alpha, beta, x), density)
    return np.where((alpha > 0) & (beta > 0) & (x >= 0) & (x <= 1), value, np.nan)


def _beta_inv(p: Any, alpha: Any, beta: Any, low: Any = 0, high: Any = 1) -> Any:
    return low + (high - low) * scipy.special.betaincinv(alpha, beta, p)


def _binom_dist(events: Any, total: Any, rate: Any, cumulative: Any) -> Any:
    special, events, total = scipy.special, np.trunc(events), np.trunc(total)
    log_kernel = special.xlogy(events, rate) + special.xlog1py(total - events, -rate)
    chance = np.exp(log_kernel - special.betaln(events + 1, total - events + 1)) / (total + 1)
    if np.any(cumulative):
        at_most = special.betainc(total - events, events + 1, 1 - rate)
        chance = np.where(cumulative, np.where(events < total, at_most, 1), chance)
    valid = (events >= 0) & (events <= total) & (rate >= 0) & (rate <= 1)
    return np.where(valid, chance, np.nan)


def _gamma_dist(x: Any, shape: Any, scale: Any, cumulative: Any) -> Any:
    special, x = scipy.special, x / scale
    density = np.exp(special.xlogy(shape - 1, x) - x - special.gammaln(shape)) / scale
    value = np.where(cumulative, special.gammainc(shape, x), density)
    return np.where((shape > 0) & (scale > 0) & (x >= 0), value, np.nan)


def _gammaln(x: Any) -> Any:
    return np.where(x > 0, scipy.special.gammaln(x), np.nan)


def _norm_dist(x: Any, mean: Any, sd: Any, cumulative: Any) -> Any:
    z = (x - mean) / sd
    density = np.exp(-z * z / 2) / (sd * np.sqrt(2 * np.pi))
    return np.where(sd > 0, np.where(cumulative, scipy.special.ndtr(z), density), np.nan)


def _norm_inv(p: Any, mean: Any, sd: Any) -> Any:
    return np.where(sd > 0, mean + sd * scipy.special.ndtri(p), np.nan)


def _over_cells(function: Callable[..., Any]) -> Callable[..., Value]:
    """`function` for numbers and ranges alike. A result that is not finite is #NUM!."""
    parameters = inspect.signature(function).parameters.values()
    fewest = sum(each.default is each.empty for each in parameters)

    def apply(*given: Value) -> Value:
        if not fewest <= len(given) <= len(parameters):
            raise CellError(ErrorValue.VALUE, "A function has too few or too many arguments.")
        with np.errstate(all="ignore"):
            values = np.asarray(function(*map(_numbers, given)))
        finite = np.isfinite(values)
        cells = values if finite.all() else np.where(finite, values, np.array(ErrorValue.NUM))
        result: Value = cells.tolist()
        return result

    return apply


def _numbers(value: Value) -> Any:
    if not isinstance(value, list):
        return np.float64(_number(value))
    cells = [
        x if type(x) is float else 0.0 if x is None else _number(x) for row in value for x in row
    ]
    return np.array(cells, float).reshape(len(value), -1)


def _number(cell: Cell) -> float:
    if isinstance(cell, float):
        return cell
    if isinstance(cell, ErrorValue):
        raise CellError(cell, "An argument holds an error.")
    if cell is not None and not isinstance(cell, bool):
        raise CellError(ErrorValue.VALUE, f"A number is needed in place of {cell!r}.")
    return float(cell or 0)


def _is_number(value: Value = None) -> Value:
    if isinstance(value, list):
        return [[isinstance(cell, float) for cell in row] for row in value]
    return isinstance(value, float)


_OF_NUMBERS: dict[str, Callable[..., Any]] = {
    "BETA.DIST": _beta_dist,
    "BETA.INV": _beta_inv,
    "BINOM.DIST": _binom_dist,
    "GAMMA.DIST": _gamma_dist,
    "GAMMA.INV": lambda p, shape, scale: scipy.special.gammaincinv(shape, p) * scale,
    "GAMMALN": _gammaln,
    "NORM.DIST": _norm_dist,
    "NORM.INV": _norm_inv,
    "NORM.S.DIST": lambda z, cumulative: _norm_dist(z, 0, 1, cumulative),
    "NORM.S.INV": lambda p: _norm_inv(p, 0, 1),
    # The engine's own are right for one cell, but a template may give these a range.
    "ABS": lambda x: np.abs(x),
    "EXP": lambda x: np.exp(x),
    "INT": lambda x: np.floor(x),
    "LN": lambda x: np.log(x),
    "SQRT": lambda x: np.sqrt(x),
}
STAND_INS: dict[str, Callable[..., Value]] = {
    **{name: _over_cells(function) for name, function in _OF_NUMBERS.items()},
    "ISNUMBER": _is_number,
}
