import math
import operator
import pickle
from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

import geomdepth as gd
from tests.instances import rationals

triples = st.lists(rationals, min_size=3, max_size=3).map(sorted)
COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]


@given(triples, triples, st.sampled_from([operator.add, operator.sub, operator.mul]))
def test_arithmetic_gives_exactly_the_range(a, b, operation):
    result = operation(gd.Enclosure(a[0], a[2]), gd.Enclosure(b[0], b[2]))
    values = [operation(x, y) for x in a for y in b]
    assert (result.lower, result.upper) == (min(values), max(values))


@given(triples, st.integers(1, 4))
def test_powers_give_exactly_the_range(a, power):
    values = [x**power for x in a + [0] * (a[0] < 0 < a[2])]
    result = gd.Enclosure(a[0], a[2]) ** power
    assert (result.lower, result.upper) == (min(values), max(values))


@pytest.mark.parametrize("compare", COMPARISONS)
def test_overlap_is_undecided_and_separation_is_not(compare):
    unit = gd.Enclosure(0, 1)
    for other in (gd.Enclosure(0.5, 2), F(1, 2), 0.5, unit):
        with pytest.raises(gd.UndecidedError):
            compare(unit, other)
    for other in (gd.Enclosure(2, 3), 2, F(3), 2.5, math.inf):
        assert compare(unit, other) == compare(0, 1)
        assert compare(other, unit) == compare(1, 0)
    assert compare(gd.Enclosure(1, 1), 1) == compare(1, 1)


def test_touching_ends_decide_only_what_they_prove():
    assert gd.Enclosure(0, 1) <= 1
    with pytest.raises(gd.UndecidedError):
        _ = gd.Enclosure(0, 1) < 1


def test_division_and_value_need_enough_precision():
    assert (1 / gd.Enclosure(2, 4)).width == F(1, 4)
    for undecided in (lambda e: 1 / e, lambda e: e.value, bool):
        with pytest.raises(gd.UndecidedError):
            undecided(gd.Enclosure(-1, 1))
    with pytest.raises(gd.InputError, match="above"):
        gd.Enclosure(1, 0)


def test_it_is_a_value_whose_text_is_still_true():
    enclosure = gd.Enclosure(F(1, 3), F(1, 3) + F(1, 10**12))
    lower, upper = map(F, str(enclosure)[1:-1].split(", "))
    assert lower <= enclosure.lower < enclosure.upper <= upper < lower + F(2, 10**12)
    assert vars(pickle.loads(pickle.dumps(enclosure))) == vars(enclosure)
    with pytest.raises(AttributeError):
        enclosure.lower = 0
