"""Sets of small indices, held as the bits of an integer."""

from __future__ import annotations

from collections.abc import Iterable, Sequence


def members(bits: int) -> list[int]:
    """The indices in the set, ascending."""
    indices = []
    while bits:
        top = bits.bit_length() - 1
        indices.append(top)
        bits ^= 1 << top
    return indices[::-1]


def lowest(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def bitset(indices: Iterable[int]) -> int:
    """The set of some distinct indices."""
    return sum([1 << index for index in indices])


def transpose(sets: Sequence[int], count: int) -> list[int]:
    """For each of ``count`` indices, the set of positions in ``sets`` that hold it."""
    holders = [0] * count
    for position, bits in enumerate(sets):
        flag = 1 << position
        for index in members(bits):
            holders[index] |= flag
    return holders


def maximal(sets: Iterable[int]) -> list[int]:
    """The distinct sets that lie in no other."""
    kept: list[int] = []
    for bits in sorted(set(sets), key=int.bit_count, reverse=True):
        for other in kept:
            if bits & other == bits:
                break
        else:
            kept.append(bits)
    return kept
