"""The goals for studies that disagree, from the times of samplers in R or else 50 ms a cell."""

import numpy as np

from benchmarks.formulas import PP, Call, SheetTable
from benchmarks.trials import DrawnTrial

# The placebo arms of eight trials in ankylosing spondylitis, on which JAGS was timed.
_SPONDYLITIS = [23, 12, 19, 9, 39, 6, 9, 10], [107, 44, 51, 39, 139, 20, 78, 35]


def heterogeneous_goals(t: DrawnTrial) -> list[tuple[str, float, Call]]:
    """A label, the goal in seconds, and the formula."""
    rng = np.random.default_rng(t.n_hist + t.y_hist)

    def history(studies: int) -> tuple[list[int], list[int]]:
        """Arms of 50 to 300, whose logits scatter with an SD of 0.2."""
        sizes = rng.integers(50, 300, studies)
        odds = t.rate / (1 - t.rate) * np.exp(rng.normal(0, 0.2, studies))
        return rng.binomial(sizes, odds / (1 + odds)).tolist(), sizes.tolist()

    prior = SheetTable(PP.MAP_PRIOR(*history(8), 0.5))
    rates = SheetTable(PP.MAP_PRIOR(*history(8), 0.5, "rate", SheetTable(PP.NORMAL(0, 2))))
    return [
        ("MAP prior, 8 spondylitis arms", 10e-3, PP.MAP_PRIOR(*_SPONDYLITIS, 1)),
        ("  200 studies", 1.0, PP.MAP_PRIOR(*history(200), 0.5)),
        ("A MAP prior as 4 rows", 50e-3, PP.SIMPLIFY(prior, 4)),
        ("Predictive CDF, 101 counts", 50e-3, PP.PREDICTIVE_CDF([*range(101)], 100, prior)),
        ("ESS of a rate's MAP prior", 50e-3, PP.ESS(rates)),
        ("Separate discounts, 4 studies", 3.85e-3, PP.SEPARATE_POSTERIOR(*t.current, *history(4))),
        ("  20 studies", 21e-3, PP.SEPARATE_POSTERIOR(*t.current, *history(20))),
        ("  200 studies", 1.0, PP.SEPARATE_POSTERIOR(*t.current, *history(200))),
    ]
