"""Definition 2 written out, apart from the library, which refuses negative losses."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import geomdepth as gd

# A class under the zero-one loss, a rule, and a number that is added to every loss.
Shifted = tuple[gd.ConceptClass, Sequence[Any], int]


def risk(concepts: gd.ConceptClass, x: int, prediction: Any) -> Fraction:
    """The expected loss at ``x`` of a label, or of a distribution over labels."""
    chances = prediction if isinstance(prediction, Mapping) else {prediction: 1}
    loss, total = concepts.loss, Fraction(0)
    for row, weight in zip(concepts.label_table, concepts.weights, strict=True):
        total += weight * sum(
            chance * (loss[y, row[x]] if loss else y != row[x]) for y, chance in chances.items()
        )
    return total


def risk_pairs(
    concepts: gd.ConceptClass, h: Sequence[Any], shift: int = 0
) -> list[tuple[Fraction, Fraction]]:
    """At each instance, the least expected loss and that of ``h``."""
    return [
        (min(risk(concepts, x, y) for y in concepts.labels) + shift, risk(concepts, x, own) + shift)
        for x, own in enumerate(h)
    ]


def ratios(pairs: Sequence[tuple[Fraction, Fraction]]) -> list[Fraction]:
    """The ratios whose infimum is the Bayes depth, with 0/0 as 1."""
    return [least / own if least != own else Fraction(1) for least, own in pairs]
