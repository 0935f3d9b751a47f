"""The same jobs, on the same drawn inputs, in RBesT and BayesPPD.

Each side repeats a job and keeps its best time. `peers.R` has the peers' calls and settings.
"""

import json
import shutil
import subprocess
import timeit
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.formulas import PP, Call, SheetTable
from benchmarks.trials import DrawnTrial
from powerprior.design.counts import shared_boundary

_SCRIPT = Path(__file__).with_suffix(".R")
_BUDGET = 0.2  # seconds of repeats, for each input on each side
_VERSIONS = """
peers <- c("RBesT", "BayesPPD")
cat(paste("R", getRversion()), paste(peers, lapply(peers, packageDescription, fields = "Version")),
    sep = ", ")
if (length(find.package(peers, quiet = TRUE)) < 2) quit(status = 1)
"""


class PeerJob(NamedTuple):
    label: str
    goal: float | None  # how many times as fast as the peer
    formula: Call
    peer: str
    name: str  # in peers.R
    inputs: dict[str, Any]
    # The peers' own error: RBesT finds roots and integrals to 1.2e-4, and the ends of an interval
    # from 10,000 draws have a standard error of 0.002.
    tolerance: float = 2.5e-4
    trials: int | None = None  # fewer than all, where the peer takes seconds


class SideBySide(NamedTuple):
    peer_seconds: float
    seconds: float
    difference: float


def peer_versions() -> str | None:
    """None unless R and both packages are installed."""
    if not shutil.which("Rscript"):
        return None
    found = subprocess.run(["Rscript", "-e", _VERSIONS], capture_output=True, text=True)
    return None if found.returncode else found.stdout


def peer_jobs(t: DrawnTrial) -> list[PeerJob]:
    """`t` is a small trial: one historical study, and a robust prior of two components."""
    arms = {"treated": t.treated, "control": t.posterior}

    def summary_job(label: str, goal: float | None, **sampler: float) -> PeerJob:
        formula = PP.SUMMARY(PP.RANDOM_POSTERIOR(*t.data))
        inputs = dict(zip(("y", "n", "y_hist", "n_hist"), t.data, strict=True)) | sampler
        peer = "BayesPPD `two.grp.random.a0`"
        return PeerJob(label, goal, formula, peer, "summary", inputs, tolerance=0.01)

    def curve(controls: int, vague: SheetTable, prior: SheetTable, **sigma: float) -> dict:
        """In the order of PP_POWER's arguments."""
        treated = {"true_t": t.curve_t, "n_t": 2 * controls, "prior_t": vague}
        return treated | {"true_c": t.curve_c, "n_c": controls, "prior_c": prior} | sigma

    def curve_job(label: str, goal: float | None, name: str, inputs: dict) -> PeerJob:
        formula = PP.POWER(t.rule, *inputs.values())
        return PeerJob(label, goal, formula, "RBesT `oc2S`", name, inputs)

    return [
        # A slice that spans every discount needs almost no burn-in, and gives the same answer.
        summary_job("Random-discount summary", 25, slice_width=100, burn_in=10),
        summary_job("  with BayesPPD's defaults", None, slice_width=0.1, burn_in=250),
        PeerJob(
            "Mixture quantile",
            3,
            PP.QUANTILE(t.p, t.posterior),
            "RBesT `qmix`",
            "quantile",
            {"p": t.p, "control": t.posterior},
        ),
        PeerJob(
            "Two-arm probability",
            5,
            PP.PROB_GREATER(*arms.values()),
            "RBesT `pmixdiff`",
            "probability",
            arms,
        ),
        PeerJob(
            "Effect interval",
            25,
            PP.EFFECT_QUANTILE([0.025, 0.975], *arms.values()),
            "RBesT `qmixdiff`",
            "interval",
            arms,
        ),
        curve_job(
            "Binary power curve, 200 v 100", 400, "binary_curve", curve(100, t.flat, t.robust_prior)
        ),
        curve_job(
            "Binary power curve, 2000 v 1000",
            None,
            "binary_curve",
            curve(1000, t.flat, t.robust_prior),
        )._replace(trials=3),
        curve_job(
            "Normal power curve, 200 v 100",
            300,
            "normal_curve",
            curve(100, t.wide, t.robust_normal, sigma=t.sigma),
        ),
    ]


def compare(draws: Sequence[PeerJob]) -> Iterator[SideBySide]:
    """One job on each of its inputs. A time counts only if the two answers agree."""
    draws = draws[: draws[0].trials]
    asked = {"job": draws[0].name, "budget": _BUDGET, "inputs": [each.inputs for each in draws]}
    as_json = json.dumps(asked, default=lambda table: table.rows[1:])
    printed = subprocess.check_output(["Rscript", _SCRIPT], input=as_json, text=True)
    for job, theirs in zip(draws, json.loads(printed), strict=True):
        difference = job.formula.difference_from(theirs["answer"])
        if not difference <= job.tolerance:
            raise AssertionError(f"{job.peer} differs by {difference:.1e} on {job.inputs}.")
        yield SideBySide(theirs["seconds"], _fastest(job.formula), difference)


def _fastest(formula: Call) -> float:
    timer, times = timeit.Timer(formula.in_cell_layer(), setup=shared_boundary.cache_clear), []
    spent = 0.0
    while len(times) < 2 or spent < _BUDGET:
        times.append(timer.timeit(1))
        spent += times[-1]
    return min(times)
