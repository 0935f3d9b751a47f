"""The design's workings: the rule, its boundaries, and the probability of success."""

import math
from dataclasses import replace

from powerprior_udfs.rule_tables import RULE_HEADINGS
from powerprior_workbooks.formula import ByEdition, Column, Expr, Operand, xl
from powerprior_workbooks.formula.expressions import spilt, stored
from powerprior_workbooks.formula.functions import OMITTED
from powerprior_workbooks.layout import Book, Panel, style
from powerprior_workbooks.quantities.binary.design import NO_COUNT, EnumeratedDesign
from powerprior_workbooks.quantities.claims import Claim
from powerprior_workbooks.quantities.design import Looks, PlannedTrial, Truth, count_at
from powerprior_workbooks.templates.design import stored as stored_inputs
from powerprior_workbooks.templates.design.inputs import MOST_CONTROLS, DesignInputs

NO_ANSWER = "none"

_SPARE_OUTCOMES = 200  # in the addin edition, whose control arm can grow
_MEANS_LISTED = 41
_MOST_EVENTS_LISTED = 2000
_COMPONENTS = {"fixed": 1, "by-study": 1, "robust": 2}  # of the priors whose size is known


def key(analysis: str) -> str:
    """As it stands in a defined name."""
    return analysis.replace("-", "_")


class DesignWorkings:
    def __init__(self, book: Book, inputs: DesignInputs) -> None:
        sheet, self._inputs, self._book = book.workings, inputs, book
        # Follow-up then depends on the hazard, so each true value is a design of its own.
        self.is_piecemeal = inputs.endpoint.name == "survival"
        self.points = 21 if self.is_piecemeal else 41
        self._claim(sheet)
        self.stored = stored_inputs.lay_out(book, inputs)
        self.is_current = self.stored.current["boundaries"]
        self._trials(sheet)
        self._boundaries(sheet)
        self._at_expected_rate(sheet)
        self._over_the_range(sheet)

    def rule(self, threshold: Expr, *, first_only: bool = False) -> Expr:
        first, inputs = replace(self.claim, threshold=threshold).rule, self._inputs
        if first_only or not inputs.second:
            return first
        effect, level = inputs.second
        value = effect if inputs.has_controls else inputs.treated_at(inputs.rate, effect)
        return xl.PP_BOTH(first, replace(self.claim, boundary=value, threshold=level).rule)

    def success(self, name: str, truth: Truth) -> Expr:
        call = self.trials[name].success(truth)
        if self._inputs.is_enumerated:
            return ByEdition(self._summed(name, truth), call)
        return stored(call)

    def successes(self, name: str, treated: Column, control: Column) -> Expr:
        """The same beside two columns, and blank where the treated value is."""
        if self.is_piecemeal:
            return self.success(name, Truth(treated, control))
        call = spilt(self.trials[name].success(Truth(treated.all, control.all)))
        if not self._inputs.is_enumerated:
            return stored(call)
        each = self._summed(name, Truth(treated, control))
        return ByEdition(xl.IF(treated.eq(""), "", each), call)

    def needed_at(self, trial: PlannedTrial, control_result: Expr) -> Expr:
        """The treated result that just meets the trial's rule, as a call."""
        given = control_result if self._inputs.has_controls else OMITTED
        return xl.INDEX(xl.IFNA(trial.boundary(self.hoped, given), NO_COUNT), 2, 2)

    def boundary(self, name: str, label: str, trial: PlannedTrial, share: float = 1) -> Column:
        """Two more columns on the Boundaries sheet. The second is given back."""
        inputs, sheet, layout = self._inputs, self._boundary_sheet, self._book.layout
        sheet.widen(self._next_column + 1)
        pair = replace(sheet, columns=range(self._next_column, self._next_column + 2))
        self._next_column += 2
        pair.text(label, style.SUBHEADING)
        rows, results = self._rows, OMITTED if self.results is None else self.results.all
        if inputs.is_binary and inputs.has_controls:
            rows = count_at(share, rows - 1) + 1
        table, kind = pair.table(rows), "events" if inputs.sd is None else "mean"
        counts = range(rows) if inputs.is_binary else ()
        self._counts = table.constants(f"control_{kind}", counts, f"control_counts_{name}")
        area, needed = table.constants(f"treated_{kind}").all.area, Column(f"boundary_{name}")
        # Excel spills further when the control arm grows, so the name reaches beyond the table.
        can_grow = self._book.edition == "addin" and inputs.is_binary and inputs.has_controls
        height = self._rows + _SPARE_OUTCOMES * can_grow
        layout.place(needed.all, area._replace(bottom=area.top + height - 1))
        table.fill(stored(xl.IFNA(trial.boundary(self.hoped, results), NO_COUNT)), self.is_current)
        return needed

    def _summed(self, name: str, truth: Truth) -> Expr:
        return self._enumerated[name].near(truth.control, self._rows).success(truth)

    def _claim(self, sheet: Panel) -> None:
        def treated(name: str, at: str, effect: Expr) -> Truth:
            label, value = f"Treated {noun} at the {at}", inputs.treated_at(inputs.rate, effect)
            return Truth(sheet.result(name, label, value, style.DECIMAL), inputs.rate)

        inputs, noun = self._inputs, self._inputs.endpoint.noun
        sheet.heading(f"The true {noun}s that are expected")
        self.null = treated("expected_null", "margin", inputs.claim.boundary)
        self.hoped = treated("expected_treated", "true effect", inputs.effect)
        side = xl.IF(inputs.claim.is_higher, "above", "below")
        self.claim_words: Expr
        if inputs.has_controls:
            self.claim, self.claim_words = inputs.claim.lay_out(sheet, inputs.threshold)
        else:
            self.claim = Claim(inputs.claim.is_higher, self.null.treated, inputs.threshold)
            text = inputs.words("the {noun} is {} {:value}", side, self.null.treated)
            self.claim_words = sheet.sentence("claim_words", text)
        self.rule_words = inputs.words(
            "the posterior probability that {} is over {i.threshold}", self.claim_words
        )
        if inputs.second:
            effect, level = inputs.second
            what = inputs.endpoint.effect_words if inputs.has_controls else f"the {noun}"
            value = effect if inputs.has_controls else inputs.treated_at(inputs.rate, effect)
            further = ", and the probability that {} is {} {:value} is over {}"
            self.rule_words &= inputs.words(further, what, side, value, level)

    def _trials(self, sheet: Panel) -> None:
        inputs, initial = self._inputs, self._inputs.initial.table
        rule, criteria = self.rule(inputs.threshold), 2 if inputs.second else 1
        alone = PlannedTrial(
            self._book.held("success_rule", "The rule for success", rule, RULE_HEADINGS, criteria),
            inputs.n_treated,
            inputs.n_control,
            initial,
            initial,
            OMITTED if inputs.sd is None else inputs.sd,
            inputs.follow_up,
            self._looks(sheet) if inputs.has_looks else None,
        )
        self.trials = {"alone": alone}
        if inputs.borrowing:
            for name in list(inputs.analyses)[1:]:
                prior = inputs.borrowing.prior(name)
                if name == inputs.main and name in _COMPONENTS:
                    title, headers = "The prior for the main analysis", inputs.endpoint.headings
                    prior = self._book.held("main_prior", title, prior, headers, _COMPONENTS[name])
                self.trials[name] = replace(alone, prior=prior)
        self.main = self.trials[inputs.main]

    def _looks(self, sheet: Panel) -> Looks:
        def column(header: str, of: Column, final: Operand) -> Expr:
            cells = [*(of[row] for row in range(of.height)), final]
            return table.column(header, cells, f"analysis_{header.lower()}").all

        shares, futility, success = self._inputs.looks
        sheet.heading("The analyses, the final one included")
        table = sheet.table(shares.height + 1)
        return Looks(
            column("Shares", shares, 1),
            column("Success", success, self._inputs.threshold),
            column("Futility", futility, 0),
        )

    def _control_results(self, sheet: Panel) -> None:
        """Those that a decision table lists. For a binary endpoint the call lists them all."""
        inputs = self._inputs
        [controls] = inputs.typed(inputs.n_control, MOST_CONTROLS)
        self.results: Column | None = None
        self._rows = int(max(controls, 1)) + 1 if inputs.has_controls else 1
        if inputs.n_control is None or inputs.is_binary:
            return
        sheet.heading("The control results that are listed")
        if inputs.sd is None:
            time = sum(inputs.typed(each)[0] for each in inputs.times)
            events = inputs.typed(inputs.high)[0] * controls * time
            most = min(events + 4 * math.sqrt(events) + 10, _MOST_EVENTS_LISTED)
            self._rows = int(min(most, max(controls, 1)) if self.is_piecemeal else most) + 1
            self.results = sheet.table(self._rows).constants("Events", range(self._rows))
            return
        reach = (inputs.high - inputs.low) / 2 + 3 * inputs.sd / xl.SQRT(inputs.n_control)
        step = sheet.result(None, "Step", round_step(2 * reach / (_MEANS_LISTED - 1)))
        middle, self._rows = xl.ROUND((inputs.high + inputs.low) / 2 / step, 0), _MEANS_LISTED
        means = [(middle + (row - _MEANS_LISTED // 2)) * step for row in range(_MEANS_LISTED)]
        self.results = sheet.table(_MEANS_LISTED).column("Mean", means)

    def _boundaries(self, workings: Panel) -> None:
        inputs = self._inputs
        self._control_results(workings)
        sheet = self._boundary_sheet = self._book.sheet("Boundaries", "Boundaries", (16,) * 8)
        sheet.note(
            f"The treated result that just succeeds at each control result; a count of {NO_COUNT} "
            "where none does."
        )
        sheet.gap()
        self._next_column = 1
        self._enumerated: dict[str, EnumeratedDesign] = {}
        self.needed: dict[str, Column] = {}
        for name, label in inputs.analyses.items():
            needed = self.needed[name] = self.boundary(key(name), label, self.trials[name])
            self._enumerated[name] = EnumeratedDesign(
                inputs.is_higher, inputs.n_treated, inputs.n_control, self._counts.all, needed.all
            )

    def _at_expected_rate(self, sheet: Panel) -> None:
        def successes(header: str, truth: Truth) -> list[Expr]:
            each = [self.success(name, truth) for name in self.trials]
            column = table.column(header, each, None, style.DECIMAL)
            return [column[row] for row in range(table.rows)]

        sheet.heading(f"At the expected {self._inputs.endpoint.noun}s")
        table = sheet.table(len(self.trials), self.is_current)
        table.labels("Analysis", list(self._inputs.analyses.values()))
        self.expected_error = successes("Type I error", self.null)
        self.expected_power = successes("Power", self.hoped)

    def _over_the_range(self, sheet: Panel) -> None:
        def treated(header: str, name: str, effect: Expr) -> Column:
            value = inputs.treated_at(self.rate, effect)
            shown = xl.IF(inputs.is_possible(value), value, "") if inputs.is_binary else value
            return table.column(header, shown, name, style.DECIMAL)

        def successes(header: str, name: str, treated: Column) -> dict[str, Column]:
            return {
                each: table.column(
                    f"{header}: {label.lower()}",
                    self.successes(each, treated, self.rate),
                    f"{name}_{key(each)}",
                    style.DECIMAL,
                )
                for each, label in inputs.analyses.items()
            }

        inputs, low, high, points = self._inputs, self._inputs.low, self._inputs.high, self.points
        sheet.heading("Over the plausible range")
        sheet.note("A probability is blank where the treated value is impossible.")
        table = sheet.table(points)
        rates = [xl.ROUND(low + (high - low) * k / (points - 1), 13) for k in range(points)]
        if inputs.is_ratio:
            inner = (low * (high / low) ** (k / (points - 1)) for k in range(1, points - 1))
            rates = [low, *(xl.ROUND(x, 4 - xl.INT(xl.LOG10(x))) for x in inner), high]
        self.rate = table.column("Control", rates, "grid_rates", style.DECIMAL)
        self.nulls = treated("Treated, at the margin", "grid_nulls", inputs.claim.boundary)
        self.treated = treated("Treated, at the true effect", "grid_treated", inputs.effect)
        self.capped = [self.null]  # the true values at which the cap must hold
        if self.is_piecemeal and inputs.has_controls:
            self.capped = [Truth(self.nulls[row], self.rate[row]) for row in range(points)]
        elif inputs.has_controls:
            is_possible = xl.ISNUMBER(self.nulls)
            null = table.column(
                "Treated, for the cap", xl.IF(is_possible, self.nulls, self.null.treated)
            )
            drift = xl.IF(is_possible, self.rate, inputs.rate)
            self.capped = [
                Truth(null.all, table.column("Control, for the cap", drift, "drift_rates").all)
            ]
        table.when = self.is_current
        self.errors = successes("Type I error", "grid_errors", self.nulls)
        self.powers = successes("Power", "grid_powers", self.treated)


def round_step(least: Expr) -> Expr:
    """The first of 1, 2 or 5 times a power of ten that is at least this."""
    decade = xl.N(10) ** xl.INT(xl.LOG10(least))
    size = least / decade - 1e-9
    return decade * xl.IF(size <= 1, 1, xl.IF(size <= 2, 2, xl.IF(size <= 5, 5, 10)))
