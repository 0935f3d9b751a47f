"""What a regulator asks of the main analysis, in one table."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from powerprior_workbooks.formula import Column, Expr, Reference, xl
from powerprior_workbooks.formula.expressions import stored
from powerprior_workbooks.layout import Book, Panel, style
from powerprior_workbooks.layout.sheets import EXACT, each_cell
from powerprior_workbooks.quantities.design import Truth
from powerprior_workbooks.templates.design.inputs import DesignInputs
from powerprior_workbooks.templates.design.sizes import ERROR
from powerprior_workbooks.templates.design.workings import NO_ANSWER, DesignWorkings

NOT_SOUGHT = "not sought"

_UNDEFINED = "not defined"
_SCORES = [step / 4 for step in range(-16, 17)]  # of the effects that the assurance averages over
_HEADERS = ("true_c", "type_1_error", "power", "bias", "rmse", "coverage")


class _Row(NamedTuple):
    name: str
    label: str
    values: Sequence[Expr]
    number_format: str
    meaning: str = ""
    stage: str = "boundaries"  # of the stored results that it rests on


class Review:
    """The workings. `lay_out` then shows them."""

    def __init__(self, book: Book, inputs: DesignInputs, found: DesignWorkings) -> None:
        sheet, self._book, self._inputs, self._found = book.workings, book, inputs, found
        self._prior(sheet)
        self._limits(sheet)
        self._assurance = self._averaged_power(sheet)
        self._estimates = [self._estimate(sheet, x) for x in (inputs.low, inputs.rate, inputs.high)]

    def lay_out(self, sheet: Panel) -> None:
        rows, current = [*self._by_true_value(), *self._overall()], self._found.stored.current
        table = sheet.table(len(rows))
        table.labels("What regulators ask for", [row.label for row in rows])
        middle = "Expected" if self._inputs.has_controls else "Benchmark"
        left, _, _ = (table.constants(x).all.area.left for x in ("Lowest", middle, "Highest"))
        table.labels("Meaning", [row.meaning for row in rows], span=7)
        # Each row has its own name and number format, which a table's columns cannot give it.
        for down, row in enumerate(rows, start=-len(rows)):
            area = sheet.at(left + (len(row.values) == 1), down, 1, len(row.values))
            sheet.place_result(Reference(row.name), area, EXACT)
            for cell, value in zip(each_cell(area), row.values, strict=True):
                formula = sheet.formula(cell, value, current[row.stage])
                sheet.put(cell, formula, style.CELL.showing(row.number_format))

    def _by_true_value(self) -> list[_Row]:
        inputs, found, endpoint = self._inputs, self._found, self._inputs.endpoint
        place, value = [*found.trials].index(inputs.main), endpoint.value_format
        errors, powers = (
            [across[inputs.main][0], expected[place], across[inputs.main][-1]]
            for across, expected in (
                (found.errors, found.expected_error),
                (found.powers, found.expected_power),
            )
        )
        bias, rmse, coverage = ([each[k][0] for each in self._estimates] for k in (3, 4, 5))
        whose = f"control {endpoint.noun}" if inputs.has_controls else endpoint.noun
        usual = "" if inputs.has_controls else "On standard care; for the estimates, on treatment"
        mean = f"Of the {whose}'s posterior mean" + ", if there is no early stop" * inputs.has_looks
        binding = "If every stop for futility is obeyed" * inputs.has_looks
        if not inputs.has_controls:
            binding = f"The cap applies only at the benchmark. {binding}".strip()
        truths, interval = [inputs.low, inputs.rate, inputs.high], "Of its 95% credible interval"
        return [
            _Row("review_rates", f"True {whose}", truths, value, usual),
            _Row("review_errors", "Type I error", errors, ERROR, binding),
            _Row("review_powers", "Power", powers, style.CHANCE),
            _Row("biases", "Bias", bias, endpoint.change_format, mean, "sizes"),
            _Row("rmses", "Root mean squared error", rmse, value, mean, "sizes"),
            _Row("coverages", "Coverage", coverage, style.CHANCE, interval, "sizes"),
        ]

    def _overall(self) -> list[_Row]:
        size = f"In {self._inputs.endpoint.size_noun}, by the expected local information ratio"
        before = "Before any patient of this trial"
        averaged = "Power averaged over a normal prior about the true effect, at the doubt entered"
        least = (
            "The lowest “probability needed for success” that keeps within it"
            + ", without the looks" * self._inputs.has_looks
        )
        label = "Threshold that meets the cap"
        return [
            _Row(
                "prior_ess", "Prior's effective sample size", [self._ess], style.ONE_DECIMAL, size
            ),
            _Row("prior_chance", "Prior chance of the claim", [self._chance], style.CHANCE, before),
            _Row("assurance", "Assurance", [self._assurance], style.CHANCE, averaged),
            _Row("cap_threshold", label, [self._threshold], style.DECIMAL, least, "limit"),
        ]

    def _prior(self, sheet: Panel) -> None:
        inputs, trial, claim = self._inputs, self._found.main, self._found.claim
        sheet.heading("The main analysis's prior")
        size = xl.PP_ESS(trial.prior, "natural", trial.sigma)
        above, below = (
            xl.PP_PROB_ABOVE(claim.boundary, trial.prior),
            xl.PP_MIXTURE_CDF(claim.boundary, trial.prior),
        )
        if inputs.has_controls:
            arms = trial.initial, trial.prior, claim.boundary, claim.contrast
            above, below = xl.PP_PROB_GREATER(*arms), xl.PP_PROB_LESS(*arms)
        self._ess, self._chance = (
            sheet.result(None, label, stored(value), when=self._found.is_current)
            for label, value in (
                ("Effective sample size", xl.IFNA(size, _UNDEFINED)),
                ("Chance of the claim", xl.IF(claim.is_higher, above, below)),
            )
        )

    def _limits(self, sheet: Panel) -> None:
        def strictest(name: str, label: str, calls: list[Expr], *, is_highest: bool) -> Reference:
            table = sheet.table(len(calls), is_current)
            each = table.column(label, [stored(xl.IFNA(x, NO_ANSWER)) for x in calls]).all
            limit = xl.MAX(each) if is_highest else xl.MIN(each)
            limit = xl.IF(xl.COUNT(each).eq(len(calls)), limit, NO_ANSWER)
            if inputs.has_looks:  # only a stop for success can raise the error
                limit = xl.IF(xl.MIN(inputs.looks[2].all) < 1, NOT_SOUGHT, limit)
            return sheet.result(name, "Over the whole range", limit, when=is_current)

        inputs, found, is_current = self._inputs, self._found, self._found.stored.current["limit"]
        trial, cap = replace(found.main, looks=None), inputs.cap
        sheet.heading("What would keep the type I error within the cap")
        calls = [trial.threshold(cap, each) for each in found.capped]
        self._threshold = strictest("found_threshold", "Least threshold", calls, is_highest=True)
        self.largest: Reference | None = None
        if inputs.past and inputs.main == "fixed":
            calls = [trial.largest_discount(cap, each, inputs.past.data) for each in found.capped]
            self.largest = strictest("found_discount", "Largest discount", calls, is_highest=False)

    def _averaged_power(self, sheet: Panel) -> Reference:
        """The enthusiastic prior of Spiegelhalter, Freedman and Parmar (1994), at any doubt."""
        inputs, found, null = self._inputs, self._found, self._inputs.claim.boundary
        sheet.heading("Assurance")
        table, heights = sheet.table(len(_SCORES)), [math.exp(-x * x / 2) for x in _SCORES]
        score = table.constants("Normal score", _SCORES)
        weight = table.numbers("Weight", [x / sum(heights) for x in heights], "assurance_weights")
        towards_null = score / xl.NORM_S_INV(1 - inputs.doubt)
        effect = inputs.effect + (null - inputs.effect) * towards_null
        if inputs.is_ratio:
            effect = inputs.effect * (null / inputs.effect) ** towards_null
        value = inputs.treated_at(inputs.rate, effect)
        if inputs.is_binary:
            value = xl.MEDIAN(0, value, 1)
        elif inputs.is_ratio:  # a trial can tell no difference between ratios past these
            value = xl.MEDIAN(
                inputs.rate * xl.MIN(inputs.effect, null) / 20,
                value,
                inputs.rate * xl.MAX(inputs.effect, null) * 5,
            )
        treated = table.column("Treated", value, None, style.DECIMAL)
        control = table.column("Control", inputs.rate, None, style.DECIMAL)
        table.when = found.is_current
        power = table.column(
            "Power", found.successes(inputs.main, treated, control), None, style.DECIMAL
        )
        average = xl.SUMPRODUCT(weight.all, power.all)
        return sheet.result(None, "Its weighted mean", average, when=found.is_current)

    def _estimate(self, sheet: Panel, value: Expr) -> list[Column]:
        inputs, found = self._inputs, self._found
        sheet.gap()
        table = sheet.table(1)
        columns = [table.constants(each) for each in _HEADERS]
        effect = inputs.effect if inputs.has_controls else found.hoped.treated
        call = found.main.characteristics(Truth(value, value), effect)
        table.fill(stored(xl.IFNA(call, "")), found.stored.current["sizes"])
        return columns
