"""A workbook's sentences and the console name every choice that decides the answer."""

import openpyxl
import pytest
from click.testing import CliRunner
from scipy import stats

from powerprior_cli.main import main
from support.stored import stored_values

ONE_ARM = "design --benchmark 0.3 --effect 0.2 --n-treated 41 --threshold 0.95 --cap 0.05"
MEANS = "--treated=-3,3,40 --current=-1,3,40 --history=-1,4,100 --history=0,4,100 --better lower"


@pytest.fixture
def new(tmp_path):
    def new(words):
        path = tmp_path / "book.xlsx"
        result = CliRunner().invoke(main, ["new", *words.split(), "-o", str(path), "--force"])
        assert result.exit_code == 0, result.output
        assumed = openpyxl.load_workbook(path, data_only=True)["Assumptions"]["A"]
        said = " ".join(cell.value for cell in assumed if cell.value)
        return {**stored_values(path), "printed": result.output, "assumptions": said}

    return new


def qualifies(size):
    needed = next(y for y in range(size + 1) if stats.beta.sf(0.3, 1 + y, 1 + size - y) > 0.95)
    error, power = stats.binom.sf(needed - 1, size, [0.3, 0.5])
    return error <= 0.05 and power >= 0.8


def test_a_size_is_given_though_no_run_of_twenty_qualifies(new):
    least = next(filter(qualifies, range(5, 100)))
    book = new(ONE_ARM)
    assert not qualifies(least + 1)
    assert f"is reached at {least} patients, but sizes beside that may fail" in book["size_line"]
    assert book["sizes_least"] == least
    assert "do not allow for dropout" in book["plan_sizes"]


def test_an_isolated_size_is_not_set_against_a_stable_one(new):
    design = "design --history 64/100 --n-treated 200 --n-control 100 --effect 0.15 --discount 0.5"
    line = new(f"{design} --cap 0.04 --range 0.55,0.7")["size_line"]
    assert "sizes beside that may fail" in line
    assert "against" not in line


def test_the_planned_size_counts_among_those_tried(new):
    book = new(f"{ONE_ARM} --looks 19")
    assert book["size_line"].endswith("The planned size has it.")
    assert book["try_line"].startswith(f"With 41 patients, the power is {book['power']:.1%}")
    assert "After 19 treated patients (46.3% of its size)" in book["plan_method"]


@pytest.mark.parametrize(
    ("words", "defaults"),
    [
        ("two-arm --treated 5/40 --current 18/40 --history 44/100", "--better higher --threshold"),
        (f"{ONE_ARM} --looks 19", "--better higher --futility 0.5 --power 0.8\n"),
        (f"two-arm {MEANS} --borrow robust-map", "--threshold 0.975 --tau-scale 1 --robust-weight"),
        (
            "design --history=5,8,40 --n-treated 30 --n-control 15 --effect 6 --better higher",
            "--threshold 0.975 --cap 0.05 --power 0.8 --sd 8.0 --control-rate 5.0 --range ",
        ),
    ],
)
def test_the_defaults_that_decide_are_printed(new, words, defaults):
    assert f"\nTaken by default: {defaults}" in new(words)["printed"]


def test_the_assumptions_are_those_of_the_main_analysis(new):
    book = new(f"two-arm {MEANS} --borrow robust-map --prior 0,100 --endpoint Pain")
    assert "studies to be exchangeable" in book["assumptions"]
    assert "overall mean has a normal prior with mean 0 and SD 100" in book["assumptions"]
    assert "vague part is Normal(mean -0.5, sd 4)." in book["assumptions"]
    assert "with a fixed discount in place of" in book["discount_tipping_line"]
    assert book["endpoint"] == "Pain"
    assert "exchangeable" not in new(f"two-arm {MEANS}")["assumptions"]


def test_the_plan_has_every_prior(new):
    plan = new("design --borrow robust-map")["plan_method"]
    assert "mean 0 and SD 2, on the logit scale. A robust prior's vague part is " in plan
    assert "Beta(alpha 1, beta 1). The trial" in plan


@pytest.mark.parametrize(("threshold", "verdict"), [(0.5, "is the same"), (0.95, "changes")])
def test_the_grids_conclusion_states_its_threshold(new, threshold, verdict):
    grid = f"discount-grid --current 15/41 --history 12/25 --benchmark 0.3 --threshold {threshold}"
    line = new(grid)["conclusion_line"]
    assert verdict in line
    assert f"a chance over {threshold:.0%}" in line
