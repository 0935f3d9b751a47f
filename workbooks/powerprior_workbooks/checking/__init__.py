"""Checking a workbook that came back: its results against the library, and its formulas."""

from dataclasses import dataclass
from pathlib import Path

from powerprior.errors import PowerPriorError
from powerprior_workbooks.checking import formulas, results
from powerprior_workbooks.checking.returned import ReturnedBook, open_returned, read_returned
from powerprior_workbooks.formula.stored_calls import LAMBDA_MARK
from powerprior_workbooks.xlsx.packages import WORKBOOK


@dataclass(frozen=True)
class Findings:
    template: str
    edition: str
    cells_checked: int
    results_checked: int
    problems: list[str]
    holds_lambdas: bool = False  # then what was checked is its definitions, and its calls


def check(path: Path) -> Findings:
    """What is wrong with a workbook made from a template or with LAMBDAs, or `UnreadableFile`."""
    package = open_returned(path)
    if (
        LAMBDA_MARK.encode() in package.parts[WORKBOOK]
        and (saved := read_returned(package)).lambdas
    ):
        from powerprior_workbooks.checking import lambdas  # slow to load, and no template needs it

        agreeing, wrong = lambdas.wrong_results(saved)
        problems = [*lambdas.altered_definitions(saved), *lambdas.overwritten(saved), *wrong]
        return Findings("", "", len(saved.lambdas) - 1, agreeing, problems, holds_lambdas=True)
    book = ReturnedBook(package)
    cells, problems = formulas.overwritten(book)
    try:
        comparisons = results.compared(book.template, book.values)
    except PowerPriorError as error:
        comparisons = []
        problems.append(str(error))
    # What the workbook withholds cannot mislead, and the formula that withholds it is checked.
    shown = [each for each in comparisons if not each.is_withheld]
    problems += [each.described(book.names) for each in shown if not each.agrees]
    return Findings(
        book.template.name, book.values["template_edition"], cells, len(shown), problems
    )
