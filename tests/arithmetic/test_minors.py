from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geomdepth.arithmetic.minors import chosen_minors, maximal_minors, stackable
from tests import oracles

HADAMARD = [(1, 1, 1, 1), (1, -1, 1, -1), (1, 1, -1, -1), (1, -1, -1, 1)]


@given(st.data(), st.integers(1, 5), st.integers(0, 1), st.integers(1, 70))
def test_minors_agree_with_the_oracle(data, height, extra, bits):
    row = st.tuples(*[st.integers(-(2**bits), 2**bits)] * (height + extra))
    rows = data.draw(st.lists(row, min_size=height, max_size=height))
    found = [minor.item() for minor in maximal_minors(stackable(rows, height)[None])]
    choices = combinations(range(height + extra), height)
    assert found == [oracles.det([[row[j] for j in chosen] for row in rows]) for chosen in choices]


@pytest.mark.parametrize(("scale", "kind"), [(27554, np.int64), (27555, object)])
def test_determinants_on_each_side_of_64_bits(scale, kind):
    matrix = [tuple(scale * entry for entry in row) for row in HADAMARD]
    assert stackable(matrix, 4).dtype == kind
    orders = list(permutations(range(4))) * 2
    expected = [oracles.det([matrix[i] for i in order]) for order in orders]
    assert chosen_minors(matrix, orders, [(0, 1, 2, 3)] * len(orders)) == expected
    assert (max(expected) < 2**63) == (kind is np.int64)
