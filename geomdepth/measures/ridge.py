"""What densities on a polytope share when they depend on x only through ``a . x``."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, Self

from flint import fmpq

from geomdepth.arithmetic.conversion import Vector
from geomdepth.arithmetic.immutable import cached_property
from geomdepth.arithmetic.linalg import dot
from geomdepth.errors import EmptyError, InputError
from geomdepth.measures.measure import Measure
from geomdepth.polytope import Polytope
from geomdepth.polytope.halfspace import as_halfspace
from geomdepth.polytope.triangulation import Simplex, simplex_size, simplices


def as_support(polytope: Any) -> Polytope:
    if not isinstance(polytope, Polytope):
        raise InputError(f"polytope must be a Polytope, not a {type(polytope).__name__}")
    if polytope.is_empty:
        raise EmptyError("the polytope is empty, so it carries no probability")
    return polytope


def sized_simplices(polytope: Polytope) -> Iterator[tuple[fmpq, Simplex]]:
    """Simplices that tile the polytope, each after ``dim!`` times its volume in the chart."""
    skeleton = polytope._skeleton
    points = [skeleton.in_chart(point) for point in skeleton.points]
    for simplex in simplices(skeleton):
        yield simplex_size(points[i] for i in simplex), simplex


class RidgeDensity(Measure):
    """A density on ``polytope``, within its affine hull, that is a function of ``a . x``."""

    polytope: Polytope
    a: Vector

    @property
    def ambient_dim(self) -> int:
        return self.polytope.ambient_dim

    def restricted(self, polytope: Polytope) -> Self:
        """The same density on a part of the polytope, scaled to be a probability again."""
        part = as_support(polytope)
        if part.ambient_dim != self.ambient_dim or not all(
            map(self.polytope.contains, part.vertices)
        ):
            raise InputError("polytope must lie within the polytope of the density")
        return self._on(part)

    @abstractmethod
    def _on(self, polytope: Polytope) -> Self:
        """The same formula on any polytope."""

    @cached_property
    def _heights(self) -> tuple[Fraction, ...]:
        """``a . x`` at each vertex."""
        return tuple(dot(self.a, vertex) for vertex in self.polytope.vertices)

    @property
    def _is_uniform(self) -> bool:
        return min(self._heights) == max(self._heights)

    def _part(self, halfspace: Any) -> Polytope | None:
        """The part of the polytope in the halfspace, or ``None`` if that has no mass."""
        part = self.polytope.cut(*as_halfspace(halfspace, self.ambient_dim))
        return part if part.dim == self.polytope.dim else None
