"""A formula, spelt so that the embedded engine gets it right or says that it cannot."""

from collections.abc import Container, Sequence
from itertools import groupby

from powerprior_udfs import FUNCTIONS
from powerprior_workbooks.engine.brackets import (
    Brackets,
    NeedsOffice,
    Piece,
    areas_in,
    as_reference,
    nested,
)
from powerprior_workbooks.engine.statistics import STAND_INS
from powerprior_workbooks.formula.addresses import Area
from powerprior_workbooks.formula.tokens import Token, tokens

ONE_CELL = "POWERPRIOR.ONE"  # hands on a function's argument, and objects if that is an array
AS_SHOWN = "POWERPRIOR.SHOWN"  # keeps 15 digits, as sheets do when they compare or join numbers

_LOOSEST_OPERATORS = frozenset("=<>&")
_DIGITS_SHOWN = 15
_READ_AS_TEXT = ("LEN", "LEFT", "MID", "RIGHT", "TRIM", "LOWER", "FIND", "CONCATENATE")
_MOST_LISTED = 10_000
_ANY = range(255)
# Which arguments may be arrays. Given one elsewhere, the engine may quietly use its first cell.
_TAKES_ARRAYS: dict[str, Container[int]] = {
    **dict.fromkeys([*FUNCTIONS, *STAND_INS, ""], _ANY),
    **dict.fromkeys(["SUM", "SUMPRODUCT", "SUMSQ", "PRODUCT", "MMULT", "MIN", "MAX"], _ANY),
    **dict.fromkeys(["AVERAGE", "MEDIAN", "STDEV", "STDEV.S", "VAR", "VAR.S"], _ANY),
    **dict.fromkeys(["COUNT", "COUNTA", "COUNTBLANK", "ROWS", "COLUMNS", "ROW", "COLUMN"], _ANY),
    **dict.fromkeys(
        ["IF", "IFERROR", "IFNA", "AND", "OR", "LET", "SINGLE", "CONCAT", "TEXTJOIN"], _ANY
    ),
    **dict.fromkeys(["TRANSPOSE", "FILTER", "HSTACK", "VSTACK"], _ANY),
    **dict.fromkeys(["INDEX", "TAKE", "DROP", "CHOOSECOLS", "CHOOSEROWS", "SORT", "UNIQUE"], (0,)),
    **dict.fromkeys(["COUNTIF", "SMALL", "LARGE"], (0,)),
    **dict.fromkeys(["MATCH", "XMATCH", "VLOOKUP", "HLOOKUP"], (1,)),
    **dict.fromkeys(["LOOKUP", "XLOOKUP"], (1, 2)),
    **dict.fromkeys(["SUMIF", "AVERAGEIF"], (0, 2)),
    **dict.fromkeys(["SUMIFS", "AVERAGEIFS", "MINIFS", "MAXIFS"], (0, *_ANY[1::2])),
    "COUNTIFS": _ANY[::2],
}


def sheet_name(name: str) -> str:
    """A name that the engine can read, whatever characters the user's has."""
    return f"Sheet_{name.encode().hex()}"


def as_value(text: str) -> str:
    """An argument for a function of ours. A bare IF or INDEX would be calculated twice."""
    return f"+({text})"


def engine_text(pieces: Sequence[Piece], blank: Area) -> str:
    """`blank` is an empty cell, to stand for each argument left out of a `PP_` call."""
    return _operands_as_shown([_spelt(piece, blank) for piece in nested(pieces)])


def _spelt(piece: Piece, blank: Area) -> str:
    if isinstance(piece, Token):
        return piece.text
    if isinstance(piece, Area):
        return f"{sheet_name(piece.sheet)}!{piece.address()}"
    function = piece.function
    if function in ("ROW", "COLUMN") and any(area.size > 1 for area in areas_in([piece])):
        return _numbering(piece)
    arguments = [_operands_as_shown([_spelt(x, blank) for x in each]) for each in piece.arguments]
    for position, text in enumerate(arguments):
        if not text and function in FUNCTIONS and len(arguments) > 1:
            arguments[position] = _spelt(blank, blank)
        may_be_array = any(mark in text for mark in (":", "(", "{", "_xlpm."))
        if may_be_array and position not in _TAKES_ARRAYS.get(function, ()):
            arguments[position] = f'{ONE_CELL}("{function}",{as_value(text)})'
        if text and function in _READ_AS_TEXT:
            arguments[position] = f"{AS_SHOWN}({arguments[position]})"
    opening = "@(" if function == "SINGLE" else piece.opening.text
    return opening + ",".join(arguments) + ("}" if opening == "{" else ")")


def _numbering(call: Brackets) -> str:
    """ROW or COLUMN of a range, of which the engine would give only the first."""
    if area := as_reference(call.arguments[0]):
        numbers, between = (area.rows, ";") if call.function == "ROW" else (area.columns, ",")
        if len(numbers) <= _MOST_LISTED:
            return "{" + between.join(map(str, numbers)) + "}"
    raise NeedsOffice(f"{call.function} of a very long or calculated range")


def _operands_as_shown(pieces: list[str]) -> str:
    runs = ["".join(run).strip() for _, run in groupby(pieces, _LOOSEST_OPERATORS.__contains__)]
    if len(runs) < 3:
        return "".join(runs)
    runs[::2] = [each if _is_constant(each) else f"{AS_SHOWN}({each})" for each in runs[::2]]
    return "".join(runs)


def _is_constant(operand: str) -> bool:
    kinds = [token.kind for token in tokens(operand)] if operand[:1] in '"0123456789.' else []
    return kinds == ["string"] or (kinds == ["number"] and len(operand) <= _DIGITS_SHOWN)
