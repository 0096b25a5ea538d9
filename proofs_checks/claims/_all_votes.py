"""The chance that the margin bound fails for some f in co(H), some theta and some N.

Cut the simplex of weights by the hyperplanes where a pattern's margin is 0 or two margins are
equal. On a cell the margins keep their signs and order, so the least margin of any set of patterns
is linear, and greatest at a vertex. Moving to that vertex keeps every error an error. The bound's
slack falls as theta rises. So if any f and theta break the bound, then a vertex does, with theta
just below one of its positive margins.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations
from math import gcd, log, sqrt
from operator import mul, sub

from flint import fmpz_mat

import geomdepth as gd
from geomdepth.learning import margin_bound
from proofs_checks.claims._samples import least_count
from proofs_checks.claims._votes import Examples, frequency_below

Slack = Callable[[int, int, Fraction, Fraction], gd.Enclosure]


def vertices(examples: Examples) -> set[tuple[int, ...]]:
    """The vertices of the arrangement, as coprime weights."""
    size, patterns = examples.class_size, examples.patterns
    walls = {tuple(int(i == j) for j in range(size)) for i in range(size)}
    walls |= {*patterns, *(tuple(map(sub, a, b)) for a, b in combinations(patterns, 2))}
    found = set()
    for rows in combinations(walls, size - 1):
        basis, nullity = fmpz_mat([list(row) for row in rows]).nullspace()
        ray = [int(basis[i, 0]) for i in range(size)]
        if nullity == 1 and min(ray) * max(ray) >= 0:
            found.add(tuple(abs(entry) // gcd(*ray) for entry in ray))
    return found


def critical_cases(examples: Examples) -> Iterator[tuple[Fraction, Fraction, frozenset[int]]]:
    """A vertex's true error, one of its positive margins, and the patterns of lesser margin."""
    for weights in vertices(examples):
        margins = [Fraction(sum(map(mul, weights, p)), sum(weights)) for p in examples.patterns]
        error = examples.mass(frozenset(i for i, margin in enumerate(margins) if margin <= 0))
        for theta in {margin for margin in margins if margin > 0}:
            yield error, theta, frozenset(i for i, margin in enumerate(margins) if margin < theta)


def least_slack(m: int, size: int, theta: Fraction, delta: Fraction) -> gd.Enclosure:
    """The least slack over all N, if that is below 1, and otherwise one that is above 1.

    Up to N = 8/theta^2 the slack exceeds 4/e. Beyond, the slope of the root times
    exp(N theta^2/8) increases, so the slack falls and then rises, and a local minimum is global.
    """
    first, rate = int(8 / theta**2) + 1, float(theta**2 / 8)
    guess = float(first)
    for _ in range(4):
        slope = log(size) / sqrt(8 * m * (guess * log(size) + log((guess / 2 + 1) / delta)))
        guess = max(log(4 * rate / slope) / rate, first)

    def slack(votes: int) -> gd.Enclosure:
        return margin_bound(m, size, theta, delta, votes=votes).slack

    votes = round(guess)
    least = slack(votes)
    for step in (1, -1):
        while votes + step >= first and (neighbour := slack(votes + step)) < least:
            votes, least = votes + step, neighbour
    return least


def needs(examples: Examples, m: int, delta: Fraction, slack: Slack) -> dict[frozenset[int], int]:
    """The bound holds for all f and theta exactly if the sample has this many of each set."""
    cases = {case for case in critical_cases(examples) if case[0]}
    slacks = {theta: slack(m, examples.class_size, theta, delta) for theta in {c[1] for c in cases}}
    most: dict[frozenset[int], int] = {}
    for error, theta, event in cases:
        most[event] = max(most.get(event, 0), least_count(m, error - slacks[theta]))
    return most


def failure_chance(examples: Examples, m: int, delta: Fraction, slack: Slack) -> gd.Enclosure:
    """Between the greatest and the sum of the exact chances that each set falls short."""
    chances = [
        frequency_below(examples.mass(event), m, Fraction(need, m))
        for event, need in needs(examples, m, delta, slack).items()
    ]
    return gd.Enclosure(max(chances, default=0), min(sum(chances), 1))
