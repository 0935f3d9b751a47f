"""Runs the benchmarks and prints their tables as Markdown."""

import secrets
import tempfile
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path

import click
import numpy as np

from benchmarks import interfaces
from benchmarks.commands import addin_editions, command_lines
from benchmarks.editions import calls_made
from benchmarks.goals import goals, growing
from benchmarks.jobs import every_function
from benchmarks.large_books import large_book
from benchmarks.peers import compare, peer_jobs, peer_versions
from benchmarks.processes import powerprior
from benchmarks.trials import LARGE, SMALL, DrawnTrial, InputSize
from support.office import running_office

SIZES = {"small": SMALL, "large": LARGE}
DRAWS = 9


def goal_rows(seed: int) -> Iterator[list[str]]:
    yield ["Job", "Cell layer", "Goal", "Peak memory", "Plain scipy", "Largest difference"]
    for draws in zip(*map(goals, _trials(SMALL, seed)), strict=True):
        label, goal, formula, baseline = draws[0]
        peak = _size(interfaces.peak_bytes(formula))
        row = [label, _time(interfaces.cell_layer([each.formula for each in draws])), _time(goal)]
        if baseline is None:
            yield [*row, peak, "", ""]
            continue
        results = []
        seconds = interfaces.median_seconds([lambda: results.append(baseline())])  # noqa: B023
        yield [*row, peak, _time(seconds), f"{formula.difference_from(results[0]):.0e}"]


def peer_rows(seed: int) -> Iterator[list[str]]:
    if not (versions := peer_versions()):
        click.echo("Skipped: this needs Rscript on the path, with RBesT and BayesPPD installed.")
        return
    click.echo(f"{versions}\n")
    yield ["Job", "Peer", "Its time", "Cell layer", "Ratio", "Range", "Goal", "Largest difference"]
    for draws in zip(*map(peer_jobs, _trials(SMALL, seed)), strict=True):
        theirs, ours, differences = np.array(list(compare(draws))).T
        least, median, most = map(_ratio, np.quantile(theirs / ours, [0, 0.5, 1]))
        job, times = draws[0], (_time(np.median(each)) for each in (theirs, ours))
        ratios = median, f"{least} to {most}", _ratio(job.goal) if job.goal else ""
        yield [job.label, job.peer, *times, *ratios, f"{differences.max():.0e}"]


def function_rows(seed: int) -> Iterator[list[str]]:
    paths = "Library", "Cell layer", "LibreOffice", "`eval`"
    yield ["Function", "Input", *paths, "Peak memory"]
    with running_office() as office, office.open() as scratch:
        calc = interfaces.Calc(office, scratch)
        for label, size in SIZES.items():
            for jobs in zip(*map(every_function, _trials(size, seed)), strict=True):
                formulas, calls = zip(*jobs, strict=True)
                peak = interfaces.peak_bytes(formulas[0])
                times = (
                    calls[0] and interfaces.median_seconds(calls),
                    interfaces.cell_layer(formulas),
                    calc.seconds(formulas),
                    interfaces.command_line(formulas[0]),
                )
                yield [formulas[0].name, label, *map(_time, times), _size(peak)]
        yield ["10,000 scalar cells", "", "", "", _time(calc.column_seconds(10_000)), "", ""]


def com_rows(seed: int) -> Iterator[list[str]]:
    yield ["Function", "Input", "Cell layer", "Over COM"]
    jobs = [
        (label, [job.formula for job in draws])
        for label, size in SIZES.items()
        for draws in zip(*map(every_function, _trials(size, seed)), strict=True)
    ]
    times = interfaces.over_com([formulas for _, formulas in jobs])
    for (label, formulas), seconds in zip(jobs, times, strict=True):
        yield [formulas[0].name, label, _time(interfaces.cell_layer(formulas)), _time(seconds)]


def command_rows(seed: int) -> Iterator[list[str]]:
    yield ["Command", "Small", "Peak memory", "Large", "Peak memory"]
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        lines = (
            command_lines(_trials(size, seed)[0], Path(folder))
            for size, folder in ((SMALL, small), (LARGE, large))
        )
        for both in zip(*lines, strict=True):
            costs = [powerprior(*arguments) for _, arguments in both]
            shown = [text for each in costs for text in (_time(each[0]), _size(each[1]))]
            yield [f"`{both[0][0]}`", *shown]


def edition_rows(seed: int) -> Iterator[list[str]]:
    def cost(path: Path) -> list[str]:
        calls = calls_made(path)
        seconds = interfaces.median_seconds([lambda: [call() for call in calls]] * 3)
        return [f"{len(calls):,}", _time(seconds)]

    yield ["Addin edition", "Calls, small", "Cell layer", "Calls, large", "Cell layer"]
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        books = (
            addin_editions(_trials(size, seed)[0], Path(folder))
            for size, folder in ((SMALL, small), (LARGE, large))
        )
        for (template, few), (_, many) in zip(*books, strict=True):
            yield [f"`{template}`", *cost(few), *cost(many)]


def memory_rows(seed: int) -> Iterator[list[str]]:
    yield ["`share` of", "Saved results", "Unpacked", "Time", "Peak memory", "Times its size"]
    for has_formulas, is_calculated in product((False, True), (True, False)):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "large.xlsx")
            size = large_book(path, seed, has_formulas=has_formulas, is_calculated=is_calculated)
            seconds, peak = powerprior("share", path)
        kind = "Data, with a formula in each row" if has_formulas else "Data"
        costs = _size(size), _time(seconds), _size(peak), f"{peak / size:.1f}"
        yield [kind, "yes" if is_calculated else "no", *costs]


def growth_rows(seed: int) -> Iterator[list[str]]:
    yield ["More of", "1,000", "10,000", "Time grows", "Memory grows"]
    trials = _trials(SMALL, seed)
    few, many = ([growing(trial, count) for trial in trials] for count in (1_000, 10_000))
    for label in few[0]:
        peaks = [interfaces.peak_bytes(jobs[0][label]) for jobs in (few, many)]
        times = [interfaces.cell_layer([each[label] for each in jobs]) for jobs in (few, many)]
        yield [label, *map(_time, times), *(f"{b / a:.1f}×" for a, b in (times, peaks))]


TABLES = {
    "goals": goal_rows,
    "peers": peer_rows,
    "functions": function_rows,
    "com": com_rows,
    "commands": command_rows,
    "editions": edition_rows,
    "memory": memory_rows,
    "growth": growth_rows,
}


@click.command()
@click.argument("tables", nargs=-1, type=click.Choice(list(TABLES)))
@click.option("--seed", type=int, default=lambda: secrets.randbelow(10_000), help="Default: new.")
def main(tables: Iterable[str], seed: int) -> None:
    """Time powerprior. With no table named, all are run."""
    click.echo(f"Seed {seed}")
    for name in tables or TABLES:
        click.echo(f"\n## {name.capitalize()}\n")
        for place, row in enumerate(TABLES[name](seed)):
            click.echo(f"| {' | '.join(row)} |")
            if place == 0:
                click.echo("|---" * len(row) + "|")


def _trials(size: InputSize, seed: int) -> list[DrawnTrial]:
    return [DrawnTrial(size, (seed, draw)) for draw in range(DRAWS)]


def _ratio(times: float) -> str:
    return f"{float(f'{times:.3g}' if times >= 100 else f'{times:.2g}'):,g}×"


def _time(seconds: float | None) -> str:
    if seconds is None:
        return ""
    value, unit = (seconds, "s") if seconds >= 0.1 else (seconds * 1000, "ms")
    return f"{float(f'{value:.2g}'):g} {unit}"


def _size(size: int) -> str:
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else "< 1 MB"


if __name__ == "__main__":
    main()
