"""The hyperplane through the origin with the widest margin, exactly."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb

from geomdepth.arithmetic.balls import enclose
from geomdepth.arithmetic.conversion import Rows, Vector, as_rows, as_vector
from geomdepth.arithmetic.enclosure import Enclosure
from geomdepth.arithmetic.linalg import dot
from geomdepth.arithmetic.text import short_text, vector_text
from geomdepth.errors import InputError, NotSeparableError
from geomdepth.learning.labels import as_labels
from geomdepth.optimize.nearest import nearest_point

_ROWS_NAMED = 8


def as_examples(X: Any, y: Any) -> tuple[Rows, tuple[int, ...]]:
    """One or more exact rows, and a label of +1 or -1 for each."""
    rows = as_rows(X, "X")
    if not rows:
        raise InputError("X has no rows")
    return rows, as_labels(y, len(rows))


@dataclass(frozen=True, repr=False)
class MaxMargin:
    """The widest separation of the examples ``X``, ``y``.

    ``direction`` is ``sum(weights * y * X)``, the point of the hull of the signed examples that
    is nearest to the origin; its length is the margin. ``support`` lists every row that lies
    exactly at the margin, whether or not its weight is positive.
    """

    direction: Vector
    margin_squared: Fraction
    support: tuple[int, ...]
    weights: Vector
    X: Rows
    y: tuple[int, ...]

    @property
    def margin(self) -> Enclosure:
        """The square root of ``margin_squared``."""
        return enclose(arb.sqrt, self.margin_squared)

    def predict(self, x: Any) -> int:
        """+1 if ``direction . x > 0``, and otherwise -1."""
        return 1 if dot(self.direction, as_vector(x, "x", len(self.direction))) > 0 else -1

    def __repr__(self) -> str:
        return (
            f"<MaxMargin direction {vector_text(self.direction)}, "
            f"margin_squared {short_text(self.margin_squared)}, "
            f"support {vector_text(self.support)}>"
        )


def max_margin(X: Any, y: Any) -> MaxMargin:
    """The direction ``v`` that maximises the least ``y * (v . x) / |v|``. There is no intercept.

    Raises ``NotSeparableError``, with a proof, unless that margin is positive.

    >>> max_margin([(2, 0), (0, -1), (3, 3)], [1, -1, 1])
    <MaxMargin direction (2/5, 4/5), margin_squared 4/5, support (0, 1)>
    """
    rows, labels = as_examples(X, y)
    pairs = zip(rows, labels, strict=True)
    nearest = nearest_point([x if label > 0 else tuple(-e for e in x) for x, label in pairs])
    if not any(nearest.point):
        used = [str(i) for i, weight in enumerate(nearest.weights) if weight]
        named = ", ".join(used[:_ROWS_NAMED]) + (", ..." if len(used) > _ROWS_NAMED else "")
        raise NotSeparableError(
            "no hyperplane through the origin separates the examples: 0 is a convex combination "
            f"of y * x over the rows [{named}]",
            nearest.weights,
            rows,
            labels,
        )
    squared = dot(nearest.point, nearest.point)
    return MaxMargin(nearest.point, squared, nearest.touching, nearest.weights, rows, labels)
