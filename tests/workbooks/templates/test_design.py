import random
import re
import shlex
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from click.testing import CliRunner
from scipy import integrate, stats

from powerprior_cli.main import main
from powerprior_workbooks.checking import check
from powerprior_workbooks.sections.endpoints.base import GivenStudy
from powerprior_workbooks.templates import TEMPLATES
from support.templates import differences, example, live

DESIGN = TEMPLATES["design"]
VACCINE = Path(__file__).parents[2] / "data" / "vaccine.csv"
SMALL = {
    "discount": 0.5,
    "history": [GivenStudy(12, 40)],
    "n_treated": 14,
    "n_control": 9,
    "effect": 0.4,
}
NON_INFERIOR = {"claim": "non-inferiority", "margin": 0.2}

EDGES = [
    SMALL | {"n_treated": 1, "n_control": 1},  # no result succeeds
    SMALL | {"discount": 0, "robust_weight": 0, "rate_range": (0.0001, 0.9999)},
    SMALL | {"discount": 1, "robust_weight": 1, "control_rate": 0.6, "threshold": 0.6},
    SMALL
    | {
        "history": [GivenStudy(0, 60)],
        "control_rate": 0.01,
        "prior": (0.001, 0.001),
        "cap": 0.5,
        "rate_range": (0.005, 0.1),
    },
    SMALL
    | {"history": [GivenStudy(60, 60)], "control_rate": 0.99, "better": "lower", "effect": -0.99},
    SMALL | {"history": [GivenStudy(300_000, 1_000_000)], "discount_prior": (0.5, 0.5)},
    SMALL | NON_INFERIOR | {"margin": 0.3, "effect": 0},  # a treated rate of just 0
    SMALL | NON_INFERIOR | {"margin": 0.7, "better": "lower", "effect": 0},  # and of just 1
    SMALL | {"history": [GivenStudy(0, 0), GivenStudy(3, 10)], "n_treated": 600, "n_control": 300},
]


def seeded_options(generator):
    rate, sign = generator.uniform(0.3, 0.7), generator.choice([1, -1])
    totals = [generator.randint(20, 400) for _ in range(generator.randint(1, 4))]
    claim = generator.choice([{}, NON_INFERIOR, {"claim": "superiority", "margin": 0.03}])
    return claim | {
        "history": [
            GivenStudy(round(total * generator.gauss(rate, 0.03)), total) for total in totals
        ],
        "n_treated": generator.randint(10, 150),
        "n_control": generator.randint(10, 90),
        "better": "higher" if sign > 0 else "lower",
        "effect": sign * generator.uniform(0.15, 0.25),
        "threshold": generator.choice([0.8, 0.95, 0.975]),
        "discount": round(generator.random(), 2),
        "discount_prior": (generator.uniform(0.5, 4), generator.uniform(0.5, 4)),
        "robust_weight": generator.random(),
        "prior": generator.choice([(1, 1), (0.5, 0.5), (2, 3)]),
        "control_rate": rate,
    }


def new(words):
    return CliRunner().invoke(main, ["new", "design", *shlex.split(words)])


@pytest.fixture
def book(office):
    with live(office, "design") as book:
        yield book


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_stored_example_has_the_type_one_error_that_rbest_finds():
    values = DESIGN.build(discount=0.5, rate_range=(0.5, 0.75)).values
    row = values["true_rates"].index(0.7)
    assert values["errors_fixed"][row] == pytest.approx(0.0418639679749356, abs=1e-9)


@pytest.mark.parametrize(
    ("better", "claim", "shift", "effect"),
    [
        ("higher", "superiority", 0.1, 0.4),
        ("higher", "non-inferiority", -0.1, 0.3),
        ("lower", "superiority", -0.1, -0.25),
        ("lower", "non-inferiority", 0.1, -0.2),
    ],
)
def test_a_small_design_agrees_with_trying_every_result(better, claim, shift, effect):
    def succeeds(treated, control):
        below = integrate.quad(
            lambda rate: (
                stats.beta.pdf(rate, 7 + control, 24 - control)
                * stats.beta.cdf(rate + shift, 1 + treated, 15 - treated)
            ),
            0,
            1,
            epsabs=1e-5,
        )[0]
        return (below if better == "lower" else 1 - below) > 0.8

    wins = np.array(
        [[succeeds(treated, control) for treated in range(15)] for control in range(10)]
    )
    options = {"better": better, "claim": claim, "margin": 0.1, "effect": effect, "threshold": 0.8}
    values = DESIGN.build(**SMALL | options).values
    edge = min if better == "higher" else max
    assert values["needed_fixed"] == [edge(np.flatnonzero(row), default="none") for row in wins]
    for name, treated_rate in (("type_1_error", 0.3 + shift), ("power", 0.3 + effect)):
        chance = (
            stats.binom.pmf(range(10), 9, 0.3) @ wins @ stats.binom.pmf(range(15), 14, treated_rate)
        )
        assert values[name] == pytest.approx(chance, abs=1e-12)
    errors = {
        rate: stats.binom.pmf(range(10), 9, rate)
        @ wins
        @ stats.binom.pmf(range(15), 14, rate + shift)
        for rate in values["grid_rates"]
        if 0 <= rate + shift <= 1
    }
    assert values["worst_error"] == pytest.approx(max(errors.values()), abs=1e-9)
    assert errors[values["worst_rate"]] == pytest.approx(max(errors.values()), abs=1e-8)
    assert ("at least" if better == "higher" else "at most") in values["decisions"][5]


@pytest.mark.parametrize(
    "options", [*(seeded_options(random.Random(seed)) for seed in range(3)), *EDGES]
)
def test_libreoffice_agrees_with_the_library_and_the_addin_edition(office, options):
    with live(office, "design", **options) as book:
        assert book.differences() == []
        assert book.failed_checks() == {}
        assert [place for place in book.errors() if place[0] != "Chart data"] == []
        assert book["answer"].startswith("If history counts at")


def test_a_large_trial_sums_only_the_control_counts_that_can_occur(office):
    options = SMALL | {"n_treated": 30, "n_control": 600, "rate_range": (0.001, 0.999)}
    with live(office, "design", **options) as book:
        assert any("):INDEX(boundary_fixed" in each.text for each in book.layout.formulas())
        assert book.differences() == []


def test_the_true_rates_and_the_effect_stay_live(book):
    generator = random.Random(1)
    for _ in range(2):
        low, rate, high = sorted(generator.uniform(0.001, 0.999) for _ in range(3))
        effect = generator.uniform(0, 1 - rate)
        book.given(range_low=low, control_rate=rate, range_high=high, true_effect=effect)
        assert book.differences(may_withhold=True) == []
        assert book["answer"].startswith("If history counts at")


def test_an_impossible_treated_rate_is_a_blank_and_a_gap_in_the_chart(book):
    book.given(range_low=0.45, range_high=0.95)
    assert [power is None for power in book["powers_fixed"]] == [False] * 9 + [True] * 2
    assert str(book["plot_powers_fixed"][-1]) == "#N/A"


def numbers(book, *names):
    cells = [cell for name in names for cell in np.ravel(np.array(book[name], object))]
    return [cell for cell in cells if isinstance(cell, float)]


SIZES = ("sizes_total", "sizes_error", "found_alone_n_treated", "found_alone_power")
LIMIT = ("largest_discount", "found_discount")
BOUNDARIES = ("powers", "worst_errors", "errors_alone", "needed_robust", "boundary_random")


def test_a_change_to_any_locked_input_withholds_everything_stored(book):
    changes = {
        "hist_events": [65],
        "hist_total": [101],
        "n_treated": 201,
        "n_control": 99,
        "threshold": 0.97500001,
        "chosen_discount": 0.4,
        "discount_alpha": 2,
        "discount_beta": 2,
        "robust_weight": 0.5,
        "prior_alpha": 0.5,
        "prior_beta": 0.5,
    }
    for name, value in changes.items():
        was = book[name]
        book.given(**{name: value})
        assert numbers(book, *BOUNDARIES, *SIZES, *LIMIT, "plot_errors_fixed") == [], name
        assert set(book["decisions"]) == {book["size_line"]} == {None}
        for line in ("answer", "decision_note", "plan_characteristics"):
            assert book[line].startswith("Withheld: the decision boundaries were stored for")
        assert book.given(**{name: was})["answer"] == example("design").values["answer"]
    assert "“Treated patients” = 200. Put that back" in book.given(n_treated=300)["answer"]


@pytest.mark.parametrize(
    "change", [{"better": "Lower"}, {"claim": "Superiority by a margin"}, {"margin": 0.1}]
)
def test_so_does_a_change_of_direction_claim_or_margin(office, change):
    with live(office, "design", **SMALL | NON_INFERIOR) as book:
        book.given(**change, true_effect=-0.1 if "better" in change else 0.4)
        assert book["answer"].startswith("Withheld")
        assert numbers(book, *BOUNDARIES, *SIZES, *LIMIT) == []


@pytest.mark.parametrize(
    ("change", "gone", "kept", "line"),
    [
        ({"control_rate": 0.6}, SIZES, LIMIT, "size_line"),
        ({"true_effect": 0.1}, SIZES, LIMIT, "size_line"),
        ({"power_wanted": 0.9}, SIZES, LIMIT, "plan_sizes"),
        ({"range_low": 0.5}, (*LIMIT, *SIZES), (), "limit_line"),
        ({"range_high": 0.7}, (*LIMIT, *SIZES), (), "size_line"),
        ({"error_cap": 0.1}, (*LIMIT, *SIZES), (), "limit_line"),
    ],
)
def test_a_live_input_withholds_only_what_was_stored_for_it(book, change, gone, kept, line):
    book.given(**change)
    assert numbers(book, *gone) == []
    assert all(numbers(book, name) for name in (*kept, *BOUNDARIES))
    assert book[line].startswith("Withheld")


def test_the_command_in_a_changed_workbook_makes_the_one_that_it_needs(book, folder):
    book.given(hist_events=[30, 5], hist_total=[50, 9], n_control=40, better="Lower")
    book.given(true_effect=-0.25, claim="Non-inferiority", margin=0.05, prior_beta=0.5)
    assert new(book["remake_command"].removeprefix("powerprior new design")).exit_code == 0
    remade = openpyxl.load_workbook("redesign.xlsx", data_only=True)["Stored inputs"]
    area = book.layout.names["inputs_then"]
    assert [remade.cell(*place).value for place in area.places()] == book["inputs_now"]


def test_the_addin_edition_follows_a_new_design(office):
    with live(office, "design", "addin", **SMALL) as book:
        book.given(n_control=6, hist_events=[12, 5], hist_total=[40, 9], threshold=0.9)
        assert book.differences() == []
        assert len(numbers(book, "decision_counts")) == 7
        assert book["decision_note"].startswith("The trial succeeds if")
        # Calc does not spill, so its boundaries keep the length that they were made with.
        assert book.given(n_control=30).differences(may_withhold=True) == []
        assert book["decision_note"].startswith("The table stops at 9 control events")


def test_a_search_with_no_answer_says_so():
    strict = DESIGN.build(**SMALL, cap=0.0001).values
    assert strict["largest_discount"] == "none"
    assert strict["limit_line"].startswith("Even with no borrowing")
    lopsided = DESIGN.build(**SMALL | {"n_treated": 5000, "n_control": 2}).values
    assert lopsided["sizes_total"] == ["not found"] * 2
    assert lopsided["plan_sizes"].endswith("Nor was one without borrowing.")


@pytest.mark.parametrize("edition", ["portable", "addin"])
def test_a_size_that_succeeds_on_its_priors_alone_is_not_reported(edition):
    # One treated patient with no event meets the rule, whether or not the claim is true.
    rare = {
        "history": [GivenStudy(10, 1000)],
        "n_treated": 300,
        "n_control": 100,
        "better": "lower",
    }
    claim = {"claim": "non-inferiority", "margin": 0.02, "prior": (0.0001, 0.0001)}
    values = DESIGN.build(edition, **rare, **claim).values
    assert all(size == "not found" or size > 300 for size in values["sizes_treated"])
    assert "1 treated" not in values["plan_sizes"] + values["size_line"]
    assert differences(DESIGN, values) == []


def worst_type_one_error(n_treated, n_control, alpha, beta, rates):
    """By enumeration, for superiority at 0.975 with a flat prior on the treated rate."""
    grid = (np.arange(4000) + 0.5) / 4000
    treated, control = np.arange(n_treated + 1)[:, None], np.arange(n_control + 1)[:, None]
    above = stats.beta.sf(grid, 1 + treated, 1 + n_treated - treated)
    wins = (
        above @ stats.beta.pdf(grid, alpha + control, beta + n_control - control).T / 4000 > 0.975
    )
    return max(
        stats.binom.pmf(treated.T[0], n_treated, p)
        @ wins
        @ stats.binom.pmf(control.T[0], n_control, p)
        for p in rates
    )


@pytest.mark.parametrize(("discount", "found"), [(0.5, [True, False]), (0.005, [True, True])])
def test_every_size_that_is_given_meets_the_cap_over_the_whole_range(discount, found):
    spondylitis = {
        "history": [GivenStudy(127, 513)],
        "n_treated": 24,
        "n_control": 6,
        "effect": 0.35,
    }
    values = DESIGN.build(**spondylitis, discount=discount, rate_range=(0.05, 0.5)).values
    assert [isinstance(size, float) for size in values["sizes_treated"]] == found
    for row, weight in enumerate([0, discount][: sum(found)]):
        sizes = int(values["sizes_treated"][row]), int(values["sizes_control"][row])
        worst = worst_type_one_error(
            *sizes, 1 + 127 * weight, 1 + 386 * weight, np.linspace(0.05, 0.5, 41)
        )
        assert values["sizes_error"][row] == pytest.approx(worst, abs=1e-9)
        assert worst <= 0.05
    assert f"takes {sizes[0]} treated and {sizes[1]} control" in values["size_line"]


def test_the_default_range_reaches_close_to_zero_for_a_rare_event():
    values = DESIGN.build(
        history=[GivenStudy(2, 400)], n_treated=30, n_control=150, effect=0.2
    ).values
    # The exact 95% interval of 2 in 400 is 0.06% to 1.8%, and a new study may differ from it.
    assert 0 < values["range_low"] <= 0.002
    assert 0.018 < values["range_high"] < 0.1


def test_the_default_range_is_about_what_earlier_studies_found(folder):
    trials = VACCINE.with_name("trials.csv")  # their placebo rates run from 11.5% to 37%
    result = new(f"--data '{trials}' --where dataset=AS --n-treated 24 --n-control 6 --effect 0.35")
    low, high = re.search(r"control rates of (\d+)% and (\d+)%", result.stdout).groups()
    assert 8 <= int(low) <= 15
    assert 37 <= int(high) <= 47


def test_warnings_come_and_go(book):
    assert book["spacing_warning"] is None
    wide = DESIGN.build(**SMALL | {"n_control": 600, "rate_range": (0.01, 0.99)}).values
    assert "a peak could lie between" in wide["spacing_warning"]


def test_check_accepts_withheld_results_but_not_a_forged_record(book, tmp_path):
    path = tmp_path / "back.xlsx"
    book.given(control_rate=0.6, error_cap=0.1).book.save(path)
    assert check(path).problems == []
    then = book["inputs_then"]
    then[book["input_labels"].index("Discount")] = 0.9
    book.given(chosen_discount=0.9, inputs_then=then).book.save(path)
    problems = "\n".join(check(path).problems)
    assert "its fixed number was overwritten with 0.9" in problems
    assert "(type_1_errors) shows" in problems


def test_a_study_file_gives_its_historical_controls(folder):
    result = new(f"--data '{VACCINE}' --n-treated 60 --n-control 30 --effect 0.2")
    assert "only the historical control rows of vaccine.csv" in result.stdout
    assert "the true control rate is 75.4%" in result.stdout  # 932 of 1236


def test_a_study_named_like_a_formula_stays_text(folder):
    Path("s.csv").write_text("study,source,events,total\n=1+1,historical,5,19\n")
    assert (
        new("--data s.csv --n-treated 9 --n-control 9 --effect 0.5 --endpoint =2+2").exit_code == 0
    )
    cells = [cell for row in openpyxl.load_workbook("design.xlsx")["Design"] for cell in row]
    assert [cell.data_type for cell in cells if cell.value in ("=1+1", "=2+2")] == ["s", "s"]


@pytest.mark.parametrize("edition", ["portable", "addin"])
@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--history 5/9 --n-control 9 --effect 0.2", "Add --n-treated"),
        ("--history 5/9 --n-treated 9 --n-control 9", "Add --effect"),
        ("--history 0/9 --n-treated 9 --n-control 9 --effect 0.2", "add --control-rate"),
        ("--history 50/40 --n-treated 9 --n-control 9 --effect 0.2", "no more than the patients"),
        ("--n-control 100000", "Control patients must be a whole number from 1 to 5,000"),
        ("--n-control 7.5", "Control patients must be a whole number"),
        ("--discount 50", "must be a number from 0 to 1"),
        ("--better lower", "The true effect must make the claim true"),
        ("--effect 0.5", "The true effect must give a treated rate from 0 to 1"),
        ("--range 0.1,0.2", "must be within the plausible range"),
        ("--range 0.7,0.6", "must be above the lowest"),
        ("--margin 0.1", "add --claim"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(folder, edition, words, message):
    result = new(f"{words} --edition {edition}")
    assert (result.exit_code, list(folder.iterdir())) == (1, [])
    assert message in result.stderr
