"""The exact chance that a sample holds too few examples of some kind."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import ceil, comb

import geomdepth as gd


def least_count(m: int, frequency: gd.Enclosure) -> int:
    """The fewest of ``m`` examples that reach the frequency."""
    low, high = ceil(m * frequency.lower), ceil(m * frequency.upper)
    if low != high:
        raise gd.UndecidedError(f"{m} times {frequency} may be a whole number")
    return low


def shortfall_chance(odds: Sequence[int], m: int, needs: Mapping[frozenset[int], int]) -> Fraction:
    """The chance that some set of patterns comes up fewer times than it needs, in ``m`` draws."""
    binding = [(event, need) for event, need in needs.items() if need > 0]

    def failures(counts: tuple[int, ...], left: int) -> int:
        """The odds that the draws of the remaining patterns complete a failing sample."""
        i = len(counts)
        if i == len(odds) - 1:
            counts = (*counts, left)
            fails = any(sum(map(counts.__getitem__, event)) < need for event, need in binding)
            return odds[i] ** left if fails else 0
        rests = ((k, failures((*counts, k), left - k)) for k in range(left + 1))
        return sum(comb(left, k) * odds[i] ** k * rest for k, rest in rests if rest)

    return Fraction(failures((), m) if binding else 0, sum(odds) ** m)
