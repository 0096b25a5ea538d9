"""Exact integrals of monomials over a polytope, measured in the chart of its affine hull.

Over a k-simplex with vertices v_i and size s = k! vol, the integral of x^a is

    s * a! / (k + |a|)! * [t^a] prod_i 1 / (1 - t . v_i).

The product has one factor for each vertex, so the sum over all simplices of a pulling
triangulation factors along its graph of faces.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction

from flint import fmpq

from geomdepth import limits
from geomdepth.arithmetic.rationals import balanced_sum, to_fraction, weighted_sum
from geomdepth.polytope.skeleton import Skeleton
from geomdepth.polytope.triangulation import pulled_faces

Exponent = tuple[int, ...]


def volume_and_centroid(skeleton: Skeleton) -> tuple[Fraction, tuple[Fraction, ...]]:
    """The chart volume and the centroid, from the total size of the simplices at each vertex."""
    faces = pulled_faces(skeleton)
    size: dict[int, fmpq] = {}
    for key, face in faces.items():
        if face.bases:
            size[key] = balanced_sum([height * size[base] for base, height in face.bases.items()])
        else:
            size[key] = face.own_size
    whole = next(reversed(faces))
    heights_above: dict[int, list[fmpq]] = {whole: [fmpq(1)]}
    at_vertex: list[list[fmpq]] = [[] for _ in skeleton.points]
    for key, face in reversed(faces.items()):
        above = balanced_sum(heights_above.pop(key))
        through_face = above * size[key]
        for apex in face.apexes:
            at_vertex[apex].append(through_face)
        for base, height in face.bases.items():
            heights_above.setdefault(base, []).append(above * height)
    pairs = zip(at_vertex, skeleton.points, strict=True)
    weights = [balanced_sum(sizes) / point[0] for sizes, point in pairs]
    total, *moments = weighted_sum(weights, skeleton.points)
    volume = size[whole] / math.factorial(len(skeleton.chart) - 1)
    return to_fraction(volume), tuple(to_fraction(moment / total) for moment in moments)


def _lowered(exponent: Exponent) -> list[tuple[int, Exponent]]:
    """Each axis in use, with the exponent that is one lower there."""
    return [(i, (*exponent[:i], a - 1, *exponent[i + 1 :])) for i, a in enumerate(exponent) if a]


def _with_divisors(exponents: Iterable[Exponent]) -> list[Exponent]:
    found = frontier = set(exponents)
    while frontier:
        frontier = {lower for exponent in frontier for _, lower in _lowered(exponent)} - found
        found |= frontier
        limits.FACES.check(len(found), "the polynomial's degree is too high")
    return sorted(found)


def monomial_integrals(
    skeleton: Skeleton, exponents: Iterable[Exponent]
) -> dict[Exponent, Fraction]:
    """The integral of ``x^a`` for each exponent ``a``, and for those that divide them."""
    terms = _with_divisors(exponents)
    place = {exponent: i for i, exponent in enumerate(terms)}
    steps = [(place[a], axis, place[lower]) for a in terms for axis, lower in _lowered(a)]
    vertices = [[fmpq(entry, point[0]) for entry in point[1:]] for point in skeleton.points]
    series_of: dict[int, list[fmpq]] = {}
    for key, face in pulled_faces(skeleton).items():
        series = [
            balanced_sum([height * series_of[base][i] for base, height in face.bases.items()])
            for i in range(len(terms))
        ]
        series[0] += face.own_size
        for apex in face.apexes:
            for term, axis, lower in steps:  # Divide by 1 - t . apex.
                series[term] += vertices[apex][axis] * series[lower]
        series_of[key] = series
    dim = len(skeleton.chart) - 1
    return {
        a: to_fraction(value * math.prod(map(math.factorial, a)) / math.factorial(dim + sum(a)))
        for a, value in zip(terms, series, strict=True)
    }
