"""The file arguments that the commands share, and what each kind of file means."""

from __future__ import annotations

from fractions import Fraction
from pathlib import Path
from typing import Annotated

import typer

from geomdepth.arithmetic.conversion import as_positive
from geomdepth.errors import InputError
from geomdepth.io.cdd import SUFFIXES, read_polytope
from geomdepth.io.tables import read_points
from geomdepth.polytope import Polytope

FileArgument = Annotated[
    Path, typer.Argument(metavar="FILE", help="An .ine or .ext polytope, or a table of points.")
]
ColumnsOption = Annotated[
    str | None,
    typer.Option(metavar="A,B", help="The table's columns to use, by name or number from 1."),
]
HullOption = Annotated[
    bool, typer.Option("--hull", help="Take a table as its convex hull, not as a sample.")
]
FullOption = Annotated[
    bool, typer.Option("--full", help="Print every vertex and facet, and every digit.")
]


def is_polytope_file(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def read_body(path: Path, columns: str | None, engine: str = "auto") -> Polytope:
    """The polytope in an .ine or .ext file, or the convex hull of a table."""
    if not is_polytope_file(path):
        return Polytope.from_vertices(read_points(path, columns), engine)
    if columns is not None:
        raise InputError(f"--columns applies to tables, and {path} is a polytope file")
    return read_polytope(path, engine)


def tolerance(text: str) -> Fraction:
    return as_positive(text, "--tol")
