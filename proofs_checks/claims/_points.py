"""Random points of a convex set."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from hypothesis.strategies import SearchStrategy

import geomdepth as gd
from geomdepth import strategies

Point = tuple[Fraction, ...]


def inner_points(corners: Sequence[Point]) -> SearchStrategy[Point]:
    """Weighted means of the corners, which lie in the relative interior of their hull."""
    return strategies.weights(len(corners)).map(lambda w: gd.Empirical(corners, w).centroid)
