"""Command-line options that templates share. Ranges are left to the workbook's own rules."""

import math
import re
from pathlib import Path
from typing import Any

import click

from powerprior_workbooks.sections.endpoints import ENDPOINTS
from powerprior_workbooks.sections.endpoints.base import GivenStudy
from powerprior_workbooks.studies import DataFile


class _Study(click.ParamType[GivenStudy]):
    name = "EVENTS/TOTAL"

    def convert(self, value: Any, param: Any, ctx: Any) -> GivenStudy:
        if counts := re.fullmatch(r"\s*(\d{1,12})\s*(?:/|of)\s*(\d{1,12}(?:\.\d+)?)\s*", value):
            return GivenStudy(float(counts[1]), float(counts[2]))
        if value.count(",") == 2 and "/" not in value:
            mean, sd, size = (Number().convert(each, param, ctx) for each in value.split(","))
            return GivenStudy(mean, size, sd=sd)
        raise click.BadParameter(
            f"write whole numbers as EVENTS/TOTAL, such as 18/40, not {value!r}. For a rate write "
            "EVENTS/EXPOSURE, and for a mean MEAN,SD,N."
        )


class Number(click.ParamType[float]):
    """A number, or a percentage with its sign."""

    name = "NUMBER"

    def convert(self, value: Any, param: Any, ctx: Any) -> float:
        text = str(value).strip()
        try:
            number = float(text[:-1]) / 100 if text.endswith("%") else float(text)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            self.fail(f"{text!r} is not a number. Write it with a point, as in 0.5.", param, ctx)
        return number


class Numbers(click.ParamType[tuple[float, ...]]):
    """Numbers with commas between, as many as in `example` if `exactly`."""

    def __init__(self, example: str, *, exactly: bool = False) -> None:
        self.name = example
        self._count = example.count(",") + 1 if exactly else None

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[float, ...]:
        numbers = tuple(Number().convert(each, param, ctx) for each in value.split(","))
        if self._count not in (None, len(numbers)):
            self.fail(f"give {self._count} numbers, as {self.name}.", param, ctx)
        return numbers


COUNTS = _Study()
NUMBER = Number()


def number(name: str, meaning: str, metavar: str = "NUMBER") -> click.Option:
    return click.Option([name], type=NUMBER, metavar=metavar, help=meaning)


CURRENT = click.Option(["--current"], type=COUNTS, help="The current controls, such as 18/40.")
HISTORY = click.Option(
    ["--history"],
    type=COUNTS,
    multiple=True,
    help="A historical study, such as 64/100. Repeat it for each study.",
)
STUDY_FILE = (
    click.Option(
        ["--data"],
        type=click.Path(path_type=Path, readable=False),
        metavar="FILE",
        help="A study table (CSV or .xlsx) in place of the counts that it holds.",
    ),
    click.Option(
        ["--column", "columns"],
        multiple=True,
        metavar="ROLE=HEADING",
        help="Which column of the table is which, such as events=ASAS20. Repeat it for each.",
    ),
    click.Option(
        ["--where"],
        multiple=True,
        metavar="COLUMN=VALUE",
        help="Take only these rows of the table, such as week=12. It can be repeated.",
    ),
    click.Option(
        ["--control", "controls"],
        multiple=True,
        metavar="NAME",
        help="The table's control arm, if it is not called placebo, control or the like.",
    ),
    click.Option(
        ["--current-study"], metavar="NAME", help="The table's study that is the current trial."
    ),
)
OUTCOME = click.Option(
    ["--outcome"],
    type=click.Choice(list(ENDPOINTS), case_sensitive=False),
    help="The kind of endpoint. Default: what the study table holds. Typed data are EVENTS/TOTAL "
    "(binary), MEAN,SD,N (continuous) or EVENTS/EXPOSURE (rate and survival).",
)
ENDPOINT_NAME = click.Option(
    ["--endpoint", "endpoint_name"], help="What was measured, in your own words."
)
PRIOR = click.Option(
    ["--prior"],
    type=Numbers("ALPHA,BETA", exactly=True),
    help="The prior before any data: Beta(1,1) by default. For a mean it is MEAN,SD and for a "
    "rate SHAPE,RATE, each vague by default.",
)
DISCOUNTS = click.Option(
    ["--discounts"],
    type=Numbers("D,D,..."),
    help="The weights that history keeps: 0 ignores it, 1 pools it.",
)


def for_lay_out(parsed: dict[str, Any]) -> dict[str, Any]:
    """The options that were given, with those of `STUDY_FILE` gathered into `data`."""
    given = {name: value for name, value in parsed.items() if value is not None and value != ()}
    choices = [each for each in STUDY_FILE[1:] if each.name in given]
    if "data" in given:
        how = {each.name: given.pop(each.name) for each in choices}
        given["data"] = DataFile(given["data"], **how)
    elif choices:
        raise click.UsageError(f"{choices[0].opts[0]} is about a study table. Add --data FILE.")
    return given
