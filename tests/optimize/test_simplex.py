from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geomdepth import UnboundedError
from geomdepth.optimize import simplex
from geomdepth.optimize.hull import HullOracle, Separator, Simplex
from geomdepth.optimize.proposals import propose_basis
from geomdepth.optimize.simplex import Infeasible, minimize


def inner(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


@given(st.data())
def test_every_answer_carries_its_proof_from_any_start(data):
    entries = st.sampled_from([0, 0, 1, -1, 2, -3, 10**400, 2**61 - 1])
    vectors = st.tuples(*[entries] * data.draw(st.integers(1, 4)))
    columns, right = data.draw(st.lists(vectors, min_size=1, max_size=9)), data.draw(vectors)
    costs = [data.draw(st.integers(0, 4)) for _ in columns]
    for start in ([], data.draw(st.lists(st.integers(0, len(columns) - 1), min_size=2))):
        answer = minimize(columns, right, costs, start)
        worth = [inner(answer.prices, column) for column in columns]
        if isinstance(answer, Infeasible):
            assert max(worth) <= 0 < inner(answer.prices, right)
            continue
        x = [answer.values.get(j, 0) for j in range(len(columns))]
        assert min(x) >= 0
        assert tuple(inner(row, x) for row in zip(*columns, strict=True)) == right
        assert all(price <= cost for price, cost in zip(worth, costs, strict=True))
        assert inner(costs, x) == inner(answer.prices, right)


def test_beales_cycling_example():
    rows = [[100, 0, 0, 25, -6000, -4, 900], [0, 100, 0, 50, -9000, -2, 300], [0, 0, 1, 0, 0, 1, 0]]
    costs = [0, 0, 0, -75, 15000, -2, 600]
    answer = minimize(list(zip(*rows, strict=True)), (0, 0, 1), costs, [0, 1, 2])
    assert answer.values == {0: Fraction(3, 100), 3: Fraction(1, 25), 5: 1}


def test_unbounded():
    with pytest.raises(UnboundedError):
        minimize([(1,), (-1,)], (0,), [-1, 0])


@pytest.mark.parametrize("width", [40, 900])
def test_a_proposed_basis_needs_no_pivot(width, monkeypatch):
    generator = np.random.default_rng(0)
    matrix, costs = generator.integers(-99, 99, (5, width)), generator.integers(1, 99, width)
    right = matrix[:, :9].sum(axis=1)
    start = propose_basis(matrix.astype(float), right.astype(float), costs.astype(float))
    problem = list(map(tuple, matrix.T.tolist())), tuple(right.tolist()), costs.tolist()
    expected = minimize(*problem)
    systems, solve = [], simplex._solve
    monkeypatch.setattr(simplex, "_solve", lambda *system: systems.append(1) or solve(*system))
    assert minimize(*problem, start) == expected
    assert len(systems) == 2  # the values and the prices


def test_the_oracle_repairs_only_what_floats_cannot_see():
    everything, costs = np.ones(3, bool), np.ones(3)
    plain = HullOracle([(1, 0), (-1, 1), (-1, -1)])
    assert plain.solve(everything, costs) == plain.solve(everything, costs) == Simplex((0, 1, 2))
    assert isinstance(plain.solve(np.array([True, True, False]), costs), Separator)
    assert plain.repairs == 0

    huge = 10**40
    sliver = HullOracle([(huge, huge + 1), (-huge, 1 - huge), (-1, 1)])
    answer = sliver.solve(everything, costs)
    assert all(inner(answer.direction, vector) < 0 for vector in sliver.vectors)
    assert sliver.repairs == 1


def test_a_column_proposed_twice_is_not_a_simplex(monkeypatch):
    oracle = HullOracle([(1, 0), (0, 1)])
    monkeypatch.setattr(oracle, "_ask_cvxpy", lambda *_: [0, 0])
    assert isinstance(oracle.solve(np.ones(2, bool), np.ones(2)), Separator)
