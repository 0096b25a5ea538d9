"""Exact steps on integer vectors: merging lines, projecting, tilting, and the planar sweep."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from geomdepth.arithmetic.linalg import IntVector, dot, negated, primitive


class Least(NamedTuple):
    """A direction that is orthogonal to no vector but 0, and the weight on its closed side."""

    weight: int
    direction: IntVector


def without(vector: IntVector, axis: int) -> IntVector:
    return vector[:axis] + vector[axis + 1 :]


def with_zero(vector: IntVector, axis: int) -> IntVector:
    return (*vector[:axis], 0, *vector[axis:])


def merged(
    vectors: Iterable[IntVector], weights: Iterable[int]
) -> tuple[int, dict[IntVector, int]]:
    """The weight that every direction pays, and what is left, on one vector for each line."""
    totals: Counter[IntVector] = Counter()
    for vector, weight in zip(vectors, weights, strict=True):
        totals[primitive(vector)] += weight
    paid, left = 0, {}
    for vector, weight in totals.items():
        opposite = negated(vector)
        against = totals.get(opposite, 0)
        if vector >= opposite:
            paid += min(weight, against)
        if weight > against:
            left[vector] = weight - against
    return paid, left


def tilted(direction: IntVector, towards: IntVector, vectors: Iterable[IntVector]) -> IntVector:
    """``direction``, turned so little that only the vectors orthogonal to it change sides."""
    heights = ((dot(direction, vector), vector) for vector in vectors)
    most = max((abs(dot(towards, v)) // abs(height) for height, v in heights if height), default=0)
    return primitive([(most + 1) * a + b for a, b in zip(direction, towards, strict=True)])


def made_generic(direction: IntVector, vectors: Sequence[IntVector]) -> IntVector:
    """``direction``, tilted off every non-zero vector that is orthogonal to it."""
    ties = [vector for vector in vectors if dot(direction, vector) == 0 and any(vector)]
    if not ties:
        return direction
    base = 2
    while not all(dot(tie, (base**k for k in range(len(direction)))) for tie in ties):
        base *= base
    return tilted(direction, tuple(base**k for k in range(len(direction))), vectors)


def projected(vectors: Iterable[IntVector], pivot: IntVector, axis: int) -> list[IntVector]:
    """The vectors as directions orthogonal to ``pivot`` see them; ``pivot[axis]`` is positive."""
    lead = pivot[axis]
    return [
        without(
            tuple([lead * a - vector[axis] * b for a, b in zip(vector, pivot, strict=True)]), axis
        )
        for vector in vectors
    ]


def lifted(direction: IntVector, pivot: IntVector, axis: int) -> IntVector:
    """The direction orthogonal to ``pivot`` that acts as ``direction`` does on the projections."""
    scaled = [pivot[axis] * entry for entry in direction]
    return (*scaled[:axis], -dot(direction, without(pivot, axis)), *scaled[axis:])


def least_in_plane(lines: dict[IntVector, int]) -> Least:
    """Turn a halfplane through half a circle, past two or more vectors on distinct lines."""
    bits = 2 * max(abs(x) + abs(y) for x, y in lines).bit_length()
    events = []
    for (x, y), weight in lines.items():
        if (y, x) < (0, 0):
            x, y, weight = -x, -y, -weight
        # Distinct fractions of this size differ by more than 2^-bits, so the order is exact.
        events.append(((-x << bits) // (abs(x) + y), x, y, weight))
    events.sort()
    total, left = sum(lines.values()), sum(max(event[3], 0) for event in events)
    best, place, side = total + 1, 0, 1
    for i, event in enumerate(events):
        left -= event[3]
        best, place, side = min((best, place, side), (left, i, 1), (total - left, i, -1))
    _, x, y, _ = events[place]
    _, next_x, next_y, _ = events[(place + 1) % len(events)]
    wrap = 1 if place + 1 < len(events) else -1
    return Least(best, primitive([-side * (y + wrap * next_y), side * (x + wrap * next_x)]))
