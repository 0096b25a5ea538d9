"""Theorem 1: the Bayes Point Machine errs at most e - 1 times as often as the Bayes classifier."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import factorial
from typing import Any

from hypothesis.strategies import SearchStrategy

import geomdepth as gd
from geomdepth import strategies
from proofs_checks import Claim, Mutant, Outcome, Part, all_of, at_most, equal, vacuous
from proofs_checks.claims._common import PAPER, paired, simplex_vertices

Instance = tuple[gd.VersionSpace, Sequence[int]]

# The terms of the series for e from 1/30! on add up to less than 2/30!.
_SERIES = sum(Fraction(1, factorial(k)) for k in range(1, 30))
E_MINUS_1 = gd.Enclosure(_SERIES, _SERIES + Fraction(2, factorial(30)))


def _instances(n: int) -> SearchStrategy[Instance]:
    return paired(strategies.version_spaces(n, n), strategies.queries)


def _ratio_at_most(factor: Callable[[int], Any]) -> Callable[[Instance], Outcome]:
    """Compares the two errors at ``x`` or at ``-x``, whichever the machine gets wrong."""

    def check(instance: Instance) -> Outcome:
        space, query = instance
        for x in (query, [-entry for entry in query]):
            positive = space.probability(x)
            error = 1 - positive if space.predict(x) > 0 else positive
            if error == 1:
                return Outcome("violated", reason="the machine is surely wrong, and Bayes is not")
            if 2 * error >= 1:
                ratio = error / (1 - error)
                bounded = at_most(ratio, factor(space.ambient_dim))
                return all_of(bounded, equal(space.error_ratio(x), ratio))
        return vacuous("the machine sides with a strict majority")

    return check


def _sharp(n: int) -> Fraction:
    return Fraction(n + 1, n) ** n - 1


def _cone(n: int) -> Instance:
    """A simplex around 0, cut through its centroid parallel to a facet."""
    vertices = [[(c - Fraction(1, n + 1)) / 2 for c in vertex] for vertex in simplex_vertices(n)]
    return gd.VersionSpace([], [], gd.Polytope.from_vertices(vertices)), (1,) * n


CLAIM = Claim(
    "theorem-1",
    "Under a log-concave prior, the centroid of the version space errs on any instance at most "
    "e - 1 times as often as the Bayes classifier.",
    source=f"{PAPER}, Theorem 1",
    parts=[
        Part(
            "printed",
            "Under the uniform prior on a polytope in the unit ball, the factor is at most e - 1.",
            _instances,
            _ratio_at_most(lambda n: E_MINUS_1),
            dims=(1, 2, 3, 4),
            max_dim=6,
            extremal=_cone,
            attained=False,
            mutants=[
                Mutant("The factor is 1", _ratio_at_most(lambda n: 1), dims=(2,)),
                Mutant("The factor is 1.24", _ratio_at_most(lambda n: "1.24"), dims=(2,)),
            ],
        ),
        Part(
            "sharp",
            "Under the uniform prior on a polytope in R^n, the factor is at most (1+1/n)^n - 1.",
            _instances,
            _ratio_at_most(_sharp),
            dims=(1, 2, 3, 4),
            max_dim=6,
            extremal=_cone,
            mutants=[
                Mutant(
                    "The factor of dimension n-1 holds",
                    _ratio_at_most(lambda n: _sharp(n - 1)),
                    dims=(3,),
                )
            ],
        ),
    ],
)
