"""What a check says about one instance, and the comparisons that decide it."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from hypothesis.errors import UnsatisfiedAssumption

from geomdepth import Enclosure, InputError, LimitError, UndecidedError
from geomdepth.arithmetic.conversion import as_positive
from geomdepth.arithmetic.enclosure import as_enclosure

VERDICTS = ("holds", "tight", "vacuous", "undecided", "violated")


@dataclass(frozen=True)
class Outcome:
    """A ``verdict`` on one instance, with the ``value`` and ``bound`` that were compared.

    ``slack`` is how far the value is from breaking the bound. It steers the search and picks
    the closest instance, and decides nothing.

    >>> print(at_least("1/2", "4/9"))
    holds: 1/2 >= 4/9
    """

    verdict: str
    value: Enclosure | None = None
    relation: str = ""
    bound: Enclosure | None = None
    slack: float | None = None
    reason: str = ""

    def __post_init__(self) -> None:
        if self.verdict not in VERDICTS:
            raise InputError(f"verdict must be one of {', '.join(VERDICTS)}, not {self.verdict!r}")

    def __bool__(self) -> bool:
        raise InputError("an Outcome is neither true nor false; join outcomes with all_of()")

    def __str__(self) -> str:
        if self.value is None:
            return f"{self.verdict}: {self.reason}" if self.reason else self.verdict
        suffix = " is false" if self.verdict == "violated" else ""
        return f"{self.verdict}: {self.value} {self.relation} {self.bound}{suffix}"

    def __repr__(self) -> str:
        return f"<Outcome {self}>"


def _plain(number: Any) -> Enclosure:
    enclosure = as_enclosure(number)
    return Enclosure(enclosure.lower, enclosure.upper)


def _slack(large: Fraction, small: Fraction) -> float:
    """Relative, so that tiny probabilities steer too; rounded, so that every machine agrees."""
    if large == small:
        return 0.0
    if large > 0 and small > 0:
        ratio = large / small
        return round(math.log(ratio.numerator) - math.log(ratio.denominator), 8)
    return round(float((large - small) / max(abs(large), abs(small))), 8)


def _inequality(value: Any, relation: str, bound: Any, tol: Any) -> Outcome:
    sign, width = (1 if relation == ">=" else -1), as_positive(tol, "tol")
    if isinstance(bound, float) and sign * bound == -math.inf:
        return vacuous("the bound is infinite")
    if isinstance(value, float) and math.isinf(value):
        verdict = "holds" if sign * value > 0 else "violated"
        return Outcome(verdict, reason=f"the value is {value}")
    if isinstance(bound, float) and math.isinf(bound):
        return Outcome("violated", reason=f"{_plain(value)} {relation} {bound} is false")
    value, bound = _plain(value), _plain(bound)
    margin = sign * (value - bound)
    if margin.upper < 0:
        verdict = "violated"
    elif margin.upper == 0 and margin.width <= width:
        verdict = "tight"
    else:
        verdict = "holds" if margin.lower >= 0 else "undecided"
    ends = (value.upper, bound.lower) if sign > 0 else (bound.upper, value.lower)
    return Outcome(verdict, value, relation, bound, _slack(*ends))


def at_least(value: Any, bound: Any, tol: Any = 1e-9) -> Outcome:
    """The outcome of ``value >= bound``, for exact numbers or enclosures.

    It is tight if the value's upper end is exactly the bound and its width is at most ``tol``.

    >>> [at_least(v, 0.5).verdict for v in (0.6, 0.5, 0.4, Enclosure(0.4, 0.6))]
    ['holds', 'tight', 'violated', 'undecided']
    """
    return _inequality(value, ">=", bound, tol)


def at_most(value: Any, bound: Any, tol: Any = 1e-9) -> Outcome:
    """The outcome of ``value <= bound``: the mirror image of ``at_least``.

    >>> at_most("5/4", 1), at_most(7, math.inf)
    (<Outcome violated: 5/4 <= 1 is false>, <Outcome vacuous: the bound is infinite>)
    """
    return _inequality(value, "<=", bound, tol)


def equal(value: Any, expected: Any, tol: Any = 1e-9) -> Outcome:
    """The outcome of an identity. Enclosures that overlap are tight if within ``tol``.

    >>> [equal(v, 0.5).verdict for v in ("1/2", 0.4, Enclosure(0.4, 0.6))]
    ['tight', 'violated', 'undecided']
    """
    value, expected = _plain(value), _plain(expected)
    distance = abs(value - expected)
    if distance.lower > 0:
        verdict = "violated"
    else:
        verdict = "tight" if distance.upper <= as_positive(tol, "tol") else "undecided"
    slack = -abs(_slack(value.midpoint, expected.midpoint)) if verdict == "violated" else 0.0
    return Outcome(verdict, value, "==", expected, slack)


def vacuous(reason: str = "") -> Outcome:
    """The outcome of an instance about which the claim says nothing.

    >>> vacuous("the bound is above 1")
    <Outcome vacuous: the bound is above 1>
    """
    return Outcome("vacuous", reason=reason)


def _as_outcome(answer: Any) -> Outcome:
    if isinstance(answer, Outcome):
        return answer
    symbolic = type(answer).__name__ in ("BooleanTrue", "BooleanFalse")  # SymPy
    if symbolic or isinstance(answer, (bool, np.bool_)):
        return Outcome("holds" if answer else "violated")
    raise InputError(f"a check must return an Outcome, True or False, not {type(answer).__name__}")


def all_of(main: Outcome | bool, *others: Outcome | bool) -> Outcome:
    """The first outcome that is violated, or else the first undecided, or else ``main``.

    >>> all_of(at_least(2, 1), True), all_of(at_least(2, 1), equal(1, 3))
    (<Outcome holds: 2 >= 1>, <Outcome violated: 1 == 3 is false>)
    """
    outcomes = [_as_outcome(answer) for answer in (main, *others)]
    return min(outcomes, key=lambda o: (o.verdict != "violated", o.verdict != "undecided"))


def judge(check: Callable[..., Any], *arguments: Any) -> Outcome:
    """Run a check. What the library cannot decide is undecided; other errors pass through."""
    try:
        return _as_outcome(check(*arguments))
    except (UndecidedError, LimitError) as error:
        return Outcome("undecided", reason=str(error))
    except UnsatisfiedAssumption:
        return vacuous("an assumption fails")
