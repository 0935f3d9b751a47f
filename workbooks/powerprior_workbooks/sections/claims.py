"""The inputs that say what a trial sets out to show: which way, by what margin, and how surely."""

import click

from powerprior.errors import WrongKind
from powerprior_workbooks.formula import Expr, Operand, Reference, words, xl
from powerprior_workbooks.formula.words import counted
from powerprior_workbooks.layout import WITHHELD, Panel, validation
from powerprior_workbooks.quantities.claims import Claim
from powerprior_workbooks.sections import options
from powerprior_workbooks.sections.endpoints.base import TrialEndpoint

BETTER = click.Option(
    ["--better"],
    type=click.Choice(["higher", "lower"], case_sensitive=False),
    help="Which way favours the treatment. Default, for a binary endpoint only: higher.",
)
CLAIM = click.Option(
    ["--claim"],
    type=click.Choice(["superiority", "non-inferiority"], case_sensitive=False),
    help="What the trial is to show. Default: superiority.",
)
MARGIN = options.number(
    "--margin",
    "The claim's margin, without a sign: 0.03 for 3 percentage points. For rates and "
    "survival it is a ratio, such as 1.3. Default: none.",
)
USUAL_THRESHOLD = 0.975
THRESHOLD = options.number(
    "--threshold",
    f"The posterior probability that the claim must exceed. Default: {USUAL_THRESHOLD}.",
)

# A margin left over from non-inferiority must not silently change what superiority means.
SUPERIORITY, BY_A_MARGIN, NON_INFERIORITY = (
    "Superiority",
    "Superiority by a margin",
    "Non-inferiority",
)
PRIOR_PASSES = "Prior alone passes"


def better_input(panel: Panel, better: str, label: str) -> Reference:
    choices, note = validation.one_of("Higher", "Lower"), "Lower for a harm, such as death"
    return panel.input("better", label, better.capitalize(), choices, note)


def threshold_input(panel: Panel, value: float, label: str, note: str | None = None) -> Reference:
    allowed = validation.between(0.5, 0.999, "0.975 for 97.5%")
    return panel.input("threshold", label, value, allowed, note)


def verdict(
    claim: Claim, after: Expr, before: Expr, passed: str, failed: Operand, void: str = PRIOR_PASSES
) -> Expr:
    """A cut-off that the prior passes without the trial cannot show anything."""
    earned = xl.IF(claim.passes(before), void, passed)
    return xl.IF(claim.passes(after), xl.IF(xl.ISNUMBER(before), earned, WITHHELD), failed)


def prior_warning(sheet: Panel, name: str, decision: Expr, before: Expr) -> Reference:
    message = words(
        "the claim's probability was already {:probability} before the trial, so passing the "
        "cut-off shows nothing. See the row with no borrowing.",
        before,
    )
    return sheet.warning(name, decision.eq(PRIOR_PASSES), message)


def or_withheld(number: Expr, shown: Expr | None = None) -> Expr:
    """For a number that the workings may not have been able to vouch for."""
    return xl.IF(xl.ISNUMBER(number), number if shown is None else shown, WITHHELD)


class ArmClaim:
    """A claim about the treated arm against the controls: a difference, or else a ratio."""

    def __init__(
        self,
        panel: Panel,
        endpoint: TrialEndpoint,
        better: str | None,
        claim: str | None,
        margin: float | None,
    ) -> None:
        self._endpoint, self._is_ratio = endpoint, endpoint.contrast == "ratio"
        none = int(self._is_ratio)  # the margin that is no margin
        margin = none if margin is None else margin
        if claim is None and margin != none:
            raise WrongKind(
                "Say what the margin is for: add --claim non-inferiority or superiority."
            )
        if better is None and endpoint.name != "binary" and panel.layout.given is None:
            raise WrongKind(f"Say which {endpoint.noun} is better: add --better higher or lower.")
        kind = SUPERIORITY if margin == none else BY_A_MARGIN
        kind = NON_INFERIORITY if claim == "non-inferiority" else kind
        kinds = validation.one_of(SUPERIORITY, NON_INFERIORITY, BY_A_MARGIN)
        self.better = better_input(panel, better or "higher", f"A better {endpoint.noun} is")
        self.kind = panel.input("claim", "Claim to be shown", kind, kinds, span=2)
        size = self.margin = panel.input("margin", "Margin", margin, endpoint.margin_validation)
        self.is_higher, is_plain = self.better.eq("Higher"), self.kind.eq(SUPERIORITY)
        self._is_above = self.is_higher.ne(self.kind.eq(NON_INFERIORITY))
        demand = (
            f"Superiority has a margin of {none}. Type that, or change the claim to “{BY_A_MARGIN}”"
        )
        panel.require(size, xl.OR(xl.NOT(is_plain), size.eq(none)), demand)
        if self._is_ratio:
            for side, holds in (
                ("above", xl.IF(self._is_above, size > 1, True)),
                ("below", xl.IF(self._is_above, True, size < 1)),
            ):
                demand = f"For this claim and direction, the margin must be a ratio {side} 1"
                panel.require(size, xl.OR(is_plain, holds), demand)
            return
        panel.require(
            size, xl.OR(size.eq(0), size >= 1e-6), "Margin must be 0, or 0.000001 or more"
        )
        for each in (NON_INFERIORITY, BY_A_MARGIN):
            panel.require(
                size, xl.OR(self.kind.ne(each), size > 0), f"{each} needs a margin above 0"
            )

    @property
    def boundary(self) -> Expr:
        """What the effect must pass."""
        return (
            self.margin if self._is_ratio else xl.IF(self._is_above, self.margin, 0 - self.margin)
        )

    def lay_out(self, sheet: Panel, threshold: Expr) -> tuple[Claim, Reference]:
        """The claim on the workings, and in words."""
        endpoint = self._endpoint
        sheet.heading("The claim")
        boundary = sheet.result(
            "boundary", "Value to pass", self.boundary, note=endpoint.effect_header
        )
        claim = Claim(self.is_higher, boundary, threshold, endpoint.contrast)
        return claim, sheet.sentence("claim_words", self._words)

    @property
    def _words(self) -> Expr:
        endpoint, margin = self._endpoint, self.margin
        if self._is_ratio:
            return words(
                "{} is {} {}",
                endpoint.effect_words,
                xl.IF(self.is_higher, "above", "below"),
                margin,
            )
        amount = xl.ROUND(endpoint.in_change_unit(margin), 6)
        amount = counted(amount, "point") if endpoint.change_unit else amount
        by = words("{} than {} ", xl.IF(self.kind.eq(NON_INFERIORITY), "no more", "more"), amount)
        side = xl.IF(self._is_above, "above", "below")
        return endpoint.words(
            "the treated {noun} is {}{} the control {noun}", xl.IF(margin.eq(0), "", by), side
        )
