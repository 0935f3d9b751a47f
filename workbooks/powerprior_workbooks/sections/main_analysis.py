"""How the main analysis borrows: its options, its further inputs and its control prior."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from typing import Any

import click

from powerprior.errors import WrongKind
from powerprior_workbooks.formula import Column, Expr, Reference, words, xl
from powerprior_workbooks.layout import Book, InputColumn, Panel, validation
from powerprior_workbooks.quantities.borrowing import power_prior
from powerprior_workbooks.quantities.distributions import Distribution
from powerprior_workbooks.sections import options
from powerprior_workbooks.sections.endpoints.base import GivenStudy, StudyInputs, TrialEndpoint
from powerprior_workbooks.sections.given import at_most
from powerprior_workbooks.sections.main_discount import DISCOUNT, TAU_SCALE, MainDiscount, matching
from powerprior_workbooks.sections.stored import Dependency, study_dependencies

# The last two are chosen by giving their numbers.
METHODS = {
    "fixed": "Chosen discount",
    "random": "Random discount",
    "robust": "Robust mixture",
    "map": "MAP prior",
    "robust-map": "Robust MAP prior",
    "separate": "Separate random discounts",
    "by-study": "A discount for each study",
    "table": "Prior table",
}
_PRIOR_ROWS = 12
_USUAL_WEIGHT = 0.8


class _PriorRows(options.Numbers):
    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        convert = super().convert
        return tuple(convert(row, param, ctx) for row in value.strip("; ").split(";"))


OPTIONS = (
    click.Option(
        ["--borrow"],
        type=click.Choice(list(METHODS)[:-2], case_sensitive=False),
        help="How the main analysis borrows. Default: fixed, a power prior at --discount.",
    ),
    DISCOUNT,
    TAU_SCALE,
    click.Option(
        ["--discount-prior"],
        type=options.Numbers("ALPHA,BETA", exactly=True),
        help="A random discount's Beta prior. Default: 1,1.",
    ),
    options.number("--robust-weight", "A robust prior's weight on history. Default: 0.8."),
    click.Option(
        ["--study-discounts"],
        type=options.Numbers("D,D,..."),
        help="A fixed discount for each historical study, in their order.",
    ),
    click.Option(
        ["--prior-table"],
        type=_PriorRows("WEIGHT,A,B", exactly=True),
        help='A mixture prior for the controls, with ";" between its rows: "0.8,11,32;0.2,1,1".',
    ),
)


@dataclass(frozen=True)
class BorrowOptions:
    borrow: str | None = None
    discount: float | None = None
    tau_scale: float | None = None
    discount_prior: Sequence[float] = ()
    robust_weight: float | None = None
    study_discounts: Sequence[float] = ()
    prior_table: Sequence[Sequence[float]] = ()

    @classmethod
    def taken_from(cls, given: dict[str, Any]) -> "BorrowOptions":
        """It removes its own options from those of a template."""
        return cls(**{x.name: given.pop(x.name) for x in fields(cls) if x.name in given})

    @property
    def method(self) -> str:
        chosen = [
            self.borrow,
            "by-study" * bool(self.study_discounts),
            "table" * bool(self.prior_table),
        ]
        if len([*filter(None, chosen)]) > 1 and chosen != ["fixed", "by-study", ""]:
            raise WrongKind("Give only one of --borrow, --study-discounts and --prior-table.")
        return next(filter(None, reversed(chosen)), "fixed")


class MainAnalysis:
    """Lay out `discount`, then a study table with `study_columns`, then `inputs`.

    `also` lists further methods that the template compares, and so needs the inputs of.
    """

    def __init__(
        self,
        book: Book,
        endpoint: TrialEndpoint,
        given: BorrowOptions,
        history: Sequence[GivenStudy],
        prior: Sequence[float],
        also: Collection[str] = (),
    ) -> None:
        self.method = book.choose("borrow_method", "Main analysis", given.method, METHODS)
        self.label, self._endpoint, self._given = METHODS[self.method], endpoint, given
        self._methods, self._book = {self.method, *also}, book
        tau = self._tau = (
            endpoint.usual_tau_scale(history) if given.tau_scale is None else given.tau_scale
        )
        self.discount = MainDiscount(
            book, given.discount, tau, lambda: matching(endpoint, history, tau, prior)
        )
        if given.study_discounts and len(given.study_discounts) != len(history):
            raise WrongKind(f"--study-discounts needs {len(history)} numbers, one for each study.")
        at_most(_PRIOR_ROWS, given.prior_table, "rows of a prior table")
        for option, value, is_used in (
            ("--discount-prior", given.discount_prior or None, self._uses("random", "separate")),
            ("--robust-weight", given.robust_weight, self._uses("robust", "robust-map")),
            (
                "--tau-scale",
                given.tau_scale,
                self._uses("map", "robust-map") or given.discount is None,
            ),
        ):
            if value is not None and not is_used:
                raise WrongKind(
                    f"{option} would change nothing here. Leave it out, or see --borrow."
                )

    @property
    def uses_discount(self) -> bool:
        return self.method in ("fixed", "robust")

    @property
    def defaults(self) -> dict[str, object]:
        """Its settings that were not chosen, by option. The discount has a sentence of its own."""
        given, found = self._given, dict[str, object]()
        if "map" in self.method and given.tau_scale is None:
            found["tau_scale"] = f"{self._tau:.6g}"
        if "robust" in self.method and given.robust_weight is None:
            found["robust_weight"] = _USUAL_WEIGHT
        if self.method in ("random", "separate") and not given.discount_prior:
            found["discount_prior"] = "1,1"
        return found

    @property
    def advice(self) -> str:
        """What to add when the studies disagree."""
        pools = self.method in ("fixed", "robust", "random")
        return " This analysis pools them: see the history template." if pools else ""

    @property
    def study_columns(self) -> list[InputColumn]:
        values, label = self._given.study_discounts, "A study's discount"
        column = InputColumn("hist_discounts", "Discount", values, validation.DISCOUNT, label)
        return [column] if self.method == "by-study" else []

    def inputs(self, panel: Panel, history: StudyInputs, initial: Distribution) -> None:
        """Those that the methods in use need. `dependencies` lists them, for what is stored."""
        given, self._history, self._initial = self._given, history, initial
        self.dependencies = [] if self.method == "fixed" else study_dependencies(history)
        if self._uses("random", "separate"):
            shapes = zip(
                ("alpha", "beta"),
                given.discount_prior or (1, 1),
                (" --discount-prior ", ","),
                strict=True,
            )
            allowed = validation.between(0.1, 1000, "1 for a flat prior")
            self.discount_prior = [
                self._input(panel, f"discount_{x}", f"Random discount: {x}", y, allowed, option)
                for x, y, option in shapes
            ]
        if self._uses("robust", "robust-map"):
            label, weight = (
                "Robust prior: chance for history",
                _USUAL_WEIGHT if given.robust_weight is None else given.robust_weight,
            )
            allowed = validation.between(0, 1, "0.8 for 80%")
            self.robust_weight = self._input(
                panel, "robust_weight", label, weight, allowed, " --robust-weight "
            )
        if self._uses("map", "robust-map"):
            label = "MAP prior: scale of tau"
            self.tau_scale = self._input(
                panel, "tau_scale", label, self._tau, validation.POSITIVE, " --tau-scale "
            )
        if self.method == "table":
            self._prior_table(panel)

    def prior(self, method: str | None = None) -> Expr:
        """The control prior, as a `PP_` call."""
        endpoint, past, initial = self._endpoint, self._history.data, self._initial
        match method or self.method:
            case "fixed":
                return power_prior(initial, past, self.discount.cell).table
            case "by-study":
                return power_prior(initial, past, self._history.extra[0].all).table
            case "random":
                return xl.PP_RANDOM_PRIOR(
                    past.y, past.n, xl.PP_BETA(*self.discount_prior), initial.table
                )
            case "separate":
                return xl.PP_SEPARATE_PRIOR(
                    past.y, past.n, xl.PP_BETA(*self.discount_prior), initial.table
                )
            case "map":
                return endpoint.map_prior(past, self.tau_scale, initial)
            case "table":
                return self._table
            case robust:
                informative = self.prior("fixed" if robust == "robust" else "map")
                return xl.PP_ROBUST(
                    informative, endpoint.vague(self._history).table, self.robust_weight
                )

    @property
    def components(self) -> list[tuple[Expr | float, Distribution]] | None:
        """The prior's weights and components, where built-in formulas can follow history."""
        endpoint, history, initial = self._endpoint, self._history, self._initial
        fixed = power_prior(initial, history.data, self.discount.cell)
        if self.method == "robust":
            return [(self.robust_weight, fixed), (1 - self.robust_weight, endpoint.vague(history))]
        if self.method == "by-study":
            return [(1, power_prior(initial, history.data.weighted(history.extra[0].all), 1))]
        if self.method == "table":
            weight, first, second = self.pasted
            rows = range(weight.height)
            return [(xl.N(weight[k]), endpoint.distribution(first[k], second[k])) for k in rows]
        return [(1, fixed)] if self.method == "fixed" else None

    @property
    def words(self) -> Expr:
        """What follows "If" in the answer."""
        if self.method in ("fixed", "robust"):
            counts = words("history counts at {:weight%} weight", self.discount.cell)
            return counts if self.method == "fixed" else counts & self._robust_words
        how = {
            "random": "the data are left to weigh history",
            "separate": "the data are left to weigh each historical study",
            "by-study": "each historical study counts at its own discount",
            "table": "the controls start from the prior table",
        }.get(self.method, "history is borrowed through its MAP prior")
        return words(how) & self._robust_words if self.method == "robust-map" else words(how)

    @property
    def _robust_words(self) -> Expr:
        return words(" (with a prior chance of {:weight%} that it applies)", self.robust_weight)

    @property
    def assumptions(self) -> list[str]:
        """What the main analysis takes for granted, and then what a fixed discount does."""
        endpoint = self._endpoint
        _, shared, discounted = endpoint.assumptions
        if self.method == "table":
            own = (
                "The main analysis takes the prior table to say all that was known of the controls."
            )
        elif self.method in ("map", "robust-map"):
            own = (
                "The main analysis takes the current and historical studies to be exchangeable. "
                f"Each has its own true control {endpoint.noun}, and these scatter normally on "
                f"{endpoint.link_scale}, with an SD of tau. That does not correct for a change "
                "which sets the current trial apart from them all."
            )
        else:
            return [shared, discounted]
        return [own, f"An analysis at a fixed discount assumes more. {shared}", discounted]

    def unlisted_priors(self, *methods: str) -> list[Expr]:
        """A sentence on each prior that these methods use, and that no input shows."""
        endpoint, initial, sentences = self._endpoint, self._initial, []
        if {"map", "robust-map"} & {*methods}:
            text = "The MAP model's overall mean has a normal prior with mean {} and SD {}, on {}."
            mean_prior = endpoint.mean_prior(initial.first, initial.second)
            sentences.append(words(text, *mean_prior, endpoint.link_scale))
        if {"robust", "robust-map"} & {*methods}:
            text = "A robust prior's vague part is {}({} {v.first:figures}, {} {v.second:figures})."
            names = endpoint.prior_name, *endpoint.parameter_names
            sentences.append(words(text, *names, v=endpoint.vague(self._history)))
        return sentences

    def _uses(self, *methods: str) -> bool:
        return not self._methods.isdisjoint(methods)

    def _input(
        self,
        panel: Panel,
        name: str,
        label: str,
        value: float,
        allowed: validation.Validation,
        option: str,
    ) -> Reference:
        cell = panel.input(name, label, value, allowed)
        self.dependencies.append(Dependency(label, cell, option))
        return cell

    def _prior_table(self, panel: Panel) -> None:
        endpoint, rows = self._endpoint, self._given.prior_table
        headers = endpoint.headings
        allowed = (validation.PROPORTION, *endpoint.parameter_validations)
        columns = [
            InputColumn(
                f"prior_table_{k + 1}",
                headers[k],
                [row[k] for row in rows],
                allowed[k],
                f"A prior's {headers[k]}",
            )
            for k in range(len(headers))
        ]
        panel.gap()
        table, typed = panel.input_table(columns, min(_PRIOR_ROWS, len(rows) + 3))
        self._table, self.pasted = table.whole("prior_table"), typed
        first: Column = typed[0][0]
        adds_up = xl.ABS(xl.SUM(typed[0].all) - 1) <= 0.001
        panel.require(
            Reference(None, first.cells(None)), adds_up, "The prior's weights must add up to 1"
        )
        self.dependencies += [
            Dependency(f"Prior table, row {row + 1}", xl.N(column[row]))
            for row in range(table.rows)
            for column in typed
        ]
