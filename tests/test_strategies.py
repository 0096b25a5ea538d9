from fractions import Fraction

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

import geomdepth as gd
from geomdepth import strategies

SEARCH = settings(max_examples=500)


@given(strategies.polytopes(2, 4, max_vertices=6))
def test_polytopes_are_solid_and_within_their_limits(P):
    assert 2 <= P.dim == P.ambient_dim <= 4
    assert len(P.vertices) <= 6


@pytest.mark.parametrize(
    ("strategy", "wanted"),
    [
        (strategies.polytopes(3, 3, allow_flat=True), lambda P: P.dim == 2),
        (strategies.polytopes(2, 2), lambda P: len(P.vertices) == 5),
        (strategies.point_sets(2, 2), lambda points: len(set(points)) < len(points)),
        (strategies.version_spaces(2, 2), lambda V: V.prior_mass < 1),
        (strategies.concept_classes(any_loss=True), lambda C: C.loss is not None),
    ],
)
def test_special_cases_come_up(strategy, wanted):
    assert wanted(find(strategy, wanted, settings=SEARCH))


@given(strategies.point_sets(2, 3, min_size=2, max_size=4))
def test_point_sets_are_within_their_limits(points):
    assert 2 <= len(points) <= 4
    assert {len(point) for point in points} in ({2}, {3})


@given(strategies.version_spaces(), st.data())
def test_priors_lie_in_the_unit_ball(V, data):
    assert all(sum(c * c for c in vertex) <= 1 for vertex in V.prior.polytope.vertices)
    assert V.volume > 0
    assert any(data.draw(strategies.queries(V)))


@given(strategies.version_spaces(2, 3, prior="ball"), st.data())
def test_queries_split_the_ball_posterior(V, data):
    x = data.draw(strategies.queries(V))
    assert len(x) == V.ambient_dim
    assert V.probability(x).width < Fraction(1, 10**9)


@given(strategies.concept_classes(2, 3, max_labels=3, any_loss=True), st.data())
def test_hypotheses_suit_their_class(C, data):
    assert 2 <= len(C.label_table) <= 3
    assert 0 <= gd.bayes_depth(data.draw(strategies.hypotheses(C, allow_random=True)), C) <= 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: strategies.polytopes(0), "min_dim must be at least 1"),
        (lambda: strategies.polytopes(3, 2), "max_dim must be at least 3"),
        (lambda: strategies.polytopes(3, 3, max_vertices=3), "max_vertices must be at least 4"),
        (lambda: strategies.version_spaces(prior="box"), "'polytope' or 'ball'"),
        (lambda: strategies.queries(3), "must be a VersionSpace"),
    ],
)
def test_bad_arguments_fail_at_once(call, message):
    with pytest.raises(gd.InputError, match=message):
        call()
