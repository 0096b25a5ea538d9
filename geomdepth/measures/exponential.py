"""Densities that are the exponential of a linear function."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

from flint import arb, fmpq

from geomdepth import progress
from geomdepth.arithmetic.balls import DEFAULT_BITS, precision, to_ball
from geomdepth.arithmetic.conversion import Vector, as_vector
from geomdepth.arithmetic.enclosure import Enclosure, as_enclosure
from geomdepth.arithmetic.immutable import cached_property
from geomdepth.arithmetic.linalg import dot
from geomdepth.arithmetic.rationals import to_fmpq
from geomdepth.arithmetic.text import vector_text
from geomdepth.measures.accuracy import accurate, probability, short_enclosure
from geomdepth.measures.differences import DividedDifferences, exp_derivatives
from geomdepth.measures.ridge import RidgeDensity, as_support, sized_simplices
from geomdepth.polytope import Polytope


@dataclass(frozen=True, repr=False)
class ExponentialDensity(RidgeDensity):
    """The density proportional to ``exp(a . x)`` on a polytope. It is log-concave: ``rho`` is 0.

    Masses and the centroid's coordinates are enclosures.

    >>> decay = ExponentialDensity(Polytope.from_vertices([0, 1]), [-1])
    >>> f"{decay.centroid[0]:.9f}", f"{decay.mass(([1], 0.5)):.9f}"
    ('0.418023293', '0.622459331')
    """

    polytope: Polytope
    a: Vector

    def __init__(self, polytope: Polytope, a: Any) -> None:
        support = as_support(polytope)
        self._store(polytope=support, a=as_vector(a, "a", support.ambient_dim))

    def _on(self, polytope: Polytope) -> Self:
        return type(self)(polytope, self.a)

    @property
    def rho(self) -> Fraction:
        return Fraction(0)

    def _levels(self, part: Polytope) -> list[fmpq]:
        """The exponent at each vertex of ``part``, shifted so that the density peaks at 1."""
        top = max(self._heights)
        return [to_fmpq(dot(self.a, vertex) - top) for vertex in part.vertices]

    def _integral(self, part: Polytope) -> arb:
        levels, total = self._levels(part), arb()
        for done, (size, simplex) in enumerate(sized_simplices(part), 1):
            table = DividedDifferences([levels[i] for i in simplex], exp_derivatives)
            total += size * table.at(range(len(simplex)))
            progress.report("integrating", done)
        return total

    def _vertex_weights(self) -> list[arb]:
        """The centroid, as a convex combination of the vertices."""
        levels = self._levels(self.polytope)
        weights = [arb() for _ in levels]
        for done, (size, simplex) in enumerate(sized_simplices(self.polytope), 1):
            table = DividedDifferences([levels[i] for i in simplex], exp_derivatives)
            for j, vertex in enumerate(simplex):
                weights[vertex] += size * table.at([*range(len(simplex)), j])
            progress.report("integrating", done)
        total = sum(weights, arb())
        return [weight / total for weight in weights]

    def _centroid(self, bits: int) -> tuple[Enclosure, ...]:
        if self._is_uniform:
            return tuple(map(as_enclosure, self.polytope.centroid))
        weights, vertices = accurate(self._vertex_weights, bits), self.polytope.vertices
        # Measured from the densest vertex, the error scales with the spread of the measure.
        peak = vertices[self._heights.index(max(self._heights))]
        with precision(bits + 32):
            return tuple(
                short_enclosure(dot(weights, [to_ball(x - start) for x in column]), bits) + start
                for start, column in zip(peak, zip(*vertices, strict=True), strict=True)
            )

    @cached_property
    def centroid(self) -> tuple[Enclosure, ...]:
        return self._centroid(DEFAULT_BITS)

    def mass(self, halfspace: Any) -> Enclosure:
        return self._mass(halfspace, DEFAULT_BITS)

    def _mass(self, halfspace: Any, bits: int) -> Enclosure:
        part = self._part(halfspace)
        if part is None:
            return as_enclosure(0)
        if self._is_uniform or part is self.polytope:
            return as_enclosure(part._chart_volume / self.polytope._chart_volume)
        return probability(lambda: self._integral(part) / self._integral(self.polytope), bits)

    def __repr__(self) -> str:
        return f"ExponentialDensity({self.polytope!r}, a={vector_text(self.a)})"
