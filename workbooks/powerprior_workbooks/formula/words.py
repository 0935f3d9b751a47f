"""Live sentences. TEXT's format codes depend on the reader's language; ROUND and & do not."""

from collections.abc import Callable, Iterator, Mapping
from itertools import count
from string import Formatter

from powerprior_workbooks.formula.expressions import Expr, Operand, joined
from powerprior_workbooks.formula.functions import xl

Phrases = Mapping[str, Callable[[Expr], Expr]]


def points(x: Expr) -> Expr:
    """A proportion in percentage points, with more decimals when it is small."""
    return xl.ROUND(100 * x, xl.IF(xl.ABS(x) < 0.01, 3, 1))


def _short_of_certain(x: Expr, edge: float, shown: Expr) -> Expr:
    over, under = f"over {100 - 100 * edge:g}%", f"under {100 * edge:g}%"
    return xl.IF(x > 1 - edge, over, xl.IF(x < edge, under, shown & "%"))


PHRASES: Phrases = {
    "%": lambda x: points(x) & "%",
    "weight%": lambda x: xl.ROUND(100 * x, xl.IF(x < 0.01, 4, 2)) & "%",
    "exact%": lambda x: xl.ROUND(100 * x, 8) & "%",
    "error%": lambda x: xl.ROUND(100 * x, xl.IF(x < 0.1, 2, 1)) & "%",
    "chance": lambda x: _short_of_certain(x, 0.001, xl.ROUND(100 * x, 1)),
    # Two decimals, so that a probability just short of 97.5% does not read as 97.5%.
    "probability": lambda x: _short_of_certain(x, 0.0001, xl.FIXED(100 * x, 2)),
    "figures": lambda x: xl.ROUND(x, 4 - xl.INT(xl.LOG10(xl.MAX(xl.ABS(x), 1e-12)))),
    "p": lambda x: xl.IF(x < 0.001, "p < 0.001", "p = " & xl.FIXED(x, 3)),
}


def words(sentence: str, *values: Operand, phrases: Phrases = PHRASES, **named: object) -> Expr:
    """As `str.format`, but for formulas: `words("It is {:%} (SD {sd:3})", mean, sd=sd)`.

    After a colon comes one of the `phrases`, or a number of decimals.
    """
    formatter, places, parts = Formatter(), count(), list[Operand]()
    for text, field, spec, _ in formatter.parse(sentence):
        parts += [text] if text else []
        if field is not None:
            value, _ = formatter.get_field(field or str(next(places)), values, named)
            if spec:
                value = xl.ROUND(value, int(spec)) if spec.isdigit() else phrases[spec](value)
            parts.append(value)
    return joined(parts)


def counted(number: Expr, noun: str) -> Expr:
    return number & f" {noun}" & xl.IF(number.eq(1), "", "s")


def wrapped(text: Expr, width: int, lines: int) -> Iterator[Expr]:
    """`text` in so many lines, broken at spaces. The last takes all that is left."""
    start: Operand = 1
    for _ in range(lines - 1):
        rest = xl.MID(text & " ", start, width)
        broken_word = xl.TRIM(xl.RIGHT(xl.SUBSTITUTE(rest, " ", xl.REPT(" ", 40)), 40))
        length = width - xl.LEN(broken_word)
        yield xl.MID(text, start, length)
        start = start + length
    yield xl.MID(text, start, xl.LEN(text))
