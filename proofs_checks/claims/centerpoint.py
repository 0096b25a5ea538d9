"""The centerpoint theorem: every sample has a deep point."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import geomdepth as gd
from geomdepth import strategies
from proofs_checks import Claim, Mutant, Outcome, all_of, at_least, equal, vacuous
from proofs_checks.claims._common import PAPER, simplex_vertices

Points = Sequence[Sequence[Any]]


def _count(x: Sequence[Any], points: Points) -> Any:
    return gd.halfspace_depth(x, points).value * len(points)


def _bound(points: Points, shift: int = 1) -> int:
    return -(-len(points) // (len(points[0]) + shift))


def _median_is_deep(points: Points, shift: int = 1) -> Outcome:
    if _bound(points, shift) == 1:
        return vacuous("every data point has count 1")
    median = gd.tukey_median(points)
    count = _count(median.point, points)
    return all_of(at_least(count, _bound(points, shift)), equal(median.depth * len(points), count))


def _mean_is_deep(points: Points) -> Outcome:
    return at_least(_count(gd.Empirical(points).centroid, points), _bound(points))


def _some_row_is_deep(points: Points) -> Outcome:
    return at_least(max(_count(point, points) for point in points), _bound(points))


CLAIM = Claim(
    "centerpoint",
    "The Tukey median of N points in R^n has count at least ceil(N/(n+1)).",
    lambda n: strategies.point_sets(n, n, min_size=n + 2, max_size=11),
    _median_is_deep,
    source=f"{PAPER}, proof of Corollary 1",
    dims=(1, 2, 3, 4),
    examples=240,
    extremal=lambda n: simplex_vertices(n) * 2,
    mutants=[
        Mutant("The count is at least ceil(N/n)", lambda p: _median_is_deep(p, 0), dims=(2,)),
        Mutant("The mean is as deep", _mean_is_deep, dims=(1,)),
        Mutant("Some data point is as deep", _some_row_is_deep, dims=(2,)),
    ],
)
