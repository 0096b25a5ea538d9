"""The pulling triangulation, held as a graph of faces so that each face is worked out once.

A face is the union of the cones from its lowest vertex over those of its facets that miss that
vertex. Each path down the graph is one simplex: a cube has d! paths, but only 2^d faces here.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from flint import fmpq

from geomdepth import limits, progress
from geomdepth.arithmetic.linalg import determinant, dot, primitive
from geomdepth.errors import LimitError
from geomdepth.polytope.bitsets import lowest, maximal, members
from geomdepth.polytope.skeleton import Skeleton

Simplex = tuple[int, ...]

_NOTHING = fmpq()
_TILINGS_PER_FACE = 3  # The tilings of lower faces are kept too, and about triple the memory.


class Pulled(NamedTuple):
    """A face of dimension k. Its size is k! times its volume, projected on its own chart.

    A simplex has all its vertices as ``apexes``, and its size as ``own_size``. Any other face
    has one apex, and its size is the sum of ``height * size`` over its ``bases``.
    """

    apexes: Simplex
    bases: list[tuple[fmpq, int]]
    own_size: fmpq


def simplex_size(points: Iterable[Sequence[int]]) -> fmpq:
    """k! times the volume of the simplex on k + 1 homogeneous points of R^k."""
    rows = list(points)
    return fmpq(abs(determinant(rows)), math.prod([row[0] for row in rows]))


def pulled_faces(skeleton: Skeleton) -> dict[int, Pulled]:
    """The faces that pulling meets, by vertex set, each after its bases; the polytope is last."""
    faces: dict[int, Pulled] = {}
    points, most_faces = skeleton.points, limits.FACES.value

    def add_simplex(face: int, chart: tuple[int, ...]) -> None:
        vertices = tuple(members(face))
        size = simplex_size([[points[v][column] for column in chart] for v in vertices])
        faces[face] = Pulled(vertices, [], size)

    def visit(face: int, chart: tuple[int, ...], facets: dict[int, Sequence[int]]) -> None:
        """The facets' rows are zero outside the chart."""
        apex = lowest(face)
        apex_point, bases = points[apex], []
        for base, row in facets.items():
            if base >> apex & 1:
                continue
            # Solving for the last column in use gives a face the same chart along every path.
            place = len(chart) - 1
            while not row[chart[place]]:
                place -= 1
            solved = chart[place]
            bases.append((fmpq(dot(row, apex_point), abs(row[solved]) * apex_point[0]), base))
            if base not in faces:
                base_chart = chart[:place] + chart[place + 1 :]
                if base.bit_count() == len(base_chart):
                    add_simplex(base, base_chart)
                else:
                    visit(base, base_chart, _facets_within(base, len(base_chart), solved, facets))
        faces[face] = Pulled((apex,), bases, _NOTHING)
        if len(faces) > most_faces:
            limits.FACES.check(len(faces), "too many faces to measure")
        progress.report("measuring faces", len(faces))

    whole = (1 << len(points)) - 1
    if len(points) == len(skeleton.chart):
        add_simplex(whole, skeleton.chart)
        return faces
    try:
        visit(whole, skeleton.chart, dict(zip(skeleton.incidence, skeleton.facets, strict=True)))
    except RecursionError:
        raise LimitError("the dimension is too high: raise sys.setrecursionlimit") from None
    return faces


def _facets_within(
    base: int, width: int, solved: int, facets: dict[int, Sequence[int]]
) -> dict[int, Sequence[int]]:
    """The facets of ``base``, with column ``solved`` eliminated, from those of a face above it."""
    plane = facets[base] if facets[base][solved] > 0 else [-entry for entry in facets[base]]
    lead, result = plane[solved], {}
    meeting = {
        ridge: row
        for other, row in facets.items()
        if (ridge := other & base).bit_count() >= width - 1
    }
    del meeting[base]
    for ridge in maximal(meeting):
        row = meeting[ridge]
        if factor := row[solved]:
            row = [lead * a - factor * b for a, b in zip(row, plane, strict=True)]
            row = row if lead == 1 else primitive(row)
        result[ridge] = row
    return result


def boundary_simplices(skeleton: Skeleton) -> list[list[Simplex]]:
    """For each facet, simplices that tile it. Those of neighbouring facets meet face to face."""
    tilings: dict[int, list[Simplex]] = {}
    made = 0

    def tile(face: int, corners: int, siblings: Iterable[int]) -> list[Simplex]:
        nonlocal made
        if face.bit_count() == corners:
            return [tuple(members(face))]
        if face not in tilings:
            apex = lowest(face)
            facets = sorted(maximal(face & other for other in siblings if other != face))
            bases = [tile(base, corners - 1, facets) for base in facets if not base >> apex & 1]
            made += sum(map(len, bases))
            limits.FACES.check(made // _TILINGS_PER_FACE, "too many simplices on the boundary")
            tilings[face] = [(apex, *simplex) for base in bases for simplex in base]
        return tilings[face]

    result, count = [], 0
    for facet in skeleton.incidence:
        result.append(tile(facet, len(skeleton.chart) - 1, skeleton.incidence))
        count += len(result[-1])
        limits.FACES.check(count, "too many simplices on the boundary")
    return result


def simplices(skeleton: Skeleton) -> list[Simplex]:
    """Simplices, as indices of vertices, that tile a polytope that is not empty."""
    if len(skeleton.points) == 1:
        return [(0,)]
    tilings = zip(skeleton.incidence, boundary_simplices(skeleton), strict=True)
    return [(0, *simplex) for facet, tiling in tilings if not facet & 1 for simplex in tiling]
