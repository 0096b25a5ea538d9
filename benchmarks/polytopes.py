"""Vertices, facets, volume and centroid from raw input, beside Normaliz and Sage.

Normaliz gives the volume alone, on one thread. Sage gives the centroid, in a process of its own
that is stopped after ``SAGE_SECONDS``.
"""

from __future__ import annotations

import json
import math
import subprocess
import sys
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

import geomdepth as gd
from benchmarks.inputs import on_sphere
from benchmarks.timing import print_table, timed

SAGE_SECONDS = 15
ROUNDS = 7

_SAGE = """
import json, signal, sys, time
from sage.all__sagemath_polyhedra import QQ, Polyhedron
kind, rows, seconds = json.load(sys.stdin)
Polyhedron(vertices=[[0, 0], [1, 0], [0, 1]], base_ring=QQ).centroid()
signal.signal(signal.SIGALRM, signal.SIG_DFL)
signal.alarm(seconds)
start = time.perf_counter()
centroid = Polyhedron(**{kind: rows}, base_ring=QQ).centroid()
print(time.perf_counter() - start, *centroid)
"""


class Case(NamedTuple):
    """``rows`` are vertices, or for ``kind="ieqs"`` rows ``(b, a)`` with ``b + a . x >= 0``."""

    name: str
    kind: str
    rows: list[list[int]]


def _near_sphere(count: int, dim: int) -> Case:
    rows = np.rint(1000 * on_sphere(count, dim, seed=dim)).astype(int).tolist()
    return Case(f"{count:,} points near a sphere, d = {dim}", "vertices", rows)


def _cube(dim: int) -> list[list[int]]:
    return [[1, *(sign * (i == j) for j in range(dim))] for i in range(dim) for sign in (1, -1)]


def _birkhoff(n: int) -> list[list[int]]:
    cells = list(product(range(n - 1), repeat=2))
    rows = [[0, *(int(cell == other) for other in cells)] for cell in cells]
    rows += [[1, *(-(cell[axis] == i) for cell in cells)] for axis in (0, 1) for i in range(n - 1)]
    return [*rows, [2 - n] + [1] * len(cells)]


def _version_space(dim: int, count: int) -> list[list[int]]:
    """Random halfspaces through 0, each turned to hold one hidden point."""
    random = np.random.default_rng(dim)
    normals, hidden = random.integers(-100, 101, (count, dim)), random.normal(size=dim)
    normals *= np.where(normals @ hidden > 0, 1, -1)[:, None]
    return _cube(dim) + [[0, *row] for row in normals.tolist()]


def cases() -> list[Case]:
    return [
        Case("cube, d = 8", "ieqs", _cube(8)),
        Case("Birkhoff B5", "ieqs", _birkhoff(5)),
        _near_sphere(1_000, 3),
        _near_sphere(200, 4),
        _near_sphere(50, 6),
        Case("cube cut by 200 halfspaces, d = 6", "ieqs", _version_space(6, 200)),
    ]


def ours(case: Case) -> gd.Polytope:
    if case.kind == "vertices":
        body = gd.Polytope.from_vertices(case.rows)
    else:
        normals = [[-a for a in row[1:]] for row in case.rows]
        body = gd.Polytope.from_inequalities(normals, [row[0] for row in case.rows])
    _ = body.vertices, body.facets, body.volume, body.centroid
    return body


def normaliz_volume(case: Case) -> Fraction:
    import PyNormaliz

    PyNormaliz.NmzSetNumberOfNormalizThreads(1)
    if case.kind == "vertices":
        cone = PyNormaliz.Cone(polytope=case.rows)
    else:
        cone = PyNormaliz.Cone(inhom_inequalities=[[*row[1:], row[0]] for row in case.rows])
    dim = len(case.rows[0]) - (case.kind == "ieqs")
    volume = cone.Volume()  # An integer, or a numerator and a denominator.
    return Fraction(*(volume if isinstance(volume, list) else [volume])) / math.factorial(dim)


def sage_centroid(case: Case) -> tuple[float, tuple[Fraction, ...]] | None:
    request = json.dumps([case.kind, case.rows, SAGE_SECONDS])
    run = subprocess.run(
        [sys.executable, "-c", _SAGE], input=request, text=True, capture_output=True
    )
    if run.returncode < 0:
        return None
    if run.returncode:
        raise SystemExit(run.stderr)
    seconds, *centroid = run.stdout.split()
    return float(seconds), gd.exact(centroid)


def _rows(ratios: list[float]) -> Iterator[list[object]]:
    for case in cases():
        seconds = normaliz_seconds = math.inf
        for _ in range(ROUNDS):  # In turns, so that a slow spell of the machine falls on both.
            our_time, body = timed(partial(ours, case))
            their_time, volume = timed(partial(normaliz_volume, case))
            seconds, normaliz_seconds = min(seconds, our_time), min(normaliz_seconds, their_time)
        sage = sage_centroid(case)
        ratios.append(seconds / normaliz_seconds)
        is_equal = volume == body.volume and (sage is None or sage[1] == body.centroid)
        beside_sage = [f"over {SAGE_SECONDS}", f"over {SAGE_SECONDS / seconds:.0f}"]
        sage_cells = beside_sage if sage is None else [sage[0], sage[0] / seconds]
        yield [case.name, seconds, normaliz_seconds, ratios[-1], *sage_cells, is_equal]


def main() -> None:
    ratios: list[float] = []
    header = ("case", "seconds", "Normaliz, s", "ratio", "Sage, s", "times faster", "equal values")
    print_table(header, _rows(ratios))
    print(
        f"\nGeometric mean of the ratios to Normaliz: {math.prod(ratios) ** (1 / len(ratios)):.2f}"
    )


if __name__ == "__main__":
    main()
