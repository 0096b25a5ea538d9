"""The point of a convex hull that is nearest to the origin, exactly.

With rows ``h = (w, w * z)``, it is the non-negative least squares problem
``min |sum(mu * h) - (1, 0, ..., 0)|``: the convex weights are ``mu * w``, scaled to sum to 1.
Lawson and Hanson's method solves that from the proposed face. Each step lowers the residual
strictly, so no face comes twice.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat

from geomdepth import progress
from geomdepth.arithmetic.conversion import Vector
from geomdepth.arithmetic.linalg import IntVector, homogeneous
from geomdepth.arithmetic.rationals import to_fraction
from geomdepth.optimize.proposals import Floats, propose_nearest_face
from geomdepth.optimize.simplex import independent_columns


@dataclass(frozen=True)
class NearestPoint:
    """``point`` is the convex combination with ``weights``, and ``z . point >= |point|^2`` for
    every ``z``, with equality at the indices ``touching``."""

    point: Vector
    weights: Vector
    touching: tuple[int, ...]


def _floats(rows: Sequence[IntVector]) -> Floats:
    """The points as columns, scaled alike so that none overflows."""
    shift = max(max(map(abs, row[1:])).bit_length() - row[0].bit_length() for row in rows)
    up, down = max(-shift, 0), max(shift, 0)
    return np.array([[(entry << up) / (row[0] << down) for entry in row[1:]] for row in rows]).T


def _least_squares(rows: Sequence[IntVector], face: Sequence[int]) -> dict[int, fmpq]:
    if not face:
        return {}
    matrix = fmpz_mat([rows[i] for i in face])
    solution = (matrix * matrix.transpose()).solve(fmpz_mat([[rows[i][0]] for i in face]))
    return dict(zip(face, solution.entries(), strict=True))


def _first_face(rows: Sequence[IntVector], proposed: Sequence[int]) -> dict[int, fmpq]:
    """The most leading independent rows whose least squares coefficients are positive."""
    face = [proposed[i] for i in independent_columns([rows[i] for i in proposed])]
    while True:
        shares = _least_squares(rows, face)
        if all(share > 0 for share in shares.values()):
            return shares
        face.pop()


def _enter(rows: Sequence[IntVector], shares: dict[int, fmpq], new: int) -> dict[int, fmpq]:
    """Move toward the least squares solution with row ``new``, dropping rows that reach 0."""
    shares = {**shares, new: fmpq(0)}
    while True:
        goal = _least_squares(rows, list(shares))
        steps = [share / (share - goal[i]) for i, share in shares.items() if goal[i] <= 0]
        if not steps:
            return goal
        step = min(steps)
        moved = {i: share + step * (goal[i] - share) for i, share in shares.items()}
        shares = {i: share for i, share in moved.items() if share > 0}


def nearest_point(points: Sequence[Vector]) -> NearestPoint:
    """The point of least norm in the hull of one or more ``points``, with its proof.

    >>> nearest_point([(2, 0), (0, 1)]).point
    (Fraction(2, 5), Fraction(4, 5))
    """
    given = [homogeneous(point) for point in points]
    first_index = {row: i for i, row in reversed(list(enumerate(given)))}
    rows = sorted(first_index)
    matrix, width = fmpz_mat(rows), len(rows[0])
    target = fmpq_mat(width, 1, [1] + [0] * (width - 1))
    shares = _first_face(rows, propose_nearest_face(_floats(rows)))
    for steps in count(1):
        face = fmpz_mat(len(shares), width, [entry for i in shares for entry in rows[i]])
        reached = face.transpose() * fmpq_mat(len(shares), 1, list(shares.values()))
        gains = (matrix * (target - reached).numer_denom()[0]).entries()
        violated = [i for i, gain in enumerate(gains) if gain > 0]
        if not violated:
            break
        shares = _enter(rows, shares, max(violated, key=lambda i: gains[i] // rows[i][0]))
        progress.report("exact steps to the nearest point", steps)
    total, *moment = reached.entries()
    weights = [Fraction(0)] * len(given)
    for i, share in shares.items():
        weights[first_index[rows[i]]] = to_fraction(share * rows[i][0] / total)
    tight = {row for row, gain in zip(rows, gains, strict=True) if gain == 0}
    return NearestPoint(
        tuple(to_fraction(entry / total) for entry in moment),
        tuple(weights),
        tuple(i for i, row in enumerate(given) if row in tight),
    )
