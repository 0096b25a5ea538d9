"""A convex body as seen from an interior point: the cones from it over boundary simplices."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from heapq import nlargest

import numpy as np
from flint import fmpq, fmpq_mat

from geomdepth.arithmetic.conditioning import bounding_transform
from geomdepth.arithmetic.conversion import Vector
from geomdepth.arithmetic.linalg import dot, homogeneous
from geomdepth.arithmetic.rationals import balanced_sum, to_float, to_fmpq, to_fraction
from geomdepth.depth.body.varsi import share_above
from geomdepth.polytope import Polytope
from geomdepth.polytope.triangulation import Simplex, boundary_simplices, simplex_size

Direction = Sequence[fmpq]

_MOST_FACET_DIRECTIONS = 64
_ROUNDNESS_BITS = 16
_NEARLY_SYMMETRIC = fmpq(101, 100)


@dataclass(frozen=True)
class Fan:
    """The point is the origin, and the coordinates are changed to make the body round.

    ``points`` are the vertices, and ``transform`` takes the row ``vertex - x`` to them. Each
    simplex has the probability of its cone as ``weight``. Its entry in ``normals`` is that
    weight times the ``a`` for which its plane is ``a . y = 1``.

    Directions may be kept to the first ``n`` coordinates of the body, which gives the depth
    under that marginal. Then ``points`` and ``normals`` hold only those ``n``.
    """

    points: list[list[fmpq]]
    simplices: list[Simplex]
    weights: list[fmpq]
    normals: list[list[fmpq]]
    transform: fmpq_mat
    facet_directions: list[list[fmpq]]  # Normals of the largest facets: cones are least on them.
    symmetry_bound: Fraction  # A lower bound on the depth, near 1/2 for nearly symmetric bodies.

    @classmethod
    def of(cls, body: Polytope, x: Vector, n: int | None = None) -> Fan:
        """The fan of a full-dimensional polytope about its interior point ``x``."""
        skeleton, apex, n = body._skeleton, homogeneous(x), n or body.dim
        origin = [to_fmpq(entry) for entry in x]
        offsets = [
            [fmpq(entry, point[0]) - c for entry, c in zip(point[1:], origin, strict=True)]
            for point in skeleton.points
        ]
        planes = []
        for row in skeleton.facets:
            scale = fmpq(-apex[0], dot(row, apex))
            planes.append([entry * scale for entry in row[1:]])

        tilings = boundary_simplices(skeleton)
        sizes = []
        for row, tiling in zip(skeleton.facets, tilings, strict=True):
            # Measured from a vertex and rescaled, since x may have very long digits.
            far = next(point for point in skeleton.points if dot(row, point))
            scale = fmpq(dot(row, apex) * far[0], dot(row, far) * apex[0])
            cones = ([far, *[skeleton.points[v] for v in simplex]] for simplex in tiling)
            sizes.append([simplex_size(cone) * scale for cone in cones])
        facet_sizes = list(map(balanced_sum, sizes))
        total = balanced_sum(facet_sizes)
        weights = [size / total for group in sizes for size in group]
        simplices = [simplex for tiling in tilings for simplex in tiling]

        kept = [offset[:n] for offset in offsets]
        transform = _rounding_transform(kept, simplices, weights)
        mapped = (fmpq_mat([plane[:n] for plane in planes]) * transform.inv().transpose()).tolist()
        plane_of = [plane for plane, tiling in zip(mapped, tilings, strict=True) for _ in tiling]
        largest = nlargest(_MOST_FACET_DIRECTIONS, range(len(mapped)), facet_sizes.__getitem__)
        return cls(
            (fmpq_mat(kept) * transform).tolist(),
            simplices,
            weights,
            [[w * entry for entry in plane] for w, plane in zip(weights, plane_of, strict=True)],
            transform,
            [_on_cube(mapped[i]) for i in largest if any(mapped[i])],
            _symmetry_bound(offsets, planes),
        )

    @property
    def n(self) -> int:
        return len(self.points[0])

    def heights(self, direction: Direction) -> list[fmpq]:
        return [dot(point, direction) for point in self.points]

    def mass(self, direction: Direction) -> Fraction:
        """The exact probability of ``direction . y >= 0``."""
        heights = self.heights(direction)
        shares = (share_above([heights[v] for v in simplex]) for simplex in self.simplices)
        return to_fraction(balanced_sum(w * s for w, s in zip(self.weights, shares, strict=True)))

    def original_direction(self, direction: Direction) -> Vector:
        """The same direction in the coordinates of the body."""
        return tuple(to_fraction(dot(row, direction)) for row in self.transform.tolist())


def float_array(rows: Sequence[Sequence[fmpq]]) -> np.ndarray:
    return np.array([[to_float(entry) for entry in row] for row in rows])


def _on_cube(direction: Direction) -> list[fmpq]:
    longest = max(map(abs, direction))
    return [entry / longest for entry in direction]


def _symmetry_bound(offsets: list[list[fmpq]], planes: list[list[fmpq]]) -> Fraction:
    """If -P lies in sP, then P/s and -P/s both lie in P, and every halfspace holds half of them."""
    stretch = fmpq(1)
    for plane in planes:
        stretch = max(stretch, -min(dot(plane, offset) for offset in offsets))
        if stretch > _NEARLY_SYMMETRIC:
            return Fraction(0)
    return to_fraction(1 / (2 * stretch ** len(planes[0])))


def _rounding_transform(
    points: list[list[fmpq]], simplices: list[Simplex], weights: list[fmpq]
) -> fmpq_mat:
    """An invertible map to near-isotropic position. Its quality affects only the speed."""
    edges = [[a - b for a, b in zip(point, points[0], strict=True)] for point in points[1:]]
    bounding = bounding_transform(edges)
    corners = float_array((fmpq_mat(points) * bounding).tolist())[np.array(simplices)]
    mass, count = float_array([weights])[0], len(simplices[0])
    sums = corners.sum(axis=1)
    second = np.einsum("s,svi,svj->ij", mass, corners, corners) + (sums.T * mass) @ sums
    mean = mass @ sums / (count + 1)
    covariance = second / ((count + 1) * (count + 2)) - np.outer(mean, mean)
    covariance += np.eye(len(mean)) * 2.0**-40
    whitening = np.triu(np.linalg.inv(np.linalg.cholesky(covariance)).T)
    rounded = np.ceil(whitening * 2**_ROUNDNESS_BITS).astype(np.int64)
    return bounding * fmpq_mat(rounded.tolist()) / 2**_ROUNDNESS_BITS
