"""The command lines that are timed, with a trial's data."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.processes import powerprior
from benchmarks.trials import DrawnTrial

_MOST_DATASETS = 30  # that the influence template has rows for
_MOST_DISCOUNTS = 21


def command_lines(t: DrawnTrial, folder: Path) -> Iterator[tuple[str, list[object]]]:
    """A label and the arguments. Later commands use the files that earlier ones write."""
    for template, options in _templates(t, folder).items():
        portable, addin = folder / f"{template}.xlsx", folder / f"{template}-addin.xlsx"
        new = ["new", template, *options, "--force", "-o"]
        yield f"new {template}", [*new, portable]
        yield f"new {template} --edition addin", [*new, addin, "--edition", "addin"]
        yield f"check ({template})", ["check", portable]
        yield f"refresh ({template})", ["refresh", portable, "--force"]
        yield f"share ({template})", ["share", addin, "--force"]
    yield "--help", ["--help"]
    yield "functions", ["functions"]
    for name in ("powerprior.xlam", "powerprior.oxt"):
        yield f"addin build ({name})", ["addin", "build", "--force", "-o", folder / name]
    yield "addin self-check", ["addin", "self-check", "--force", "-o", folder / "self-check.xlsx"]


def addin_editions(t: DrawnTrial, folder: Path) -> Iterator[tuple[str, Path]]:
    """Each template, and the file of its addin edition."""
    for template, options in _templates(t, folder).items():
        path = folder / f"{template}-addin.xlsx"
        powerprior("new", template, *options, "--edition", "addin", "--force", "-o", path)
        yield template, path


def _templates(t: DrawnTrial, folder: Path) -> dict[str, list[object]]:
    data = "--data", _study_file(t, folder / "all.csv", len(t.history))
    some = "--data", _study_file(t, folder / "some.csv", _MOST_DATASETS)
    discounts = "--discounts", ",".join(map(str, t.discounts[:_MOST_DISCOUNTS]))
    arms = "--n-control", t.size.planned, "--n-treated", 2 * t.size.planned
    return {
        "discount-grid": [*data, "--discounts", ",".join(map(str, t.discounts))],
        "influence": [*some, *discounts],
        "random-discount": [*data],
        "two-arm": [*data],
        "history": [*data],
        "effect-borrowing": [],
        "design": [*data, *arms, "--effect", t.size.effect],
        "check-your-understanding": [],
    }


def _study_file(t: DrawnTrial, path: Path, most: int) -> Path:
    rows = [f"Study {k},historical,control,{y},{n}" for k, (y, n) in enumerate(t.history[:most])]
    rows += [f"New,current,control,{t.y},{t.n}", f"New,current,treated,{t.y_treated},{t.n_treated}"]
    path.write_text("\n".join(["study,source,arm,events,total", *rows]))
    return path
