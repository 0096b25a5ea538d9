import math
import pickle
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import geomdepth as gd

numbers = st.fractions(-3, 3, max_denominator=3)
steps = st.lists(st.tuples(st.tuples(numbers, numbers), st.integers(1, 4)), min_size=1, max_size=3)


def summed(weighted_steps, count):
    values, weights = zip(*weighted_steps, strict=True)
    return gd.LatticeSum(values, count, weights)


@given(steps, steps, st.integers(0, 3), numbers)
def test_law_and_tail_match_enumeration(first, second, count, z):
    odds = Counter()
    for path in product(*[first] * count, second):
        end = tuple(sum(value[i] for value, _ in path) for i in range(2))
        odds[end] += math.prod(weight for _, weight in path)
    expected = {end: Fraction(weight, odds.total()) for end, weight in odds.items()}
    law = summed(first, count) + summed(second, 1)
    assert dict(zip(law.points, law.weights, strict=True)) == expected
    distances = {end: (end[0] - z) ** 2 + (end[1] - 1) ** 2 for end in expected}
    for square in set(distances.values()) - {0}:
        tail = sum(expected[end] for end in expected if distances[end] >= square)
        assert law.tail((z, 1), r_squared=square) == tail


def test_steps_may_be_far_apart_or_have_no_weight():
    law = gd.LatticeSum([0, 1, 10**30, 7], 2, weights=[1, 1, 1, 0])
    assert len(law.points) == 6 and law.tail(0, 2 * 10**30) == Fraction(1, 9)
    assert pickle.loads(pickle.dumps(law)).tail(0, 1) == Fraction(8, 9)


def test_depth_of_the_plane_walk_is_half_of_one_plus_the_atom():
    walk = gd.LatticeSum([(1, 0), (-1, 0), (0, 1), (0, -1)], 40)
    at_origin = Fraction(math.comb(40, 20), 2**40) ** 2
    assert gd.halfspace_depth((0, 0), walk).value == (1 + at_origin) / 2


def test_bad_input_is_named():
    coin = gd.LatticeSum([0, 1], 3)
    with pytest.raises(gd.InputError, match="count"):
        gd.LatticeSum([0, 1], -1)
    with pytest.raises(gd.InputError, match="exactly one"):
        coin.tail(0, 1, r_squared=1)
    with pytest.raises(gd.InputError, match="cannot add"):
        coin + gd.LatticeSum([(0, 0)], 1)
    with pytest.raises(gd.LimitError, match="GEOMDEPTH_MAX_LATTICE_MB"):
        gd.LatticeSum([0, 1], 10**9)
