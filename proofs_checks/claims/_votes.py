"""What the claims about Schapire's lecture share.

A margin depends only on which hypotheses are right. So a distribution of examples is a list of
weighted patterns, with +1 for right and -1 for wrong, and a sample is a count of each.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from hypothesis import strategies as st

from geomdepth.learning import VoteLaw, VotingClassifier

LECTURE = "Schapire, Lecture 11 (2008)"

RISKS = st.sampled_from([Fraction(risk) for risk in ("1/10", "1/20", "1/2", "9/10", "1/1000")])
_ODDS = st.sampled_from([1, 1, 2, 3, 5, 9])


class Examples(NamedTuple):
    """A distribution, as distinct ``patterns`` with these ``odds``."""

    patterns: Sequence[tuple[int, ...]]
    odds: Sequence[int]

    @property
    def class_size(self) -> int:
        return len(self.patterns[0])

    def margins(self, f: VotingClassifier) -> tuple[Fraction, ...]:
        return f.margins(self.patterns, [1] * len(self.patterns))

    def loss(self, f: VotingClassifier, theta: Fraction | int) -> Fraction:
        return f.margin_loss(self.patterns, [1] * len(self.patterns), theta, self.odds)

    def mass(self, event: frozenset[int]) -> Fraction:
        return Fraction(sum(self.odds[i] for i in event), sum(self.odds))


@st.composite
def distributions(draw: st.DrawFn, most_patterns: int = 4) -> Examples:
    """Over two to four hypotheses. The first pattern has one right and the rest wrong."""
    size = draw(st.integers(2, 4))
    first = (1, *[-1] * (size - 1))
    others = st.sampled_from([p for p in product((1, -1), repeat=size) if p != first])
    patterns = (first, *draw(st.lists(others, min_size=1, max_size=most_patterns - 1, unique=True)))
    return Examples(patterns, draw(st.tuples(*[_ODDS] * len(patterns))))


@st.composite
def weighted_votes(draw: st.DrawFn) -> tuple[Examples, tuple[int, ...]]:
    """A distribution, and the weights of a vote."""
    examples = draw(distributions(5))
    return examples, draw(st.tuples(*[_ODDS] * examples.class_size))


def fractions(low: int, high: int, denominator: int) -> st.SearchStrategy[Fraction]:
    return st.integers(low, high).map(lambda k: Fraction(k, denominator))


def sizes(most: int) -> st.SearchStrategy[int]:
    """From 1 to ``most``; as often tiny, where prefactors show, as large, where exponents do."""
    return st.integers(1, 12) | st.integers(1, most)


def frequency_below(chance: Fraction, m: int, level: Fraction) -> Fraction:
    """The probability that an event of this ``chance`` has frequency below ``level``."""
    return VoteLaw(2 * chance - 1, m).below(2 * level - 1)
