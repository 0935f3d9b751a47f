"""An endpoint as a template sees it: its inputs, its wording and its posterior."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

from powerprior_workbooks.formula import Column, Expr, Operand, words, xl
from powerprior_workbooks.formula.functions import OMITTED
from powerprior_workbooks.formula.words import PHRASES
from powerprior_workbooks.layout import Axis, Book, InputColumn, Panel, style, validation
from powerprior_workbooks.layout.validation import Validation
from powerprior_workbooks.quantities.distributions import Distribution, Observed


@dataclass(frozen=True)
class GivenStudy:
    """Events in `n` patients or over an exposure of `n`; or a mean, with its `sd`, in `n`."""

    y: float
    n: float
    name: str = ""
    sd: float | None = None

    @property
    def n_or_se(self) -> float:
        return self.n if self.sd is None else self.sd / max(self.n, 1) ** 0.5

    def __str__(self) -> str:
        """As it is typed in a command."""
        if self.sd is None:
            return f"{self.y:.15g}/{self.n:.15g}"
        return f"{self.y:.15g},{self.sd:.15g},{self.n:.15g}"


@dataclass(frozen=True)
class StudyInputs:
    """A table of studies. `row` is the study beside a formula, and `data` is all of them."""

    name: Column
    typed: Sequence[Column]  # the last is the study's size
    echo: Column
    row: Observed
    data: Observed
    extra: Sequence[Column] = ()

    @property
    def size(self) -> Column:
        return self.typed[-1]

    @property
    def total_size(self) -> Expr:
        return xl.SUM(self.size.all) if self.data.pooled else self.size.all


class TrialEndpoint(ABC):
    """A template that is laid out from one of these serves every endpoint."""

    name: str
    family: str  # as `PP_` functions name it
    noun: str  # what the parameter is called, as in "the control rate"
    size_noun, size_header = "patients", "Patients"
    change_unit = ""  # what follows a difference in a sentence
    contrast = "difference"  # of two arms
    effect_words: str
    effect_header = "Treated minus control"
    link_scale: str
    parameter_names: tuple[str, str]  # as `PP_` functions head them
    value_format = "#,##0.000"
    change_format = effect_format = "+#,##0.000;-#,##0.000;0.000"
    tick_format = style.GENERAL
    value_validation: Validation
    change_validation: Validation
    margin_validation: Validation
    parameter_validations: tuple[Validation, Validation]
    prior_note: str
    assumptions: Sequence[str]

    @property
    def prior_name(self) -> str:
        return {"binary": "Beta", "normal": "Normal", "rate": "Gamma"}[self.family]

    @property
    def headings(self) -> tuple[str, ...]:
        """Of a distribution table."""
        return "weight", *self.parameter_names

    # Its inputs.

    @abstractmethod
    def study_columns(
        self, prefix: str, kind: str, studies: Sequence[GivenStudy], *, may_be_empty: bool
    ) -> Sequence[InputColumn]: ...

    def observed(
        self, book: Book, panel: Panel, kind: str, typed: Sequence[Column]
    ) -> tuple[Observed, Observed]:
        """One row of those columns and all of them, with any rule between them."""
        y, n = typed
        return Observed(y, n), Observed(y.all, n.all, pooled=y.height > 1)

    @abstractmethod
    def usual_prior(self, history: Sequence[GivenStudy]) -> tuple[float, float]:
        """A vague initial prior, whatever the outcome's units."""

    def usual_tau_scale(self, history: Sequence[GivenStudy]) -> float:
        return 0.5

    # Its posterior.

    @abstractmethod
    def distribution(self, first: Operand, second: Operand) -> Distribution: ...

    @abstractmethod
    def likelihood(self, data: Observed) -> Distribution:
        """That of one study, scaled to an area of 1."""

    def estimate(self, data: Observed) -> Expr:
        """What the data say alone."""
        y, n = data.totals
        return y / xl.MAX(n, 1e-300)

    @abstractmethod
    def unit_variance(self, estimate: Expr) -> Operand:
        """The variance of an estimate, times the second of its data's `totals`."""

    @abstractmethod
    def mean_prior(self, first: Operand, second: Operand) -> tuple[Operand, Operand]:
        """The MAP model's prior for the studies' mean, given the initial prior's parameters."""

    @abstractmethod
    def vague(self, history: StudyInputs) -> Distribution:
        """What a robust prior falls back on. It is worth about one observation."""

    def map_prior(self, history: Observed, tau_scale: Expr, initial: Distribution) -> Expr:
        return xl.PP_MAP_PRIOR(*self.map_arguments(history, tau_scale, initial))

    def map_arguments(
        self, history: Observed, tau_scale: Expr, initial: Distribution
    ) -> tuple[Operand, ...]:
        mean_prior = xl.PP_NORMAL(*self.mean_prior(initial.first, initial.second))
        return history.y, history.n, tau_scale, self.family, mean_prior

    def sigma(self, history: StudyInputs) -> Expr:
        """The SD of one patient's outcome, where `PP_` functions need it."""
        return OMITTED

    def are_far_apart(self, current: Expr, history: Expr, error: Expr) -> Expr:
        return xl.ABS(current - history) > 2 * error

    @abstractmethod
    def within_support(self, x: Expr, mean: Expr) -> Expr:
        """`x`, kept short of any end at which a density can be infinite."""

    @abstractmethod
    def known_answers(self, book: Book) -> None: ...

    # Its wording.

    def say(self, value: Expr) -> Expr:
        """A value for a sentence: three significant figures, or the nearest whole number."""
        return xl.ROUND(value, xl.MAX(0, 2 - xl.INT(xl.LOG10(xl.MAX(xl.ABS(value), 1e-9)))))

    def in_change_unit(self, change: Expr) -> Expr:
        return change

    def say_change(self, change: Expr) -> Expr:
        return self.say(change)

    @abstractmethod
    def describe(self, study: Observed) -> Expr:
        """One study's data, in words."""

    def echo(self, study: Observed) -> Expr:
        return self.words("{} = {:value}", self.describe(study), self.estimate(study))

    @property
    def axis(self) -> Axis:
        return Axis(f"Control {self.noun}", self.tick_format)

    def words(self, sentence: str, *values: Operand, **named: object) -> Expr:
        """As `words`, with `{noun}`, `{unit}` and `{size}`, and the phrases `value`, `change`."""
        phrases = {**PHRASES, "value": self.say, "change": self.say_change}
        own = {"noun": self.noun, "unit": self.change_unit, "size": self.size_noun}
        return words(sentence, *values, phrases=phrases, **own, **named)

    # What it lays out.

    def prior_inputs(
        self, book: Book, panel: Panel, values: Sequence[float], note: str | None = None
    ) -> Distribution:
        note = self.prior_note if note is None else note
        cells = [
            panel.input(f"prior_{name}", f"Prior on the {self.noun}: {name}", value, allowed, note)
            for name, value, allowed in zip(
                self.parameter_names, values, self.parameter_validations, strict=True
            )
        ]
        return self.held(book, "initial_prior", "The initial prior", self.distribution(*cells))

    def held(self, book: Book, name: str, title: str, of: Distribution) -> Distribution:
        """The same, with its table found once for all the calls that take it."""
        return replace(of, table=book.held(name, title, of.table, self.headings))

    def study_table(
        self,
        book: Book,
        panel: Panel,
        prefix: str,
        header: str,
        studies: Sequence[GivenStudy],
        rows: int = 1,
        *,
        may_be_empty: bool = True,
        extra: Sequence[InputColumn] = (),
    ) -> StudyInputs:
        """Five columns wide, with any `extra`: the names, the data, and how they read."""
        kind = {"hist": "Historical"}.get(prefix, prefix.capitalize())
        names = [
            study.name or (f"Study {place}" if rows > 1 else "This trial")
            for place, study in enumerate(studies, start=1)
        ]
        columns = (
            InputColumn(f"{prefix}_names", header, names, validation.FREE_TEXT, f"{kind} names"),
            *self.study_columns(prefix, kind, studies, may_be_empty=may_be_empty),
            *extra,
        )
        table, (name, *typed) = panel.input_table(columns, rows)
        typed, further = typed[: len(typed) - len(extra)], typed[len(typed) - len(extra) :]
        row, data = self.observed(book, panel, kind, typed)
        echo = xl.IF(xl.N(typed[-1]) > 0, self.echo(row), xl.IF(name.eq(""), "", "no data"))
        echo = table.column("Reads as", echo, f"{prefix}_echoes", style.WORDS, span=4 - len(typed))
        return StudyInputs(name, typed, echo, row, data, further)
