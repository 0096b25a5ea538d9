"""Enclosures of exp, log and sqrt that share nothing with the library's ball arithmetic.

The claims write each bound as its text prints it, and compare the library's value with that.
"""

from __future__ import annotations

from collections.abc import Callable
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction

import geomdepth as gd
from proofs_checks import Outcome, at_most, equal, vacuous

Real = int | Fraction | gd.Enclosure

_DOWN, _UP = (Context(28, mode, MIN_EMIN, MAX_EMAX) for mode in (ROUND_FLOOR, ROUND_CEILING))


def _increasing(function: Callable[[Context, Decimal], Decimal], x: Real) -> gd.Enclosure:
    """``decimal`` rounds these functions correctly, so one more step outward is enough."""
    low, high = (x.lower, x.upper) if isinstance(x, gd.Enclosure) else (x, x)
    lower = function(_DOWN, _DOWN.divide(low.numerator, low.denominator))
    upper = function(_UP, _UP.divide(high.numerator, high.denominator))
    # A result of 0 is exact, and its neighbours have too many digits to write as fractions.
    return gd.Enclosure(
        Fraction(lower and _DOWN.next_minus(lower)), Fraction(upper and _UP.next_plus(upper))
    )


def exp(x: Real) -> gd.Enclosure:
    return _increasing(Context.exp, x)


def log(x: Real) -> gd.Enclosure:
    return _increasing(Context.ln, x)


def sqrt(x: Real) -> gd.Enclosure:
    return _increasing(Context.sqrt, x)


def agree(library: gd.Enclosure | float, printed: gd.Enclosure) -> Outcome:
    """Whether two positive numbers are equal, however small they are."""
    return equal(library / printed, 1)


def chance_at_most(chance: Real, bound: Real) -> Outcome:
    """A bound on a probability, which says nothing from 1 up or of an impossible event."""
    if bound >= 1:
        return vacuous("the bound is 1 or more")
    if chance == 0:
        return vacuous("the event is impossible")
    return at_most(chance, bound)
