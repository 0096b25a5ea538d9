"""An exact change of coordinates after which floats can hold even a needle-thin set."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from flint import fmpq, fmpq_mat

_THIN = 1e-6


def bounding_transform(vectors: Sequence[Sequence[fmpq]]) -> fmpq_mat:
    """A matrix that takes spanning row vectors into [-1, 1]^n, and spreads them across it.

    It is elimination with pivoting, so scaling a coordinate does not change where they land.
    """
    n = len(vectors[0])
    rows = [list(vector) for vector in vectors]
    transform = [[fmpq(int(i == j)) for j in range(n)] for i in range(n)]
    for k in range(n):
        pivot = list(max(rows, key=lambda row: abs(row[k])))
        for row in rows + transform:
            row[k] /= pivot[k]
            for j in range(k + 1, n):
                row[j] -= row[k] * pivot[j]
    return fmpq_mat(transform)


def looks_thin(vectors: np.ndarray) -> bool:
    """Whether the rows hug a hyperplane. The answer affects only which method is tried."""
    with np.errstate(under="ignore"):
        scaled = vectors / (np.abs(vectors).max(axis=0) + 1e-300)
        scaled /= np.abs(scaled).max(axis=1, keepdims=True) + 1e-300
        spread = np.linalg.eigvalsh(scaled.T @ scaled)
    return bool(spread[0] < _THIN**2 * spread[-1])
