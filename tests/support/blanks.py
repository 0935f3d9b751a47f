"""Each function's example, with a blank in each of its arguments in turn."""

import re
from typing import NamedTuple

from powerprior_udfs import CellError, ErrorValue
from powerprior_workbooks.engine import evaluate


class Call(NamedTuple):
    function: str
    arguments: list  # as typed, with None for the blank and "" for one that is left out
    expected: object

    def formula(self, blank):
        typed = ",".join(blank if each is None else each for each in self.arguments)
        return f"{self.function}({typed})"


def calls_with_a_blank(function):
    """A required argument must be refused, and an optional one be as if it were left out."""
    typed = typed_arguments(function)
    for place, argument in enumerate(function.arguments):
        arguments = [*typed, *[""] * (place + 1 - len(typed))]
        arguments[place] = None
        call = Call(function.name, arguments, ErrorValue.VALUE)
        yield call if argument.required else call._replace(expected=_result(call.formula("")))


def _result(formula):
    try:
        return evaluate(formula)
    except CellError as error:
        return error.code


def typed_arguments(function):
    arguments, depth = [""], 0
    for piece in re.findall(
        r'"[^"]*"|.', function.example.formula.split(f"{function.name}(", 1)[1]
    ):
        depth += (piece in "({") - (piece in ")}")
        if depth < 0:
            return arguments
        if (piece, depth) == (",", 0):
            arguments.append("")
        else:
            arguments[-1] += piece
    raise ValueError(f"The example of {function.name} is not a whole formula.")
