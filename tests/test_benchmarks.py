"""The benchmarks cover every function and template, and their jobs run. Nothing here is timed."""

import math

import numpy as np
import pytest
from click.testing import CliRunner

import powerprior as pp
from benchmarks.__main__ import main
from benchmarks.commands import command_lines
from benchmarks.jobs import every_function
from benchmarks.peers import peer_jobs
from benchmarks.trials import SMALL, DrawnTrial
from powerprior_udfs import FUNCTIONS, ErrorValue, rule_tables
from powerprior_workbooks.templates import TEMPLATES

TRIAL = DrawnTrial(SMALL, seed=(1,))
JOBS = {job.formula.name: job for job in every_function(TRIAL)}


def rows(value):
    """A result of either interface as rows of cells, with a header where it has headings."""
    match value:
        case pp.Mixture():
            return rows(value.table)
        case pp.Table():
            return [list(value), *np.column_stack(list(value.values())).tolist()]
        case pp.SampleSize():
            return [list(value.first._fields), *map(list, value)]
        case pp.Summary() | pp.Heterogeneity() | pp.Interval():
            return [list(value._fields), list(value)]
        case pp.Stopping():
            return [[*value.success, value.power], [*value.futility, value.futility.sum()]]
        case [["look", *_], *looks]:
            return [[row[3] for row in looks], [row[4] for row in looks]]
        case pp.Rule():
            return rule_tables.write_rule(value)
        case pp.AdaptivePrior():
            return rule_tables.write_adaptive_prior(value)
        case [list(), *_]:
            return [[math.nan if cell is ErrorValue.NA else cell for cell in row] for row in value]
    return np.reshape(value, (-1, 1)).tolist()


def test_every_function_has_a_job():
    assert list(JOBS) == list(FUNCTIONS)


@pytest.mark.parametrize("name", JOBS)
def test_a_job_s_formula_and_library_call_do_the_same_work(name):
    formula, library = JOBS[name]
    in_cell = formula.in_cell_layer()()
    if library is None:
        assert isinstance(in_cell, str)
    else:
        assert rows(in_cell) == [[*map(closely, row)] for row in rows(library())]


def closely(cell):
    return cell if isinstance(cell, str) else pytest.approx(cell, rel=1e-12, abs=0, nan_ok=True)


def test_every_template_is_built(tmp_path):
    built = {words[1] for _, words in command_lines(TRIAL, tmp_path) if words[0] == "new"}
    assert built == set(TEMPLATES)


def test_the_comparison_with_r_says_what_it_lacks(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = CliRunner().invoke(main, ["peers"])
    assert (result.exit_code, "needs Rscript" in result.output) == (0, True)


def test_every_job_for_a_peer_has_an_answer_here():
    for job in peer_jobs(TRIAL):
        assert 0 < job.formula.difference_from(0) <= 1
