"""Reading a function's arguments from cells, and declaring the function."""

from collections.abc import Callable
from functools import partial
from typing import Any

from powerprior_udfs import Function, arguments, reading, rule_tables, tables
from powerprior_udfs.registry import Argument
from powerprior_udfs.rule_tables import NO_EFFECT, RULE_HEADINGS
from powerprior_workbooks.formula import Expr, Operand
from powerprior_workbooks.lambdas.families import BETA, HEADINGS, within
from powerprior_workbooks.lambdas.language import (
    WRONG_KIND,
    Definition,
    Formula,
    call,
    define,
    exceeds,
    fx,
    helper,
    lambda_of,
    let,
    require,
    row_of,
    settle,
)
from powerprior_workbooks.lambdas.mixtures import NO_DISCOUNT, family_of, mixture

CONTRASTS = "difference", "ratio", "odds_ratio"


def cells_in(given: Expr) -> Expr:
    return fx.ROWS(given) * fx.COLUMNS(given)


def is_blank(given: Expr) -> Expr:
    return fx.AND(given.eq(""))


@helper
def sound(given: Expr) -> Expr:
    """TRUE, or the first error in these cells."""
    return fx.AND(given.eq(given))


@helper
def single(given: Expr) -> Expr:
    """One cell's content, or empty text for a blank."""
    require(cells_in(given).eq(1), error=WRONG_KIND)
    return fx.IF(is_blank(given), "", fx.INDEX(fx.TOCOL(given), 1, 1))


@helper
def number(given: Expr) -> Expr:
    """One number, without the rounding error of one that is meant to be whole."""
    x = let("x", single(given))
    require(sound(x), fx.ISNUMBER(x), error=WRONG_KIND)
    return fx.IF(exceeds(fx.ABS(x - fx.ROUND(x, 0)), 1e-15 * fx.ABS(x)), x, fx.ROUND(x, 0))


@helper
def numbers(given: Expr) -> Expr:
    """One number, or a range of numbers in which a blank keeps its place."""
    settle(cells_in(given).eq(1), number(given))
    return fx.MAP(given, lambda cell: fx.IF(cell.eq(""), "", number(cell)))


@helper
def line(given: Expr) -> Expr:
    """One number, a row or a column."""
    require(fx.MIN(fx.ROWS(given), fx.COLUMNS(given)).eq(1), error=WRONG_KIND)
    return numbers(given)


@helper
def word(given: Expr) -> Expr:
    """A keyword, whatever its letter case and whether its parts are joined by space or _."""
    text = let("typed", single(given))
    require(sound(text), fx.ISTEXT(text), error=WRONG_KIND)
    return fx.SUBSTITUTE(fx.TRIM(fx.SUBSTITUTE(fx.LOWER(text), "-", " ")), " ", "_")


@helper
def choice(keyword: Expr, choices: Expr) -> Expr:
    """The place of a keyword among the choices."""
    require(fx.OR(choices.eq(keyword)), error=WRONG_KIND)
    return fx.MATCH(keyword, choices, 0)


@helper
def each(values: Expr, f: Expr) -> Expr:
    """A result in the place of each number."""
    settle(cells_in(values).eq(1), call(f, fx.SUM(values)))
    return fx.MAP(values, lambda cell: fx.IF(cell.eq(""), "", call(f, cell)))


@helper
def headed(header: Expr, body: Expr) -> Expr:
    """A table, or one error if any of its cells is an error."""
    require(sound(header), sound(body))
    return fx.VSTACK(header, body)


@helper
def filled_rows(given: Expr) -> Expr:
    """A table without its empty rows. It has a header, and no cell without a heading."""
    require(fx.ROWS(given) > 1, fx.OR(given.ne("")), error=WRONG_KIND)
    cells = let("cells", fx.IF(given.eq(""), "", given))
    table = let("table", fx.FILTER(cells, fx.BYROW(1 * cells.ne(""), lambda x: fx.SUM(x)) > 0))
    strays = fx.SUM(fx.TAKE(table, 1).eq("") * table.ne(""))
    require(fx.ROWS(table) > 1, strays.eq(0), error=WRONG_KIND)
    return table


@helper
def headings(table: Expr) -> Expr:
    """A table's headings, in lower case and without spaces."""
    return fx.MAP(fx.TAKE(table, 1), lambda x: fx.LOWER(fx.SUBSTITUTE(x, " ", "")))


@helper
def is_headed(table: Expr, wanted: Expr) -> Expr:
    """Whether a table has these headings, in any order, and no other."""
    found = let("found", headings(table))
    once = fx.MAP(wanted, lambda x: fx.SUM(1 * found.eq(x))).eq(1)
    return fx.AND(once, fx.SUM(1 * found.ne("")).eq(fx.COLUMNS(wanted)))


@helper
def under(table: Expr, heading: Expr) -> Expr:
    """The cells under a heading."""
    return fx.CHOOSECOLS(fx.DROP(table, 1), fx.MATCH(heading, headings(table), 0))


@helper
def numbers_under(table: Expr, heading: Expr) -> Expr:
    """The cells under a heading, which must all be numbers."""
    return fx.MAP(under(table, heading), lambda cell: fx.IF(fx.ISNUMBER(cell), cell, WRONG_KIND))


@helper
def weights_in(table: Expr, tolerance: Expr) -> Expr:
    """A table's weights, which must sum to 1. Only rounded ones may fall short."""
    weight = let("weight", numbers_under(table, "weight"))
    rounded = fx.MAP(weight, lambda x: exceeds(1e-15 * x, fx.ABS(x - fx.ROUND(x, 9))))
    require(
        within(weight, 0, 1.001),
        fx.ABS(fx.SUM(weight) - 1) <= tolerance + 1e-12,
        fx.OR(fx.SUM(weight) >= 1 - 1e-9, rounded),
        fx.ROWS(weight) <= 20000,
    )
    return weight / fx.SUM(weight)


@helper
def distribution(given: Expr) -> Expr:
    """A distribution table as a mixture. Any other column, such as guard or prior, is refused."""
    table = let("table", filled_rows(given))
    found = let("found", headings(table))
    second, third = (fx.OR(found.eq(names[0])) for names in HEADINGS[1:])
    family = let("family", fx.IF(second, 2, fx.IF(third, 3, 1)))
    names = let("names", fx.CHOOSE(family, *(row_of("weight", *x) for x in HEADINGS)))
    has_discount = let("has_discount", fx.OR(found.eq("discount")))
    wanted = fx.IF(has_discount, fx.HSTACK(names, "discount"), names)
    require(is_headed(table, wanted), error=WRONG_KIND)
    discount = let("discount", fx.IF(has_discount, numbers_under(table, "discount"), NO_DISCOUNT))
    require(fx.IF(has_discount, within(discount, 0, 1), True))
    weight = let("weight", weights_in(table, fx.IF(has_discount, 1e-9, 1e-3)))
    a, b = (numbers_under(table, fx.INDEX(names, 1, place)) for place in (2, 3))
    return mixture(weight, a, b, family, discount)


@helper
def discount_prior(given: Expr) -> Expr:
    """A mixture of betas, or two columns: weight and discount."""
    table = let("table", filled_rows(given))
    settle(is_headed(table, row_of("weight", "discount")), discrete_discounts(table))
    mix = let("mix", distribution(table))
    require(family_of(mix).eq(BETA), fx.INDEX(mix, 1, 5) < 0, error=WRONG_KIND)
    return mix


@helper
def discrete_discounts(table: Expr) -> Expr:
    """The weights and discounts of a discrete prior."""
    discount = let("discount", numbers_under(table, "discount"))
    require(within(discount, 0, 1))
    return fx.HSTACK(weights_in(table, 1e-3), discount)


@helper
def criterion(direction: Expr, threshold: Expr, margin: Expr, contrast: Expr) -> Expr:
    """A rule as one row: 1 for greater or 2 for less, threshold, margin or blank, contrast."""
    side = let("side", choice(direction, row_of("greater", "less")))
    kind = let("kind", choice(contrast, row_of(*CONTRASTS)))
    in_range = fx.IF(margin.eq(""), True, within(margin, fx.IF(kind.eq(1), -1e30, 1e-30), 1e30))
    require(side + kind > 0, within(threshold, 1e-6, 1 - 1e-6), in_range)
    return fx.HSTACK(side, threshold, margin, kind)


@helper
def rule(given: Expr) -> Expr:
    """A table from PP_RULE. One with several criteria is refused."""
    table = let("table", filled_rows(given))
    require(fx.ROWS(table).eq(2), is_headed(table, row_of(*RULE_HEADINGS)), error=WRONG_KIND)
    direction, threshold, stated, contrast = (under(table, x) for x in RULE_HEADINGS)
    margin = let("margin", single(stated))
    read = fx.IF(fx.OR(margin.eq(""), margin.eq(NO_EFFECT)), "", number(margin))
    return criterion(word(direction), number(threshold), read, word(contrast))


@helper
def optional(given: Expr, read: Expr, default: Expr) -> Expr:
    """An argument as its reader reads it, or the default if it is blank."""
    return fx.IF(is_blank(given), default, call(read, given))


_READERS: dict[Callable[..., Any], Definition] = {
    reading.number: number,
    reading.count: number,
    reading.fraction: number,
    reading.numbers: numbers,
    reading.line: line,
    reading.word: word,
    arguments.CONVENTION.read: word,
    tables.distribution: distribution,
    tables.discount_prior: discount_prior,
    rule_tables.prior: distribution,
    rule_tables.rule: rule,
}


def _read(argument: Argument, given: Expr) -> Expr:
    reader = _READERS[getattr(argument.read, "func", argument.read)]
    if argument.required:
        return reader(given)
    default: Operand = "" if argument.default is None else argument.default
    if argument.default is arguments.INITIAL.default:
        default = row_of(1, 1, 1, BETA, NO_DISCOUNT)
    return optional(fx.IF(fx.ISOMITTED(given), "", given), lambda cells: reader(cells), default)


def offers(function: Function) -> Callable[[Formula], Definition]:
    """Declare a function's LAMBDA, with the registry's name, arguments and defaults.

    The body is given the arguments as read. One that is left out and has no default is "".
    """
    names = [each.name for each in function.arguments]
    omissible = sum(not each.required for each in function.arguments)

    def declare(body: Formula) -> Definition:
        def checked(*given: Expr) -> Operand:
            pairs = zip(function.arguments, given, strict=True)
            read = [let(f"{argument.name}_", _read(argument, x)) for argument, x in pairs]
            require(*map(sound, read))
            return body(*read)

        if any(each.required for each in function.arguments[len(names) - omissible :]):
            raise ValueError(f"{function.name} has an optional argument before a required one.")
        return define(
            function.name, function.summary, partial(lambda_of, checked, names, omissible)
        )

    return declare
