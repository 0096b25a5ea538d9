"""Moving between ``Fraction``, which users see, and FLINT's faster ``fmpq``."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from flint import fmpq


def to_fmpq(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def to_fraction(value: fmpq) -> Fraction:
    # Fraction(p, q) would take the gcd again, in quadratic time; FLINT keeps lowest terms.
    result = Fraction()
    result._numerator, result._denominator = int(value.p), int(value.q)  # type: ignore[attr-defined]
    return result


def balanced_sum(terms: Iterable[fmpq]) -> fmpq:
    """The sum, added in pairs so that long denominators meet only near the end."""
    level = list(terms)
    while len(level) > 8:
        odd_one = level[len(level) & ~1 :]
        level = [a + b for a, b in zip(level[::2], level[1::2], strict=False)] + odd_one
    return sum(level, fmpq())
