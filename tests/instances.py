"""Hypothesis strategies for the tests: small ranges, so that degenerate input is common."""

from fractions import Fraction

from hypothesis import strategies as st

from tests import oracles

rationals = st.builds(Fraction, st.integers(-30, 30), st.integers(1, 7))


@st.composite
def grid_points(draw, dim, min_size=1, max_size=9):
    reach = draw(st.sampled_from([1, 2, 2, 9]))
    point = st.tuples(*[st.integers(-reach, reach)] * dim)
    return draw(st.lists(point, min_size=min_size, max_size=max_size))


def spanning_points(dim, max_size=8):
    def spans(points):
        return len(oracles.pivot_columns([oracles.minus(p, points[0]) for p in points])) == dim

    return grid_points(dim, dim + 1, max_size).filter(spans)


@st.composite
def affine_maps(draw, dim):
    """An invertible map, as a function of a point."""
    square = st.lists(st.tuples(*[rationals] * dim), min_size=dim, max_size=dim)
    matrix, shift = draw(square.filter(oracles.det)), draw(st.tuples(*[rationals] * dim))
    return lambda x: tuple(oracles.dot(row, x) + c for row, c in zip(matrix, shift, strict=True))


@st.composite
def inner_points(draw, points):
    """A convex combination that uses every point."""
    weights = draw(st.lists(st.integers(1, 9), min_size=len(points), max_size=len(points)))
    return tuple(Fraction(oracles.dot(weights, c), sum(weights)) for c in zip(*points, strict=True))
