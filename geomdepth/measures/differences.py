"""Integrals over a simplex of a function of one affine form, as divided differences.

The integral of ``f(w . levels)`` over the standard m-simplex of weights ``w`` is the divided
difference, at the levels, of an m-fold antiderivative of ``f`` (Hermite and Genocchi). With the
factor ``w[j]`` it is that of an (m + 1)-fold antiderivative, with level j taken twice.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence

from flint import arb, fmpq

Derivatives = Callable[[fmpq, int], arb]


def exp_derivatives(level: fmpq, order: int) -> arb:
    return arb(level).exp()


class DividedDifferences:
    """Of one function. The levels are exact, so ties are known, and near ties only cost bits."""

    def __init__(self, levels: Sequence[fmpq], derivatives: Derivatives) -> None:
        self._levels, self._derivatives = sorted(levels), derivatives
        self._rank = [self._levels.index(level) for level in levels]
        self._known: dict[tuple[int, ...], arb] = {}

    def at(self, indices: Iterable[int]) -> arb:
        """The divided difference at the levels with these indices, which may repeat."""
        return self._at_ranks(tuple(sorted([self._rank[i] for i in indices])))

    def _at_ranks(self, ranks: tuple[int, ...]) -> arb:
        value = self._known.get(ranks)
        if value is None:
            low, order = self._levels[ranks[0]], len(ranks) - 1
            if ranks[0] == ranks[-1]:
                value = self._derivatives(low, order) / math.factorial(order)
            else:
                rise = self._at_ranks(ranks[1:]) - self._at_ranks(ranks[:-1])
                value = rise / (self._levels[ranks[-1]] - low)
            self._known[ranks] = value
        return value
