"""Between the engine and Python: our functions in its workbooks, and its values as our cells."""

import hashlib
import pickle
from collections.abc import Callable
from functools import partial
from itertools import chain
from types import NoneType
from typing import Any

import formualizer

from powerprior_udfs import FUNCTIONS
from powerprior_udfs.cells import Cell, CellError, ErrorValue, Value
from powerprior_workbooks.engine.statistics import STAND_INS

_KINDS = {
    ErrorValue.NULL: "Null",
    ErrorValue.DIV0: "Div",
    ErrorValue.VALUE: "Value",
    ErrorValue.REF: "Ref",
    ErrorValue.NAME: "Name",
    ErrorValue.NUM: "Num",
    ErrorValue.NA: "Na",
    ErrorValue.SPILL: "Spill",
    ErrorValue.CALC: "Calc",
}
_ERRORS = {kind: error for error, kind in _KINDS.items()}


def settings() -> formualizer.WorkbookConfig:
    evaluation = formualizer.EvaluationConfig()
    evaluation.enable_parallel = False  # threads would only take turns to call Python
    return formualizer.WorkbookConfig(eval_config=evaluation, enable_changelog=False)


class Bridge:
    """Gives a workbook the `PP_` functions and the stand-ins."""

    def __init__(self, book: formualizer.Workbook) -> None:
        self._fault: BaseException | None = None
        self.refusals: dict[ErrorValue, str] = {}  # the first reason for each: a cell keeps none
        prefixed = {f"_xlfn.{name}": each for name, each in STAND_INS.items()}  # as in a file
        for name, function in (STAND_INS | prefixed | FUNCTIONS).items():
            call: Callable[..., Any] = partial(self._call, function)
            call = _remembering(call) if name in FUNCTIONS else call
            book.register_function(name, call, allow_override_builtin=True)

    def raise_fault(self) -> None:
        """Call after calculating: the engine turns Ctrl-C, or a fault of ours, into #VALUE!."""
        if self._fault:
            raise self._fault

    def _call(self, function: Callable[..., Value], *given: Any) -> Any:
        if self._fault:
            return None
        try:
            return to_engine(function(*map(from_engine, given)))
        except CellError as error:
            kind = _KINDS[error.code]
            handed_on = (each for each in given if isinstance(each, dict) and each["kind"] == kind)
            reason = next(handed_on, {}).get("message") or error.reason
            if function in FUNCTIONS.values():
                self.refusals.setdefault(error.code, reason)
            return {"type": "Error", "kind": kind, "message": reason}
        except BaseException as fault:
            self._fault = fault
            raise


def _remembering(call: Callable[..., Any]) -> Callable[..., Any]:
    """Many formulas of a workbook nest the same call, such as the one that fits its prior."""
    answers: dict[bytes, Any] = {}

    def remembered(*given: Any) -> Any:
        key = hashlib.sha256(pickle.dumps(given)).digest()
        if key not in answers:
            answers[key] = call(*given)
        return answers[key]

    return remembered


def from_engine(value: Any) -> Value:
    if not isinstance(value, list):
        return cell_from_engine(value)
    is_ready = _holds_only(value, {float, str, NoneType})
    return value if is_ready else [[*map(cell_from_engine, row)] for row in value]


def cell_from_engine(value: Any) -> Cell:
    if isinstance(value, dict):
        return _ERRORS.get(value.get("kind", ""), ErrorValue.VALUE)
    cell: Cell = float(value) if type(value) is int else value
    return cell


def to_engine(value: Value) -> Any:
    if isinstance(value, list):
        is_ready = _holds_only(value, {float, str})
        return value if is_ready else [[*map(to_engine, row)] for row in value]
    if isinstance(value, ErrorValue):
        return {"type": "Error", "kind": _KINDS[value]}
    return "" if value is None else value


def _holds_only(rows: list[list[Any]], kinds: set[type]) -> bool:
    return kinds.issuperset(map(type, chain.from_iterable(rows)))
