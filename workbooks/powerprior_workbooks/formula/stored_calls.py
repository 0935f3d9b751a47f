"""Finding the `PP_` calls in a formula, however a spreadsheet program stored them."""

from powerprior_udfs import FUNCTIONS
from powerprior_workbooks.formula.tokens import Token, tokens

SHARED_MARK = "powerprior_inputs_changed"  # starts a name in each copy whose calls were frozen
LAMBDA_MARK = "powerprior_lambdas"  # a name in each workbook that holds the functions as LAMBDAs
LIVE_MARK = "PP.LIVE_"  # starts the names that list a live copy's formulas, for `check`


def is_lambda_name(name: str) -> bool:
    """Whether a defined name is one that comes with the LAMBDAs."""
    return name.lower() == LAMBDA_MARK or name.upper() in FUNCTIONS or name.upper()[:3] == "PP."


def find_calls(formula: str) -> list[Token]:
    """The calls of our functions. A call's `qualifier` is the book in which it is looked for."""
    return list(filter(_is_call, tokens(formula))) if "PP_" in formula.upper() else []


def normalise(formula: str) -> str:
    """The formula with each call as a user types it, `PP_MEAN(`, and all else as it was."""
    if not find_calls(formula):
        return formula
    return "".join(f"{x.function}(" if _is_call(x) else x.text for x in tokens(formula))


def _is_call(token: Token) -> bool:
    """A user's own function, such as `PP_POPULATION`, is not one of ours."""
    return token.kind == "function" and token.function in FUNCTIONS
