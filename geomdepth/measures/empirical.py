"""The measure of a finite, weighted sample."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property
from typing import Any

from geomdepth.arithmetic.conversion import Rows, Vector, as_rows, as_weights
from geomdepth.arithmetic.linalg import dot
from geomdepth.errors import EmptyError
from geomdepth.measures.measure import Measure
from geomdepth.polytope.halfspace import as_halfspace


class Empirical(Measure):
    """Atoms at the rows of ``points``."""

    points: Rows
    weights: Vector

    def __init__(self, points: Any, weights: Any = None) -> None:
        rows = as_rows(points, "points")
        if not rows:
            raise EmptyError("the sample has no rows")
        self._store(points=rows, weights=as_weights(weights, len(rows)))

    @property
    def ambient_dim(self) -> int:
        return len(self.points[0])

    @cached_property
    def centroid(self) -> Vector:
        return tuple(dot(self.weights, column) for column in zip(*self.points, strict=True))

    @property
    def rho(self) -> None:
        return None

    def mass(self, halfspace: Any) -> Fraction:
        normal, offset = as_halfspace(halfspace, self.ambient_dim)
        pairs = zip(self.points, self.weights, strict=True)
        return sum((w for point, w in pairs if dot(normal, point) <= offset), Fraction(0))
