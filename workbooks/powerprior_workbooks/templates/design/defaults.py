"""A design as the command line gives it, with a default wherever one is conventional."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from typing import Any

from powerprior.errors import PowerPriorError, WrongKind
from powerprior_udfs import FUNCTIONS
from powerprior_udfs.cells import CellError
from powerprior_workbooks.layout import Book
from powerprior_workbooks.sections import claims, plan
from powerprior_workbooks.sections.endpoints.base import GivenStudy, TrialEndpoint
from powerprior_workbooks.sections.given import Data, StudyFile
from powerprior_workbooks.sections.main_analysis import BorrowOptions
from powerprior_workbooks.sections.main_discount import map_prior

_EXAMPLE: dict[str, Any] = {"n_treated": 200, "n_control": 100, "effect": 0.15}
_EXAMPLE_NOTE = "No history given, so this is the worked example, with history 64/100."
_NEEDED = {
    "n_treated": "The size of the treated arm is missing. Add --n-treated PATIENTS.",
    "n_control": "The size of the control arm is missing. Add --n-control PATIENTS or, for a trial "
    "with one arm, --benchmark.",
    "effect": "The true effect is missing. Add --effect, such as 0.15 for a treated rate 15 points "
    "above the control's, or a ratio such as 0.7 for events over time.",
    "sd": "The SD of one patient's outcome is missing. Add --sd.",
    "accrual": "Say how long enrolment takes, in the unit of time of the data: add --accrual.",
    "follow_up": "Say how long the trial goes on after the last patient enters: add --follow-up.",
}
_FEWEST_AT_A_LOOK = 6  # a smaller number is more likely to be a count of looks


@dataclass(frozen=True)
class DesignPlan:
    """The options. Whether their values are allowed is left to the workbook's own rules."""

    outcome: TrialEndpoint
    history: Sequence[GivenStudy]
    borrowing: BorrowOptions
    n_treated: float
    effect: float
    n_control: float | None = None
    benchmark: float | None = None
    better: str | None = None
    claim: str | None = None
    margin: float | None = None
    threshold: float = claims.USUAL_THRESHOLD
    relevant: float | None = None
    relevant_threshold: float = 0.5
    prior: Sequence[float] = ()
    sd: float | None = None
    accrual: float | None = None
    follow_up: float = 1
    looks: Sequence[float] = ()
    futility: Sequence[float] = (0.5,)
    early_success: Sequence[float] = (1,)
    control_rate: float | None = None
    rate_range: Sequence[float] = ()
    power: float = 0.8
    cap: float | None = None
    doubt: float = 0.05
    endpoint_name: str | None = None

    @property
    def error_cap(self) -> float:
        """By default, twice what the threshold suggests."""
        return min(round(2 * (1 - self.threshold), 12), 0.5) if self.cap is None else self.cap

    def defaults(self, chosen: Container[str]) -> dict[str, object]:
        """The values that decide the answer, by option, apart from those that were chosen."""
        has_controls = self.benchmark is None
        deciding = {
            "better": "higher",
            "threshold": self.threshold,
            "relevant_threshold": None if self.relevant is None else self.relevant_threshold,
            "futility": self.futility[0] if self.looks else None,
            "effect": self.effect,
            "cap": self.error_cap,
            "power": self.power,
            "sd": self.sd,
            "control_rate": self.control_rate if has_controls else None,
        }
        found: dict[str, object] = {x: deciding[x] for x in deciding if x not in chosen}
        if has_controls and "rate_range" not in chosen:
            found["range"] = ",".join(map(str, self.rate_range))
        return found


def read_plan(
    book: Book,
    history: Sequence[GivenStudy] = (),
    data: Data | None = None,
    outcome: str | None = None,
    **options: Any,
) -> DesignPlan:
    borrowing, has_history = BorrowOptions.taken_from(options), bool(history or data)
    if book.layout.given is not None:  # every value is then read from the workbook
        endpoint = plan.endpoint_of(book, "binary")
        placeholders: dict[str, Any] = {"prior": (1, 1), "rate_range": (0, 1), **_EXAMPLE}
        return DesignPlan(endpoint, [GivenStudy(64, 100)], borrowing, **placeholders)
    if not has_history and "benchmark" not in options and outcome in (None, "binary"):
        book.notes.append(_EXAMPLE_NOTE)
        history, options = [GivenStudy(64, 100)], _EXAMPLE | options
    elif has_history or "benchmark" not in options:
        file = StudyFile(data, outcome)
        history, outcome = file.take("--history", history), file.outcome
        book.record_source(file.notes, file.provenance)
        if "benchmark" in options and file.names_its_controls:
            raise WrongKind(
                f"{file.name} holds control arms, but a trial with one arm borrows earlier "
                "patients on its own treatment. Leave out --data, or give those with --history."
            )
    elif borrowing != BorrowOptions():
        raise WrongKind(
            "There is no history to borrow. Add --history, or say nothing of borrowing."
        )
    endpoint = plan.endpoint_of(book, outcome or ("continuous" if "sd" in options else "binary"))
    _refuse_idle(endpoint, options)
    if options.get("claim") == "non-inferiority":
        options.setdefault("effect", int(endpoint.contrast == "ratio"))
    if endpoint.name == "rate" and "follow_up" not in options:
        book.notes.append("No --follow-up given, so each patient adds one unit of exposure.")
    _refuse_missing(endpoint, options, has_history=bool(history))
    return _completed(book, DesignPlan(endpoint, history, borrowing, **options))


def _refuse_idle(endpoint: TrialEndpoint, options: dict[str, Any]) -> None:
    two_arms, looks = "benchmark" not in options, "looks" in options
    for name, applies, where in (
        ("n_control", two_arms, "without --benchmark"),
        ("control_rate", two_arms, "without --benchmark"),
        ("sd", endpoint.name == "continuous", "to a continuous outcome"),
        ("accrual", endpoint.name == "survival", "with --outcome survival"),
        ("follow_up", endpoint.family == "rate", "to rates and survival"),
        ("futility", looks, "with --looks"),
        ("early_success", looks, "with --looks"),
        ("relevant_threshold", "relevant" in options, "with --relevant"),
    ):
        if name in options and not applies:
            raise WrongKind(f"--{name.replace('_', '-')} applies only {where}.")


def _refuse_missing(endpoint: TrialEndpoint, options: dict[str, Any], *, has_history: bool) -> None:
    is_needed = {
        "n_control": "benchmark" not in options,
        "sd": endpoint.name == "continuous" and not has_history,
        **dict.fromkeys(("accrual", "follow_up"), endpoint.name == "survival"),
    }
    for name, message in _NEEDED.items():
        if name not in options and is_needed.get(name, True):
            raise WrongKind(message)


def _completed(book: Book, given: DesignPlan) -> DesignPlan:
    endpoint, history, expected = given.outcome, given.history, given.benchmark
    if expected is None:
        expected = _pooled(given) if given.control_rate is None else given.control_rate
    sd = given.sd
    if sd is None and endpoint.name == "continuous":
        squares = sum((each.sd or 0) ** 2 * each.n for each in history)
        sd = float(f"{math.sqrt(abs(squares) / max(1, sum(each.n for each in history))):.4g}")
    size = 1 if endpoint.name == "continuous" else 1e6
    typical = history or [GivenStudy(expected * size, size, sd=sd)]
    prior = given.prior or endpoint.usual_prior(typical)
    given = replace(given, control_rate=expected, sd=sd, prior=prior, **_looks(given))
    if given.rate_range:
        return given
    try:
        ends = _plausible(given) if given.benchmark is None else _about_benchmark(given, expected)
    except (CellError, PowerPriorError) as error:
        book.refusal = f"These data give no default range, so add --range. {error}"
        ends = _about_benchmark(given, expected)
    low, high = _rounded_outwards(endpoint, min(*ends, expected), max(*ends, expected))
    return replace(given, rate_range=(min(low, expected), max(high, expected)))


def _pooled(given: DesignPlan) -> float:
    """History's own value, rounded."""
    name, history = given.outcome.name, given.history
    size = sum(each.n for each in history) or 1
    if name == "continuous":
        return float(f"{sum(each.y * each.n for each in history) / size:.4g}")
    rate = sum(each.y for each in history) / size
    if rate == 0 or (rate == 1 and name == "binary"):
        raise WrongKind("History's rate is 0% or 100%, so say what to expect: add --control-rate.")
    return round(rate, 3 if 0.01 < rate < 0.99 else 4) if name == "binary" else float(f"{rate:.3g}")


def _plausible(given: DesignPlan) -> list[float]:
    """The 95% interval of the MAP prior: where history says that a new study's value may lie."""
    endpoint, tau = given.outcome, given.borrowing.tau_scale
    tau = endpoint.usual_tau_scale(given.history) if tau is None else tau
    predictive = map_prior(endpoint, given.history, tau, given.prior)
    return [float(str(FUNCTIONS["PP_QUANTILE"](p, predictive))) for p in (0.025, 0.975)]


def _about_benchmark(given: DesignPlan, value: float) -> list[float]:
    """Half the effect each way, which is only for the charts."""
    if given.outcome.contrast == "ratio":
        return [value / 1.5, value * 1.5]
    reach = max(abs(given.effect), given.margin or 0) / 2 or 0.1
    return [value - reach, value + reach]


def _rounded_outwards(endpoint: TrialEndpoint, low: float, high: float) -> tuple[float, float]:
    def step(size: float) -> float:
        return float(10 ** math.floor(math.log10(max(size, 1e-9))))

    below = above = step((high - low) / 10)
    if endpoint.name == "binary":
        low, high = max(low, 0.0001), min(high, 0.9999)
        above = min(above, step(1 - high + 1e-12))
    if endpoint.name != "continuous":
        below = min(below, step(low))
    low, high = math.floor(low / below + 1e-6) * below, math.ceil(high / above - 1e-6) * above
    return round(low, 12), round(high, 12)


def _looks(given: DesignPlan) -> dict[str, Any]:
    """Shares of the planned size, without the final analysis, and a level of each kind for each."""
    if not given.looks:
        return {}
    final, looks = max(given.n_treated, 1), given.looks
    are_shares = max(looks) <= 1
    if not are_shares and (min(looks) < 1 or max(looks) < _FEWEST_AT_A_LOOK):
        raise WrongKind(
            "--looks takes shares of the planned size, such as 0.33,0.67, or else the treated "
            "patients at each look, such as 20,40. It is not the number of looks."
        )
    shares = [each if are_shares else each / final for each in looks]
    if len(shares) > 1 and shares[-1] == 1:
        shares.pop()
    found = {"looks": shares}
    for name, levels in (("futility", given.futility), ("early_success", given.early_success)):
        if len(levels) not in (1, len(shares)):
            raise WrongKind(
                f"--{name.replace('_', '-')} takes one level, or one for each interim look."
            )
        found[name] = [*levels] * (len(shares) // len(levels))
    return found
