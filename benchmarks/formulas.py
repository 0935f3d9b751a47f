"""A formula as data, so that every interface can be given the same one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from powerprior_udfs import FUNCTIONS, tables


@dataclass(frozen=True)
class Call:
    """A `PP_` call. An argument is a number, text, a list (a column), None, a call or a table."""

    name: str
    arguments: tuple[Any, ...]

    def through(self, call: Callable[..., Any], convert: Callable[[Any], Any]) -> Callable[[], Any]:
        """The calculation as one interface makes it, with its cells converted beforehand."""
        parts = [
            each.through(call, convert) if isinstance(each, Call) else convert(cells(each))
            for each in self.arguments
        ]
        return lambda: call(self.name, *[part() if callable(part) else part for part in parts])

    def text(self, place: Callable[[Any], str], separator: str = ",") -> str:
        """The formula as typed. `place` spells each argument that is not itself a call."""
        parts = (
            "" if x is None else x.text(place, separator) if isinstance(x, Call) else place(x)
            for x in self.arguments
        )
        return f"{self.name}({separator.join(parts)})"

    def in_cell_layer(self) -> Callable[[], Any]:
        return self.through(lambda name, *given: FUNCTIONS[name](*given), lambda value: value)

    def difference_from(self, expected: Any) -> float:
        """The largest gap between the result's numbers and those from another calculation."""
        found = np.array(self.in_cell_layer()(), object).ravel()
        numbers = [each for each in found if isinstance(each, float)]
        return float(np.abs(np.subtract(numbers, expected)).max())


@dataclass(frozen=True)
class SheetTable:
    """The result of an earlier formula, which already stands in the sheet."""

    source: Call

    @cached_property
    def rows(self) -> Any:
        return self.source.in_cell_layer()()

    @property
    def mixture(self) -> Any:
        return tables.distribution(self.rows, "table")


class _Calls:
    def __getattr__(self, name: str) -> Callable[..., Call]:
        return lambda *arguments: Call(f"PP_{name}", arguments)


PP = _Calls()


def cells(argument: Any) -> Any:
    """An argument as a sheet holds it."""
    if isinstance(argument, SheetTable):
        return argument.rows
    if isinstance(argument, list):
        return [each if isinstance(each, list) else [float(each)] for each in argument]
    return float(argument) if isinstance(argument, int) else argument


def constant(argument: Any) -> str:
    """An argument as it is written where there is no sheet."""
    if isinstance(argument, SheetTable):
        return argument.source.text(constant)
    if isinstance(argument, list):
        return "{" + ";".join(map(repr, argument)) + "}"
    return f'"{argument}"' if isinstance(argument, str) else repr(argument)
