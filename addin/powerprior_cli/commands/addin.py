"""`powerprior addin`: puts the `PP_` functions into Excel or LibreOffice."""

import importlib
from collections.abc import Callable
from pathlib import Path

import click

from powerprior.errors import PowerPriorError
from powerprior_addin.hosts import Host
from powerprior_cli.output import xlsx_path
from powerprior_workbooks.xlsx.files import save

_HOSTS = ("excel", "libreoffice")
_NO_HOST = (
    "Found neither Excel for Windows nor LibreOffice. Excel on a Mac or the web cannot call "
    "Python functions: use the portable workbooks (powerprior new), or install LibreOffice."
)

_host_option = click.option(
    "--host",
    type=click.Choice(_HOSTS, case_sensitive=False),
    help="The spreadsheet program. By default, each one that this machine has.",
)
_output_option = click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="The file to write."
)
_force_option = click.option("--force", is_flag=True, help="Replace the file if it exists.")


@click.group("addin")
def command() -> None:
    """Put the PP_ functions into Excel for Windows or LibreOffice."""


@command.command()
@_host_option
def install(host: str | None) -> None:
    """Install the add-in for this user, or bring it up to date."""
    _for_each(host, lambda each: each.install())


@command.command()
@_host_option
def uninstall(host: str | None) -> None:
    """Remove the add-in. Workbooks are left as they are."""
    _for_each(host, lambda each: each.uninstall())


@command.command()
@_host_option
def doctor(host: str | None) -> None:
    """Check each link between a cell and Python, and say how to fix it."""
    healthy = True
    for name in _chosen(host):
        click.echo(f"{name}:")
        for finding in _load(name).diagnose():
            click.echo(f"  {'ok' if finding.ok else 'FAIL':4}  {finding.link}: {finding.detail}")
            if not finding.ok:
                click.echo(f"        {finding.fix}")
                healthy = False
    if not healthy:
        raise SystemExit(1)


@command.command()
@_host_option
@_output_option
@_force_option
def build(host: str | None, output: Path | None, force: bool) -> None:
    """Write the add-in's file without installing it. This works on any system."""
    names = [host] if host else _HOSTS if output else _present() or _HOSTS
    hosts = [_load(name) for name in names]
    if output:
        suffixes = {Path(each.FILE_NAME).suffix: each for each in hosts}
        if output.suffix.lower() not in suffixes:
            raise click.ClickException(f"The name {output} must end in {' or '.join(suffixes)}.")
        hosts = [suffixes[output.suffix.lower()]]
    for each in hosts:
        _write(output or Path(each.FILE_NAME), each.build(), force)


@command.command("self-check")
@_output_option
@_force_option
def self_check(output: Path | None, force: bool) -> None:
    """Write a workbook that shows PASS or FAIL for each function, in either program."""
    from powerprior_addin.excel.self_check import self_check_workbook

    path = xlsx_path(output or Path("powerprior-self-check.xlsx"))
    _write(path, self_check_workbook(), force)


def _write(path: Path, content: bytes, force: bool) -> None:
    save(path, content, overwrite=force)
    click.echo(f"Wrote {path}")


def _for_each(host: str | None, action: Callable[[Host], str]) -> None:
    """One program's refusal does not keep the other from its turn."""
    refusals = []
    for name in _chosen(host):
        try:
            click.echo(action(_load(name)))
        except PowerPriorError as refusal:
            refusals.append(str(refusal))
    if refusals:
        raise click.ClickException("\n".join(refusals))


def _chosen(host: str | None) -> list[str]:
    names = [host] if host else _present()
    if not names:
        raise click.ClickException(_NO_HOST)
    return names


def _present() -> list[str]:
    return [name for name in _HOSTS if _load(name).is_present()]


def _load(name: str) -> Host:
    host: Host = importlib.import_module(f"powerprior_addin.{name}.host")
    return host
