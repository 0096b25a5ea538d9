"""Hypothesis strategies for the library's values.

Numbers are small and exact, so ties, duplicates and flat data come up often, and a failing
instance shrinks to one that can be checked by hand.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from hypothesis import strategies as st
from hypothesis.strategies import DrawFn, SearchStrategy

from geomdepth.arithmetic.conversion import Rows, Vector, as_integer
from geomdepth.arithmetic.linalg import IntVector, dot, independent_rows, integer_direction
from geomdepth.errors import InputError
from geomdepth.learning.concepts import ConceptClass, Rule
from geomdepth.learning.version_space import VersionSpace
from geomdepth.polytope import Polytope

__all__ = [
    "concept_classes",
    "directions",
    "hypotheses",
    "point_sets",
    "polytopes",
    "queries",
    "version_spaces",
    "weights",
]

_COORDINATES = st.integers(-9, 9)
_GRID_COORDINATES = st.integers(-1, 1)
_DENOMINATORS = st.sampled_from([1, 1, 1, 2, 3, 10, 1000])
_WEIGHTS = st.sampled_from([1, 1, 1, 2, 3, 5, 7, 20, 99])
_SHAPES = st.sampled_from(["hull", "hull", "hull", "hull", "grid", "cone", "symmetric"])
_TILTS = st.sampled_from([Fraction(0), Fraction(0), Fraction(1, 10_000), Fraction(1, 100)])


def _range(name: str, low: Any, high: Any, minimum: int, default: int = 0) -> tuple[int, int]:
    """``min_name`` and ``max_name``; a missing maximum is ``default``, or the minimum if larger."""
    least = as_integer(low, f"min_{name}", minimum)
    return least, max(least, default) if high is None else as_integer(high, f"max_{name}", least)


def _rows(draw: DrawFn, entries: SearchStrategy[Any], dim: int, low: int, high: int) -> list[Any]:
    row = st.tuples(*[entries] * dim)
    return draw(st.lists(row, min_size=low, max_size=high))


def _scaled(draw: DrawFn, rows: list[IntVector]) -> Rows:
    """The rows with the last column in other units, which makes fractions and thin shapes."""
    denominator = draw(_DENOMINATORS)
    return tuple((*map(Fraction, row[:-1]), Fraction(row[-1], denominator)) for row in rows)


def _spanning(rows: list[IntVector]) -> list[IntVector]:
    """The rows, with those that add no dimension replaced by unit steps from the first."""
    dim = len(rows[0])
    steps = [tuple(c + (i == j) for j, c in enumerate(rows[0])) for i in range(dim)]
    basis = independent_rows([(1, *row) for row in rows + steps])
    missing = [steps[i - len(rows)] for i in basis if i >= len(rows)]
    spare = [i for i in range(len(rows)) if i not in basis][: len(missing)]
    return [row for i, row in enumerate(rows) if i not in spare] + missing


@st.composite
def _polytopes(draw: DrawFn, low: int, high: int, max_vertices: int | None, flat: bool) -> Polytope:
    dim = draw(st.integers(low, high))
    size, shape = max_vertices or dim + 4, draw(_SHAPES)
    entries = _GRID_COORDINATES if shape == "grid" else _COORDINATES
    rows = _rows(draw, entries, dim, 1 if flat else dim + 1, size)
    if shape == "cone":
        rows[1:] = [(*row[:-1], 0) for row in rows[1:]]
    if shape == "symmetric" and size >= 2 * dim:
        half = rows[: size // 2]
        rows = half + [tuple(-entry for entry in row) for row in half]
    return Polytope.from_vertices(_scaled(draw, rows if flat else _spanning(rows)))


def polytopes(
    min_dim: int = 1,
    max_dim: int | None = None,
    *,
    max_vertices: int | None = None,
    allow_flat: bool = False,
) -> SearchStrategy[Polytope]:
    """Hulls of a few points: generic, on a coarse grid, cones, symmetric and thin ones.

    The ambient dimension is at most 4 and there are at most ``dim + 4`` vertices, by default.
    None is empty. They shrink towards the standard simplex.

    >>> from hypothesis import find
    >>> find(polytopes(2, 2), lambda P: True).volume
    Fraction(1, 2)
    """
    low, high = _range("dim", min_dim, max_dim, 1, default=4)
    if max_vertices is not None:
        max_vertices = as_integer(max_vertices, "max_vertices", 1 if allow_flat else high + 1)
    return _polytopes(low, high, max_vertices, allow_flat)


@st.composite
def _point_sets(draw: DrawFn, dims: tuple[int, int], sizes: tuple[int, int]) -> Rows:
    dim = draw(st.integers(*dims))
    entries = draw(st.sampled_from([_COORDINATES, _COORDINATES, _GRID_COORDINATES]))
    return _scaled(draw, _rows(draw, entries, dim, *sizes))


def point_sets(
    min_dim: int = 1, max_dim: int | None = None, *, min_size: int = 1, max_size: int | None = None
) -> SearchStrategy[Rows]:
    """Tuples of points, which may repeat or lie in a flat; by default up to 12, in up to R^4.

    >>> from hypothesis import find
    >>> len(find(point_sets(min_size=3), lambda points: True))
    3
    """
    dims = _range("dim", min_dim, max_dim, 1, default=4)
    return _point_sets(dims, _range("size", min_size, max_size, 1, default=12))


def directions(dim: int) -> SearchStrategy[IntVector]:
    """Vectors of small integers, not all zero.

    >>> from hypothesis import find
    >>> find(directions(3), lambda u: True)
    (1, 0, 0)
    """
    vectors = st.tuples(*[_COORDINATES] * as_integer(dim, "dim", minimum=1))
    return vectors.map(lambda u: u if any(u) else (1, *u[1:]))


def weights(size: int) -> SearchStrategy[tuple[int, ...]]:
    """``size`` positive integers: often equal, sometimes very unequal.

    >>> from hypothesis import find
    >>> find(weights(2), lambda w: w[0] < w[1])
    (1, 2)
    """
    return st.tuples(*[_WEIGHTS] * as_integer(size, "size", minimum=1))


def _in_unit_ball(body: Polytope, origin: Vector) -> Polytope:
    moved = [[a - b for a, b in zip(vertex, origin, strict=True)] for vertex in body.vertices]
    radius = max(sum(map(abs, vertex)) for vertex in moved)
    scale = 1 << int(radius).bit_length()
    return Polytope.from_vertices([[entry / scale for entry in vertex] for vertex in moved])


@st.composite
def _version_spaces(draw: DrawFn, low: int, high: int, prior: str, most: int) -> VersionSpace:
    dim = draw(st.integers(low, high))
    if prior == "ball":
        space, target = VersionSpace([], [], dim=dim), draw(directions(dim))
    else:
        body = draw(polytopes(dim, dim))
        # Around its centroid every direction is a hard query, so that case must be common.
        origin = body.centroid if draw(st.integers(0, 2)) < 2 else (Fraction(0),) * dim
        body = _in_unit_ball(body, origin)
        shares = draw(weights(len(body.vertices)))
        target = tuple(dot(shares, column) for column in zip(*body.vertices, strict=True))
        space = VersionSpace([], [], body)
    # The target is inside the prior and on no example's hyperplane, so some mass is always left.
    for x in draw(st.lists(directions(dim), max_size=most * draw(st.booleans()))):
        if score := dot(x, target):
            space = space.observe(x, 1 if score > 0 else -1)
    return space


def version_spaces(
    min_dim: int = 1, max_dim: int | None = None, *, prior: str = "polytope", max_examples: int = 4
) -> SearchStrategy[VersionSpace]:
    """Version spaces whose ``prior`` is a ``"polytope"`` inside the unit ball, or the ``"ball"``.

    >>> from hypothesis import find
    >>> find(version_spaces(), lambda V: True).centroid
    (Fraction(0, 1),)
    """
    if prior not in ("polytope", "ball"):
        raise InputError(f"prior must be 'polytope' or 'ball', not {prior!r}")
    low, high = _range("dim", min_dim, max_dim, 1, default=4)
    return _version_spaces(low, high, prior, as_integer(max_examples, "max_examples", minimum=0))


@st.composite
def _queries(draw: DrawFn, space: VersionSpace) -> IntVector:
    aims = directions(space.ambient_dim)
    support = getattr(space.posterior, "polytope", None)
    if support is not None and support.facets:
        aims = st.sampled_from([facet.normal for facet in support.facets]) | aims
    aim, tilt = draw(aims), draw(_TILTS)
    centre = [
        c if isinstance(c, Fraction) else c.midpoint.limit_denominator(10**6)
        for c in space.centroid
    ]
    along = dot(aim, centre) / (dot(centre, centre) or 1) * (1 - tilt)
    x = [a - along * c for a, c in zip(aim, centre, strict=True)]
    return integer_direction(x) if any(x) else aim


def queries(space: VersionSpace) -> SearchStrategy[IntVector]:
    """Instances whose hyperplane passes through or near the centroid, where there are any.

    Elsewhere the centroid and the Bayes classifier almost never disagree.

    >>> from hypothesis import find
    >>> V = VersionSpace([], [], Polytope.from_vertices([(0, 0), (1, 0), (0, 1)]))
    >>> find(queries(V), lambda x: True)
    (-1, 1)
    """
    if not isinstance(space, VersionSpace):
        raise InputError(f"space must be a VersionSpace, not a {type(space).__name__}")
    return _queries(space)


@st.composite
def _concept_classes(
    draw: DrawFn, concepts: tuple[int, int], instances: int, most_labels: int, any_loss: bool
) -> ConceptClass:
    count = draw(st.integers(2, most_labels))
    labels = [-1, 1] if count == 2 else list(range(count))
    table = _rows(draw, st.sampled_from(labels), draw(st.integers(1, instances)), *concepts)
    loss = None
    if any_loss and draw(st.booleans()):
        loss = {(y, true): draw(st.integers(0, 5)) for y in labels for true in labels}
    return ConceptClass(table, draw(weights(len(table))), loss, labels=labels)


def concept_classes(
    min_concepts: int = 1,
    max_concepts: int | None = None,
    *,
    max_instances: int = 4,
    max_labels: int = 2,
    any_loss: bool = False,
) -> SearchStrategy[ConceptClass]:
    """Weighted classes of up to 6 concepts by default. Two labels are -1 and +1; more are 0, 1, ...

    The loss is zero-one, or with ``any_loss`` sometimes a table of small non-negative integers.

    >>> from hypothesis import find
    >>> find(concept_classes(), lambda C: C.error(C.bayes_rule) > 0).label_table
    ((-1,), (1,))
    """
    return _concept_classes(
        _range("concepts", min_concepts, max_concepts, 1, default=6),
        as_integer(max_instances, "max_instances", minimum=1),
        as_integer(max_labels, "max_labels", minimum=2),
        any_loss,
    )


def hypotheses(concepts: ConceptClass, *, allow_random: bool = False) -> SearchStrategy[Rule]:
    """A label for each instance of the class; with ``allow_random``, sometimes a distribution.

    >>> from hypothesis import find
    >>> find(hypotheses(ConceptClass([["a", "b"]])), lambda h: True)
    ('a', 'a')
    """
    if not isinstance(concepts, ConceptClass):
        raise InputError(f"concepts must be a ConceptClass, not a {type(concepts).__name__}")
    labels = concepts.labels

    def distribution(shares: tuple[int, ...]) -> dict[Any, Fraction]:
        return {y: Fraction(share, sum(shares)) for y, share in zip(labels, shares, strict=True)}

    prediction: SearchStrategy[Any] = st.sampled_from(labels)
    if allow_random:
        prediction |= weights(len(labels)).map(distribution)
    return st.tuples(*[prediction] * len(concepts.label_table[0]))
