"""The public polytope type."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property
from itertools import product
from operator import attrgetter
from typing import Any

from geomdepth.arithmetic.conversion import Rows, Vector, as_rows, as_vector, row_width
from geomdepth.arithmetic.immutable import Immutable
from geomdepth.arithmetic.linalg import IntVector, affine_rows, dot, homogeneous, integer_direction
from geomdepth.errors import EmptyError, InputError
from geomdepth.polytope.enumeration import DoubleDescription, check_engine
from geomdepth.polytope.halfspace import Halfspace, as_halfspace, from_slack_row, slack_row
from geomdepth.polytope.moments import monomial_integrals, volume_and_centroid
from geomdepth.polytope.polynomials import coefficients
from geomdepth.polytope.skeleton import Skeleton, from_cone, from_points, from_rows


def _slack_rows(normals: Rows, offsets: Any, names: tuple[str, str]) -> list[IntVector]:
    right = as_vector(offsets, names[1])
    if len(right) != len(normals):
        raise InputError(f"{names[0]} has {len(normals)} rows, but {names[1]} has {len(right)}")
    pairs = zip(normals, right, strict=True)
    return [integer_direction((offset, *[-a for a in normal])) for normal, offset in pairs]


class Polytope(Immutable):
    """A bounded convex polytope with rational vertices. It may be flat or empty.

    Two polytopes are equal when they are the same set, however they were built.

    >>> P = Polytope.from_vertices([(0, 0), (4, 0), (1, 1), (0, 1)])
    >>> P.volume, P.centroid
    (Fraction(5, 2), (Fraction(7, 5), Fraction(2, 5)))
    """

    _skeleton: Skeleton

    def __init__(self, skeleton: Skeleton) -> None:
        if not isinstance(skeleton, Skeleton):
            raise InputError("use Polytope.from_vertices or Polytope.from_inequalities")
        self._store(_skeleton=skeleton)

    @classmethod
    def from_vertices(cls, points: Any, engine: str = "auto") -> Polytope:
        """The convex hull of the rows of ``points``, which may repeat or lie inside.

        ``engine`` is ``"cddlib"``, ``"builtin"`` or ``"auto"``; all give the same polytope.

        >>> Polytope.from_vertices([(0, 0, 1), (3, 0, 1), (0, 3, 1), (1, 1, 1)])
        <Polytope of dimension 2 in R^3: 3 vertices, 3 facets>
        """
        check_engine(engine)
        rows = as_rows(points, "points")
        width = (row_width(points, rows) or 0) + 1
        return cls(from_points(map(homogeneous, rows), width, engine))

    @classmethod
    def from_inequalities(
        cls, A: Any, b: Any, A_eq: Any = None, b_eq: Any = None, engine: str = "auto"
    ) -> Polytope:
        """The set ``A x <= b``, ``A_eq x = b_eq``. If it is unbounded, raises ``UnboundedError``.

        >>> Polytope.from_inequalities([[-1, 0], [0, -1], [1, 1]], [-0.1, -0.2, 0.3]).vertices
        ((Fraction(1, 10), Fraction(1, 5)),)
        >>> Polytope.from_inequalities([[-1], [1]], [-2, 1])
        <empty Polytope in R^1>
        """
        check_engine(engine)
        if (A_eq is None) != (b_eq is None):
            raise InputError("A_eq and b_eq must be given together")
        normals = as_rows(A, "A")
        dim = row_width(A, normals)
        equations = []
        if A_eq is not None:
            equation_normals = as_rows(A_eq, "A_eq", dim)
            dim = dim or row_width(A_eq, equation_normals)
            equations = _slack_rows(equation_normals, b_eq, ("A_eq", "b_eq"))
        if not dim:
            raise InputError("A has no rows, so the dimension is unknown")
        return cls(from_rows(_slack_rows(normals, b, ("A", "b")), equations, dim + 1, engine))

    @property
    def ambient_dim(self) -> int:
        """The number of coordinates."""
        return self._skeleton.width - 1

    @property
    def dim(self) -> int:
        """The dimension of the affine hull; -1 for the empty set."""
        return len(self._skeleton.chart) - 1

    @property
    def is_empty(self) -> bool:
        """Whether there is no point in it."""
        return not self._skeleton.points

    @cached_property
    def vertices(self) -> Rows:
        """The vertices, sorted."""
        return affine_rows(self._skeleton.points)

    @cached_property
    def facets(self) -> tuple[Halfspace, ...]:
        """One halfspace for each facet, sorted. A point and the empty set have none."""
        return tuple(sorted(map(from_slack_row, self._skeleton.facets), key=attrgetter("normal")))

    @cached_property
    def equations(self) -> tuple[Halfspace, ...]:
        """Independent equations ``normal . x = offset`` of the affine hull of the vertices."""
        return tuple(Halfspace(row[1:], -row[0]) for row in self._skeleton.equations)

    @cached_property
    def _volume_and_centroid(self) -> tuple[Fraction, Vector]:
        if self.is_empty:
            raise EmptyError("the polytope is empty, so it has no centroid")
        return volume_and_centroid(self._skeleton)

    @property
    def _chart_volume(self) -> Fraction:
        """Proportional to the volume within the affine hull, for polytopes with the same hull."""
        return self._volume_and_centroid[0]

    @property
    def volume(self) -> Fraction:
        """The volume in the ambient space: 0 when flat or empty."""
        return self._chart_volume if self.dim == self.ambient_dim else Fraction(0)

    @property
    def centroid(self) -> Vector:
        """The centre of mass, within the affine hull. Raises ``EmptyError`` when empty."""
        return self._volume_and_centroid[1]

    @cached_property
    def covariance(self) -> Rows:
        """The covariance matrix of a uniform point, within the affine hull.

        >>> Polytope.from_vertices([0, 1]).covariance
        ((Fraction(1, 12),),)
        """
        mean, axes = self.centroid, range(self.ambient_dim)
        exponent = {
            (i, j): tuple((k == i) + (k == j) for k in axes) for i, j in product(axes, axes)
        }
        integral = monomial_integrals(self._skeleton, exponent.values())
        return tuple(
            tuple(integral[exponent[i, j]] / self._chart_volume - mean[i] * mean[j] for j in axes)
            for i in axes
        )

    def contains(self, x: Any) -> bool:
        """Whether ``x`` is inside or on the boundary.

        >>> Polytope.from_vertices([(0, 0), (0.3, 0.6)]).contains([0.1, 0.2])
        True
        """
        point = homogeneous(as_vector(x, "x", self.ambient_dim or None))
        return (
            not self.is_empty
            and all(dot(row, point) == 0 for row in self._skeleton.equations)
            and all(dot(row, point) >= 0 for row in self._skeleton.facets)
        )

    __contains__ = contains

    def cut(self, normal: Any, offset: Any) -> Polytope:
        """The part where ``normal . x <= offset``.

        >>> Polytope.from_vertices([(0, 0), (1, 0), (0, 1)]).cut([1, 0], "1/2").volume
        Fraction(3, 8)
        """
        row = slack_row(as_halfspace((normal, offset), self.ambient_dim))
        if all(dot(row, point) >= 0 for point in self._skeleton.points):
            return self
        cone = self._skeleton.cone()
        cone.cut(row)
        return Polytope(from_cone(DoubleDescription.of(cone), self._skeleton.width))

    def integrate(self, polynomial: Any, symbols: Any) -> Fraction:
        """The integral of a SymPy polynomial in the ambient space: 0 when flat or empty.

        >>> from sympy.abc import x, y
        >>> Polytope.from_vertices([(0, 0), (1, 0), (0, 1)]).integrate(x * y + 1, (x, y))
        Fraction(13, 24)
        """
        terms = coefficients(polynomial, symbols, self.ambient_dim)
        if self.dim < self.ambient_dim:
            return Fraction(0)
        integral = monomial_integrals(self._skeleton, terms)
        return sum((value * integral[a] for a, value in terms.items()), Fraction(0))

    def __eq__(self, other: object) -> bool:
        return self._skeleton == other._skeleton if isinstance(other, Polytope) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._skeleton.points)

    def __repr__(self) -> str:
        if self.is_empty:
            return f"<empty Polytope in R^{self.ambient_dim}>"
        points, facets = len(self._skeleton.points), len(self._skeleton.facets)
        counts = f"{points} vertices, {facets} facets" if self.dim else "1 vertex"
        return f"<Polytope of dimension {self.dim} in R^{self.ambient_dim}: {counts}>"
