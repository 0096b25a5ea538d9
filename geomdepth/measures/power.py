"""Densities that are a whole power of an affine function."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

from flint import fmpq

from geomdepth import limits, progress
from geomdepth.arithmetic.conversion import Vector, as_integer, as_number, as_vector
from geomdepth.arithmetic.immutable import cached_property
from geomdepth.arithmetic.linalg import dot, integer_direction
from geomdepth.arithmetic.rationals import balanced_sum, to_fmpq, to_fraction
from geomdepth.arithmetic.text import short_text, vector_text
from geomdepth.errors import InputError
from geomdepth.measures.ridge import RidgeDensity, as_support, sized_simplices
from geomdepth.polytope import Polytope


def _complete_symmetric(values: Sequence[fmpq], degree: int) -> fmpq:
    """The sum of all monomials of the degree in ``values``."""
    sums = [fmpq(1)] * len(values)
    for _ in range(degree):
        running = fmpq()
        for i, value in enumerate(values):
            sums[i] = running = running + value * sums[i]
    return sums[-1]


def power_integral(levels: Sequence[fmpq], k: int) -> fmpq:
    """The integral of ``(w . levels) ** k`` over the standard simplex of weights ``w``.

    A negative ``k`` must be at most ``-len(levels)``; between, the integral has logarithms.
    """
    dim = len(levels) - 1
    if k >= 0:
        return _complete_symmetric(levels, k) / math.perm(k + dim, dim)
    inverses = [1 / level for level in levels]
    return power_integral(inverses, -k - dim - 1) * math.prod(inverses)


@dataclass(frozen=True, repr=False)
class PowerDensity(RidgeDensity):
    """The density proportional to ``(a . x + b) ** k`` on a polytope of dimension n.

    ``k`` is a whole number with ``k >= 0`` or ``k <= -(n + 2)``. Masses and the centroid are
    rational, and ``rho`` is ``1 / k``.

    >>> ramp = PowerDensity(Polytope.from_vertices([0, 1]), [1], 0, 1)
    >>> ramp.centroid, ramp.mass(([1], "2/3"))
    ((Fraction(2, 3),), Fraction(4, 9))
    """

    polytope: Polytope
    a: Vector
    b: Fraction
    k: int

    def __init__(self, polytope: Polytope, a: Any, b: Any, k: Any) -> None:
        support = as_support(polytope)
        slope = as_vector(a, "a", support.ambient_dim)
        self._store(polytope=support, a=slope, b=as_number(b, "b"), k=as_integer(k, "k"))
        if -(support.dim + 2) < self.k < 0:
            allowed = f"at least 0 or at most {-(support.dim + 2)} in dimension {support.dim}"
            raise InputError(f"k must be {allowed}, not {self.k}")
        if self.k:
            self._check_levels()

    def _check_levels(self) -> None:
        levels = [height + self.b for height in self._heights]
        lowest, vertex = min(zip(levels, self.polytope.vertices, strict=True))
        if lowest < 0 or (lowest == 0 and self.k < 0):
            needed = "positive" if self.k < 0 else "at least 0"
            found = f"{short_text(lowest)} at the vertex {vector_text(vertex)}"
            raise InputError(f"a . x + b must be {needed} on the polytope, but it is {found}")
        if not any(levels):
            raise InputError("a . x + b is 0 on the whole polytope")
        bits = max(level.height_bits() for level in self._levels(self.polytope))
        limits.DIGITS.check(abs(self.k) * bits // 3, "k is too large for exact masses")

    def _on(self, polytope: Polytope) -> Self:
        return type(self)(polytope, self.a, self.b, self.k)

    @property
    def rho(self) -> Fraction | float:
        return Fraction(1, self.k) if self.k else math.inf

    @property
    def _is_uniform(self) -> bool:
        return self.k == 0 or super()._is_uniform

    def _levels(self, part: Polytope) -> list[fmpq]:
        """``a . x + b`` at each vertex of ``part``, in a unit that keeps the numbers short."""
        row = integer_direction((self.b, *self.a))
        return [fmpq(dot(row, point), point[0]) for point in part._skeleton.points]

    def _integral(self, part: Polytope) -> fmpq:
        levels, terms = self._levels(part), []
        for size, simplex in sized_simplices(part):
            terms.append(size * power_integral([levels[i] for i in simplex], self.k))
            progress.report("integrating", len(terms))
        return balanced_sum(terms)

    @cached_property
    def _total(self) -> Fraction:
        return to_fraction(self._integral(self.polytope))

    @cached_property
    def centroid(self) -> Vector:
        if self._is_uniform:
            return self.polytope.centroid
        levels = self._levels(self.polytope)
        at_vertex: list[list[fmpq]] = [[] for _ in levels]
        for done, (size, simplex) in enumerate(sized_simplices(self.polytope), 1):
            corners = [levels[i] for i in simplex]
            # Weighting by a barycentric coordinate is the same as doubling its vertex.
            for i in simplex:
                at_vertex[i].append(size * power_integral([*corners, levels[i]], self.k))
            progress.report("integrating", done)
        weights = [balanced_sum(terms) / to_fmpq(self._total) for terms in at_vertex]
        return tuple(
            to_fraction(balanced_sum(w * to_fmpq(x) for w, x in zip(weights, column, strict=True)))
            for column in zip(*self.polytope.vertices, strict=True)
        )

    def mass(self, halfspace: Any) -> Fraction:
        part = self._part(halfspace)
        if part is None:
            return Fraction(0)
        if self._is_uniform:
            return part._chart_volume / self.polytope._chart_volume
        return to_fraction(self._integral(part) / to_fmpq(self._total))

    def __repr__(self) -> str:
        formula = f"a={vector_text(self.a)}, b={short_text(self.b)}, k={self.k}"
        return f"PowerDensity({self.polytope!r}, {formula})"
