"""An estimate with its standard error, which borrows from an earlier one.

Everything is on the analysis scale, which for a ratio is its logarithm.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from powerprior_workbooks.formula import ByEdition, Column, Expr, Operand, xl
from powerprior_workbooks.formula.expressions import expression
from powerprior_workbooks.layout import Book, Panel, style
from powerprior_workbooks.quantities.claims import TIE, Claim, TippingPoints, tails
from powerprior_workbooks.quantities.solvers.secant import Root, SecantSearch


class Estimate(NamedTuple):
    """A normal distribution, or an estimate and its standard error."""

    mean: Expr
    sd: Expr


@dataclass(frozen=True)
class EffectPosterior:
    """`share` is how much is owed to the earlier evidence. The rest may read its cell."""

    share: Expr
    mean: Expr
    probability: Expr
    prior_probability: Expr
    ends: Callable[[], Sequence[Expr | Sequence[Expr]]]  # which may lay out a search


@dataclass(frozen=True)
class EffectEvidence:
    """`flat` is the table of a prior that is as good as none."""

    trial: Estimate
    past: Estimate
    claim: Claim
    level: Expr
    flat: Expr

    @classmethod
    def of(cls, book: Book, trial: Estimate, past: Estimate, claim: Claim, level: Expr) -> Self:
        flat = Estimate(claim.boundary, 1e8 * xl.MAX(trial.sd, past.sd))  # to 16 digits
        return cls(trial, past, claim, level, _held(book, "flat", flat))

    @property
    def conflict(self) -> Expr:
        gap = xl.ABS(self.trial.mean - self.past.mean) / xl.SQRT(
            xl.SUMSQ(self.trial.sd, self.past.sd)
        )
        call = xl.PP_CONFLICT(xl.PP_NORMAL(*self.past), *self.trial)
        return ByEdition(2 * xl.NORM_S_DIST(-gap, True), call)

    @property
    def direction(self) -> Expr:
        return xl.IF(self.claim.is_higher, 1, -1)

    def probability(self, of: Estimate) -> Expr:
        """That of the claim."""
        return xl.NORM_S_DIST(self.direction * (of.mean - self.claim.boundary) / of.sd, True)

    def tail(self, table: Expr) -> Expr:
        """The same for a distribution table."""
        at = self.claim.boundary, table
        return xl.IF(self.claim.is_higher, xl.PP_PROB_ABOVE(*at), xl.PP_MIXTURE_CDF(*at))


class PowerMethod:
    """The earlier estimate's precision times a fixed discount, with no other prior."""

    def __init__(self, book: Book, estimates: EffectEvidence) -> None:
        self._book, self._of = book, estimates
        known = Estimate(expression(1), expression(3)), Estimate(expression(4), expression(3))
        share, (mean, sd), _ = _discounted(*known, 0.5, xl.PP_NORMAL(0, 1e8))
        book.known_answer(
            "Mean for 1 and an earlier 4, each with SE 3, at discount 0.5: 2", mean, 2
        )
        book.known_answer("Its SD: the root of 6", sd, 6**0.5)
        book.known_answer("The earlier estimate's share of it: 1/3", share, 1 / 3)

    def at(self, discount: Column, _share: Column) -> EffectPosterior:
        of, past = self._of, self._of.past
        share, posterior, table = _discounted(of.trial, past, discount, of.flat)
        score = of.direction * (past.mean - of.claim.boundary) * xl.SQRT(discount) / past.sd
        prior = xl.PP_PRIOR(*past, discount, of.flat)
        ends = [
            ByEdition(xl.NORM_INV(p, *posterior), xl.PP_QUANTILE(p, table)) for p in tails(of.level)
        ]
        return EffectPosterior(
            share,
            posterior.mean,
            ByEdition(of.probability(posterior), of.tail(table)),
            ByEdition(xl.NORM_S_DIST(score, True), of.tail(prior)),
            lambda: ends,
        )

    def tipping_points(self) -> TippingPoints:
        of, sheet = self._of, self._book.workings
        trial, past, claim = of.trial, of.past, of.claim
        if self._book.edition == "addin":
            return TippingPoints.called(
                xl.PP_TIPPING_DISCOUNT(claim.rule, *trial, *past, of.flat), 2
            )
        sheet.heading("Solving for the tipping discounts")
        sheet.note(
            "If s is the trial's standard error over the posterior SD, the verdict flips where "
            "a s² - z s + c = 0."
        )
        a = _step(sheet, "term_a", "a", of.direction * (past.mean - claim.boundary) / trial.sd)
        z = _step(sheet, "term_z", "z", xl.NORM_S_INV(claim.threshold + TIE))
        c = _step(sheet, "term_c", "c", of.direction * (trial.mean - past.mean) / trial.sd)
        square = _step(sheet, "discriminant", "Discriminant", z * z - 4 * a * c)
        half = _step(
            sheet, "half_sum", "Half of z plus its root", (z + xl.SQRT(xl.MAX(0, square))) / 2
        )
        table = sheet.table(2)
        s = table.column("s", [c / half, xl.IF(a.eq(0), 0, half / a)], None, style.DECIMAL)
        discount = (s * s - 1) * (past.sd / trial.sd) ** 2
        root = xl.IF(xl.AND(square > 0, s > 1, discount < 1), discount, "")
        roots = table.column("Discount", root, "root_discounts", style.DETAILED).all
        return TippingPoints(
            [xl.IF(xl.COUNT(roots) < k, "", xl.SMALL(roots, k)) for k in (1, 2)], True
        )


def _discounted(
    trial: Estimate, past: Estimate, discount: Operand, initial: Expr
) -> tuple[Expr, Estimate, Expr]:
    """The earlier estimate's share, the posterior, and its table."""
    arguments, kept = (*trial, *past, discount, initial), discount * trial.sd**2
    table, share = xl.PP_POSTERIOR(*arguments), kept / (kept + past.sd**2)
    posterior = Estimate(
        ByEdition(trial.mean + (past.mean - trial.mean) * share, xl.PP_MEAN(table)),
        ByEdition(trial.sd * past.sd / xl.SQRT(kept + past.sd**2), xl.PP_SD(table)),
    )
    return ByEdition(share, xl.PP_HISTORY_WEIGHT(*arguments)), posterior, table


class RobustMethod:
    """The earlier estimate in full, with some prior probability, and otherwise a vague prior."""

    def __init__(self, book: Book, estimates: EffectEvidence, vague: Estimate) -> None:
        self._book, self._of, self._priors = book, estimates, (estimates.past, vague)
        sheet, trial, fits = book.workings, estimates.trial, []
        self._parts: list[Estimate] = []
        self._probabilities: list[Expr] = []
        sheet.heading("The two parts of the robust mixture, after the trial")
        for name, prior in zip(("informed", "vague"), self._priors, strict=True):
            label, (mean, sd) = f"{name.capitalize()} part", updated(prior, trial)
            part = Estimate(
                _step(sheet, f"{name}_part_mean", f"{label}: mean", mean),
                _step(sheet, f"{name}_part_sd", f"{label}: SD", sd),
            )
            fit = log_evidence(prior, trial)
            self._parts.append(part)
            probability = estimates.probability(part)
            self._probabilities.append(
                _step(sheet, f"{name}_claim", f"{label}: claim", probability)
            )
            fits.append(_step(sheet, f"{name}_fit", f"{label}: log likelihood", fit))
        self._log_factor = _step(sheet, "log_bayes_factor", "Log Bayes factor", fits[0] - fits[1])
        self._tables = [_held(book, "informed", estimates.past), _held(book, "vague", vague)]

    def at(self, weight: Column, share: Column) -> EffectPosterior:
        of, prior = self._of, xl.PP_ROBUST(*self._tables, weight)
        table, after = xl.PP_UPDATE(prior, *of.trial), share_after(weight, self._log_factor)
        calls = [xl.PP_QUANTILE(p, table) for p in tails(of.level)]
        return EffectPosterior(
            ByEdition(after, xl.INDEX(table, 2, 1)),
            ByEdition(mixed(share, *(each.mean for each in self._parts)), xl.PP_MEAN(table)),
            ByEdition(mixed(share, *self._probabilities), of.tail(table)),
            ByEdition(mixed(weight, *map(of.probability, self._priors)), of.tail(prior)),
            lambda: calls if self._book.edition == "addin" else self._searched_ends(share),
        )

    def tipping_points(self) -> TippingPoints:
        """The probability is linear in the weight after the trial; the Bayes factor undoes that."""
        needed = self._of.claim.threshold + TIE
        informed, vague = self._probabilities
        gap, other_gap = xl.ABS(vague - needed), xl.ABS(informed - needed)
        weight = gap / (gap + other_gap * _exp(self._log_factor))
        point = xl.IF((informed > needed).ne(vague > needed), weight, "")
        call = xl.PP_TIPPING_WEIGHT(self._of.claim.rule, *self._of.trial, *self._tables)
        return TippingPoints([ByEdition(point, xl.IFNA(call, ""))], True)

    def _searched_ends(self, shares: Column) -> list[list[Expr]]:
        """Each is "" if its search does not settle."""
        sheet, parts, (lower, upper), roots = (
            self._book.workings,
            self._parts,
            tails(self._of.level),
            [],
        )
        for row in range(shares.height):
            weights = list(zip(parts, (shares[row], 1 - shares[row]), strict=True))
            for end, p, sign, outermost in (
                ("lower", lower, 1, xl.MIN),
                ("upper", upper, -1, xl.MAX),
            ):
                own = [xl.NORM_INV(p, *part) for part in parts]
                # Where one part alone would fill the tail: the answer if the other adds nothing.
                alone = (
                    xl.IF(w > lower, x.mean + sign * x.sd * xl.NORM_S_INV(lower / w), sign * 1e99)
                    for x, w in weights
                )
                bracket, start = (xl.MIN(*own), xl.MAX(*own)), outermost(*alone)
                label, wanted = f"Row {row + 1}, {end} end", xl.ISNUMBER(shares[row])
                roots.append(Root(label, wanted, p, *bracket, start, parts[0].sd))
        sheet.heading("Searching the mixture's own CDF for the ends of each interval")
        search = SecantSearch(sheet, roots, 18, 1e-11)
        below = [xl.NORM_DIST(search.guess, *part, True) for part in parts]
        cdfs = [mixed(shares[row], *below) for row in range(shares.height)]
        steps = search.table.rows // shares.height
        found = search.finish(search.table.column("CDF", lambda row: cdfs[row // steps]))
        return [found[::2], found[1::2]]


def _held(book: Book, name: str, prior: Estimate) -> Expr:
    headers = "weight", "mean", "sd"
    return book.held(f"{name}_prior", f"The {name} prior", xl.PP_NORMAL(*prior), headers)


def _step(sheet: Panel, name: str, label: str, quantity: Expr) -> Expr:
    return sheet.result(name, label, quantity, style.DETAILED)


def updated(prior: Estimate, trial: Estimate) -> Estimate:
    variance = xl.SUMSQ(trial.sd, prior.sd)
    return Estimate(
        trial.mean + (prior.mean - trial.mean) * trial.sd**2 / variance,
        trial.sd * prior.sd / xl.SQRT(variance),
    )


def log_evidence(prior: Estimate, trial: Estimate) -> Expr:
    variance = xl.SUMSQ(trial.sd, prior.sd)
    return -xl.LN(xl.SQRT(variance)) - (trial.mean - prior.mean) ** 2 / variance / 2


def share_after(weight: Expr, log_factor: Expr) -> Expr:
    """The weight of one of two parts, after evidence with this log Bayes factor in its favour."""
    odds = xl.LN((1 - weight) / weight) - log_factor
    return xl.IF(xl.OR(weight.eq(0), weight.eq(1)), weight, 1 / (1 + _exp(odds)))


def mixed(weight: Expr, *parts: Expr) -> Expr:
    return weight * parts[0] + (1 - weight) * parts[1]


def _exp(power: Expr) -> Expr:
    return xl.EXP(xl.MEDIAN(-600, power, 600))
