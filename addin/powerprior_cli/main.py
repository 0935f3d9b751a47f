"""The `powerprior` command: finds the subcommands and turns failures into one clear line."""

import atexit
import gc
import importlib
import io
import pkgutil
import sys
from collections import Counter
from typing import Any

import click

from powerprior.errors import PowerPriorError
from powerprior.version import VERSION
from powerprior_cli import commands


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def main(self, *args: Any, **options: Any) -> Any:
        # On Windows click expands wildcards, and would read trial1.xlsx for trial[1].xlsx.
        options["windows_expand_args"] = False
        return super().main(*args, **options)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        _refuse_repeated_options(self, ctx.info_name, None, args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except PowerPriorError as error:
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            error.__traceback__ = None  # its frames hold the memory that printing needs
            raise click.ClickException("There is not enough memory. No file was changed.") from None
        except BrokenPipeError:
            raise  # click ends quietly when a pager closes the pipe
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error


def _refuse_repeated_options(
    command: click.Command, name: str | None, parent: click.Context | None, args: list[str]
) -> None:
    """click would keep the last value in silence. Other mistakes are left for it to report."""
    ctx = click.Context(command, parent, name, resilient_parsing=True, **command.context_settings)
    _, rest, given = command.make_parser(ctx).parse_args(list(args))
    for option, times in Counter(given).items():
        if (
            times > 1
            and isinstance(option, click.Option)
            and not (option.multiple or option.is_flag)
        ):
            ctx.fail(f"{'/'.join(option.opts)} takes one value, but was given {times} times.")
    if isinstance(command, click.Group) and rest and (inner := command.get_command(ctx, rest[0])):
        _refuse_repeated_options(inner, rest[0], ctx, rest[1:])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="powerprior")
def main() -> None:
    """Borrow historical controls in clinical trials with power priors."""
    # A workbook is a great many objects that stay in use, so searching them for garbage is waste.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a pipe or a file its code page, which may not hold a study's name.
            stream.reconfigure(
                encoding=None if stream.isatty() else "utf-8", errors="backslashreplace"
            )
