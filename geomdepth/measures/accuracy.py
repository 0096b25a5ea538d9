"""Turning balls into enclosures that are narrow, and short enough to write down."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from flint import arb

from geomdepth import limits
from geomdepth.arithmetic.balls import from_ball, precision
from geomdepth.arithmetic.enclosure import Enclosure

# A far tail such as exp(-10^30) is a short ball, but no memory holds it as a fraction.
_NEGLIGIBLE_BITS = 1 << 16


def accurate(compute: Callable[[], list[arb]], bits: int) -> list[arb]:
    """The balls of ``compute``, at a precision raised until each has ``bits`` correct bits."""
    working = bits + 96
    while True:
        with precision(working):
            balls = compute()
        if all(ball.is_finite() and ball.rel_accuracy_bits() >= bits for ball in balls):
            return balls
        working *= 2
        limits.DIGITS.check(working // 8, "the measure needs too much precision")


def short_enclosure(ball: arb, bits: int) -> Enclosure:
    """``from_ball``, but a ball far smaller than ``2 ** -bits`` is widened to hold 0."""
    exponent = max(_NEGLIGIBLE_BITS, 2 * bits)
    with precision(bits):
        if not ball.is_zero() and abs(ball) < arb((1, -exponent)):
            return Enclosure(Fraction(-1, 1 << exponent), Fraction(1, 1 << exponent))
    return from_ball(ball)


def probability(compute: Callable[[], arb], bits: int) -> Enclosure:
    """An enclosure within [0, 1] of the positive probability that ``compute`` evaluates."""
    found = short_enclosure(accurate(lambda: [compute()], bits)[0], bits)
    return Enclosure(max(found.lower, 0), min(found.upper, 1))
