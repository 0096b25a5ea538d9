"""The ``geomdepth`` program: it finds the commands and turns errors into exit codes."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Sequence
from importlib.metadata import entry_points
from typing import Annotated

import typer

import geomdepth
from geomdepth.cli.bayes_point import bayes_point
from geomdepth.cli.check import check
from geomdepth.cli.depth import depth
from geomdepth.cli.median import median
from geomdepth.cli.output import ExitCode, notify
from geomdepth.cli.polytope import polytope
from geomdepth.errors import CertificateError, GeomDepthError, GeomDepthWarning, UndecidedError

_COMMANDS: dict[str, Callable[..., None]] = {
    "polytope": polytope,
    "depth": depth,
    "median": median,
    "bayes-point": bayes_point,
    "check": check,
}
_EXIT_CODES = {CertificateError: ExitCode.FAILED, UndecidedError: ExitCode.UNDECIDED}


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"geomdepth {geomdepth.__version__}")
        raise typer.Exit


def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Exact centroids and halfspace depths, with verified bounds."""


def _application(arguments: Sequence[str]) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_program)
    # Commands of other packages are slow to import, so load them only when they may be meant.
    if not arguments or arguments[0] not in _COMMANDS:
        for entry in entry_points(group="geomdepth.commands"):
            app.command(entry.name)(entry.load())
    for name, command in _COMMANDS.items():
        app.command(name)(command)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the program on ``arguments``, by default those of the process. It always exits."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    with warnings.catch_warnings():
        warnings.simplefilter("always", GeomDepthWarning)
        warnings.showwarning = lambda message, *_, **__: notify("note", message)
        try:
            _application(arguments)(arguments, prog_name="geomdepth")
        except GeomDepthError as error:
            notify("error", error)
            sys.exit(_EXIT_CODES.get(type(error), ExitCode.BAD_INPUT))
