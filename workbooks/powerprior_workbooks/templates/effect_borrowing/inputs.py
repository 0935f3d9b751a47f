"""The effect-borrowing template's plan and evidence, and the same on the analysis scale."""

from collections.abc import Sequence
from statistics import fmean

from powerprior.errors import WrongKind
from powerprior_workbooks.formula import Expr, Reference, xl
from powerprior_workbooks.layout import Book, Panel, style, validation
from powerprior_workbooks.quantities.claims import Claim
from powerprior_workbooks.quantities.estimates import EffectEvidence, Estimate
from powerprior_workbooks.sections import claims, plan
from powerprior_workbooks.sections.endpoints.continuous import CONTINUOUS
from powerprior_workbooks.sections.given import at_most
from powerprior_workbooks.sections.main_discount import MainDiscount, matching
from powerprior_workbooks.studies import DataFile
from powerprior_workbooks.templates.effect_borrowing import given
from powerprior_workbooks.templates.effect_borrowing.evidence import OF_LOG, SPREAD, EvidenceInputs
from powerprior_workbooks.templates.effect_borrowing.given import GivenEstimate
from powerprior_workbooks.templates.effect_borrowing.measure import Measure

RIGHT = 8  # columns before the sheet's right half
WEIGHT = validation.between(0, 1, "0.5 for an even chance")
METHODS = {"power": "Power prior", "robust": "Robust mixture"}

_AMOUNTS = (0, 0.25, 0.5, 0.75, 1)
_MOST_AMOUNTS = 21
_NO_EFFECT = "Empty means no difference"
_EXAMPLE = "Belimumab in children, with adult evidence. Approximate figures: an illustration only."


class EffectInputs:
    def __init__(
        self,
        book: Book,
        sheet: Panel,
        measure: str | None = None,
        better: str | None = None,
        estimate: float | None = None,
        ci: Sequence[float] = (),
        se: float | None = None,
        n: int | None = None,
        hist_estimate: Sequence[float] = (),
        hist_ci: Sequence[Sequence[float]] = (),
        hist_se: Sequence[float] = (),
        data: DataFile | None = None,
        ci_level: float = 0.95,
        benchmark: float | None = None,
        threshold: float = 0.975,
        primary: str | None = None,
        effect: float | None = None,
        discount: float | None = None,
        tau_scale: float | None = None,
        discounts: Sequence[float] = _AMOUNTS,
        weight: float | None = None,
        weights: Sequence[float] = _AMOUNTS,
        vague_mean: float | None = None,
        vague_sd: float | None = None,
    ) -> None:
        value, error = ([] if each is None else [each] for each in (estimate, se))
        current = given.typed("--", value, [ci] if ci else [], error)
        typed = given.typed("--hist-", hist_estimate, hist_ci, hist_se)
        is_example = not (measure or current or typed or data)
        if is_example:
            book.notes.append(f"No data given, so this is the worked example. {_EXAMPLE}")
            measure, better = "odds-ratio", better or "higher"
            current = [GivenEstimate(1.49, se=0.4305)]
            typed = [GivenEstimate(1.616, se=0.121, name="Adults")]
            vague_sd = 2.87 if vague_sd is None else vague_sd
        if measure is None or better is None:
            raise WrongKind("Say what the estimates are, with both --measure and --better.")
        now, earlier = given.gathered(book, current, typed, data, measure)
        if vague_sd is None and not measure.endswith("ratio"):
            raise WrongKind(
                "Add --vague-sd: for a mean difference it depends on the outcome's units."
            )
        at_most(_MOST_AMOUNTS, discounts, "discounts")
        at_most(_MOST_AMOUNTS, weights, "weights")
        if tau_scale is None:  # the vague SD is about that of one participant
            tau_scale = 0.5 if measure.endswith("ratio") else (vague_sd or 0) / 4
        if primary is None:
            primary = "robust" if discount is None and weight is not None else "power"
        self._book, self.amounts = book, (sorted(discounts), sorted(weights))
        self._matched_mean: float | None = None
        self._default_discount(discount, earlier, measure, ci_level, tau_scale)

        sheet.heading("1. The plan and the evidence")
        source = data.name if data else _EXAMPLE * is_example
        plan.description(sheet, "Response" if is_example else None, source, 12)
        with sheet.side_by_side(at=RIGHT) as (left, right):
            self.measure = Measure(left, book.workings, measure)
            is_higher = claims.better_input(left, better, "A better value is").eq("Higher")
            boundary = self._or_no_effect(left, "benchmark", "boundary", "Value to beat", benchmark)
            needed = claims.threshold_input(left, threshold, "Probability that the claim needs")
            label = "Confidence level of the estimates"
            self._ci_level = left.input("interval_level", label, ci_level, validation.LEVEL)
            self.evidence = EvidenceInputs(book, self.measure, self._ci_level)
            trial = self.evidence.trial(left, now)
            self._methods(right, primary, 0.5 if weight is None else weight, vague_mean, vague_sd)
            level = plan.level(right)
            note = "Empty means the earlier estimate"
            self.effect = self.measure.input(
                right, "power_effect", "Effect for power", effect, note
            )
            label, note = "Participants in the current trial", "For the effective sample size"
            self.size = right.input("current_size", label, n, validation.TOTAL, note, optional=True)
        sheet.gap()
        past = self.evidence.earlier(sheet, earlier)
        self.estimates = EffectEvidence.of(
            book, trial, past, Claim(is_higher, boundary, needed), level
        )

    def discount_reason(self, sheet: Panel) -> Reference:
        """The pooled estimate also tells of a new measure, as the checksum does not."""
        past = self.estimates.past
        mean = self._book.record("matched_mean", "The pooled estimate then", self._matched_mean)
        is_same = xl.ABS(past.mean - mean) <= 1e-6 * past.sd
        inputs = [*(each.all for each in self.evidence.typed), self._ci_level]
        return self.discount.reason(sheet, inputs, unchanged=is_same)

    def _default_discount(
        self,
        discount: float | None,
        earlier: Sequence[GivenEstimate],
        measure: str,
        level: float,
        tau: float,
    ) -> None:
        def match() -> float:
            needs_log = measure.endswith("ratio") and not measure.startswith("log")
            studies = [each.analysed(level, needs_log=needs_log) for each in earlier]
            means, ses = [each.y for each in studies], [each.n_or_se for each in studies]
            self._matched_mean = mean = fmean(means, [(min(ses) / se) ** 2 for se in ses])
            flat = mean, 1e5 * max(*ses, tau, max(means) - min(means))
            return matching(CONTINUOUS, studies, tau, flat)

        self.discount = MainDiscount(self._book, discount, tau, match)

    def _methods(
        self, panel: Panel, primary: str, weight: float, centre: float | None, sd: float | None
    ) -> None:
        methods, label = validation.one_of(*METHODS.values()), "Weight for the main analysis"
        self.primary = panel.input("primary", "Primary method", METHODS[primary], methods, span=2)
        self.chosen = (
            self.discount.input(panel, "For the power prior"),
            panel.input("chosen_weight", label, weight, WEIGHT, "For the robust mixture"),
        )
        self.vague = Estimate(
            self._or_no_effect(panel, "vague_mean", "vague_centre", "Vague prior: centre", centre),
            panel.input("vague_sd", "Vague prior: SD", 2 if sd is None else sd, SPREAD, OF_LOG),
        )

    def _or_no_effect(
        self, panel: Panel, name: str, analysed: str, label: str, value: float | None
    ) -> Expr:
        cell = self.measure.input(panel, name, label, value, _NO_EFFECT)
        on_scale = xl.IF(xl.ISNUMBER(cell), self.measure.analysed(cell), 0)
        return self._book.workings.result(analysed, label, on_scale, style.DETAILED)

    def of_primary(self, power: Expr, robust: Expr) -> Expr:
        return xl.IF(self.primary.eq(METHODS["power"]), power, robust)
