"""Identities between the library's own routines.

The theorems are inequalities with room to spare, so a slightly wrong centroid or posterior could
pass them all. It cannot pass these.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from operator import mul
from typing import Any

from hypothesis import strategies as st

import geomdepth as gd
from geomdepth import strategies
from proofs_checks import Claim, Mutant, Outcome, Part, all_of, at_least, equal, vacuous
from proofs_checks.claims._common import paired
from proofs_checks.claims._machine import Query, spaces
from proofs_checks.claims._mean_voter import enclosed
from proofs_checks.claims._points import Point, inner_points

# A body or a measure, a point, and the normal of a hyperplane through it.
Cut = tuple[Any, Point, tuple[int, ...]]


def _dot(u: Sequence[Any], v: Sequence[Any]) -> Any:
    return sum(map(mul, u, v))


def _sides(point: Point, normal: Sequence[int]) -> list[gd.Halfspace]:
    return [gd.Halfspace(u, _dot(u, point)) for u in (normal, [-entry for entry in normal])]


@st.composite
def _cuts(draw: st.DrawFn, sources: st.SearchStrategy[Any]) -> Cut:
    source = draw(sources)
    if isinstance(source, gd.Empirical):
        points = st.sampled_from(source.points) | inner_points(source.points)
    else:
        points = inner_points(getattr(source, "polytope", source).vertices)
    return source, draw(points), draw(strategies.directions(source.ambient_dim))


def _averages(whole: Sequence[Any], shares: Sequence[Any], parts: Sequence[Any]) -> list[Outcome]:
    return [equal(_dot(shares, column), mean) for mean, *column in zip(whole, *parts, strict=True)]


def _halves_add_up(centre: Callable[[gd.Polytope], Point]) -> Callable[[Cut], Outcome]:
    def check(instance: Cut) -> Outcome:
        body, point, normal = instance
        halves = [body.cut(*side) for side in _sides(point, normal)]
        shares = [half.volume / body.volume for half in halves]
        moments = _averages(centre(body), shares, [centre(half) for half in halves])
        return all_of(equal(sum(half.volume for half in halves), body.volume), *moments)

    return check


def _witness_is_lightest(weigh: Callable[[Any, gd.Halfspace], Any]) -> Callable[[Cut], Outcome]:
    def check(instance: Cut) -> Outcome:
        measure, point, normal = instance
        depth = gd.halfspace_depth(point, measure, tol=1e-4)
        rivals = [at_least(weigh(measure, side), depth.lower) for side in _sides(point, normal)]
        masses = weigh(measure, depth.halfspace), measure.mass(depth.halfspace)
        exact = [equal(mass, depth.upper) for mass in masses]
        return all_of(*exact, depth.halfspace.contains(point), *rivals)

    return check


def _by_cutting(measure: Any, halfspace: gd.Halfspace) -> Fraction:
    if isinstance(measure, gd.Uniform):
        return measure.polytope.cut(*halfspace).volume / measure.polytope.volume
    return measure.mass(halfspace)


def _by_counting(sample: gd.Empirical, halfspace: gd.Halfspace, closed: bool = True) -> Fraction:
    slacks = (halfspace.offset - _dot(halfspace.normal, point) for point in sample.points)
    return Fraction(_dot(sample.weights, [s > 0 or (closed and s == 0) for s in slacks]))


def _bodies(n: int) -> st.SearchStrategy[Cut]:
    uniform = strategies.polytopes(n, n).map(gd.Uniform)
    return _cuts(
        uniform | strategies.power_densities(n, n, min_k=-n - 2, max_k=1, max_vertices=n + 2)
    )


def _splits(n: int) -> st.SearchStrategy[Query]:
    priors = "polytope", "ball", "power", "exponential", "sample"
    return paired(spaces(n, *priors, heavy_tails=True, max_examples=3), strategies.queries)


def _bayes_rule_holds(instance: Query, *, weighted: bool = True) -> Outcome:
    space, x = instance
    positive = enclosed(space.probability(x))
    if positive.upper == 0 or positive.lower == 1:
        return vacuous("the label is certain")
    chances, (plus, minus) = (positive, 1 - positive), (space.observe(x, y) for y in (1, -1))
    masses = [enclosed(half.prior_mass) / space.prior_mass for half in (plus, minus)]
    shares = chances if weighted else [Fraction(1, 2)] * 2
    return all_of(
        *map(equal, masses, chances),
        *_averages(space.centroid, shares, [plus.centroid, minus.centroid]),
        equal(plus.probability(x), 1),
        equal(minus.probability(x), 0),
        _dot(plus.centroid, x) > 0 >= _dot(minus.centroid, x),
    )


CLAIM = Claim(
    "consistency",
    "The library's volumes, centroids, depths and posteriors agree with one another.",
    parts=[
        Part(
            "moments",
            "The volumes and first moments of the two halves of a polytope add up to its own.",
            lambda n: _cuts(strategies.polytopes(n, n)),
            _halves_add_up(lambda body: body.centroid),
            dims=(2, 3, 4),
            max_dim=6,
            examples=150,
            mutants=[
                Mutant(
                    "The mean of the vertices adds up too",
                    _halves_add_up(lambda body: gd.Empirical(body.vertices).centroid),
                    dims=(2,),
                )
            ],
        ),
        Part(
            "body-depth",
            "On a polytope, a depth's witness holds the point and has the mass reported, and no "
            "other halfspace through the point is lighter than the lower end.",
            _bodies,
            _witness_is_lightest(_by_cutting),
            dims=(2, 3),
            max_dim=4,
            examples=100,
            mutants=[
                Mutant(
                    "The density can be ignored",
                    _witness_is_lightest(lambda m, h: _by_cutting(gd.Uniform(m.polytope), h)),
                    dims=(2,),
                )
            ],
        ),
        Part(
            "sample-depth",
            "In a sample, a depth's witness holds the point and as many atoms as reported, and "
            "no other closed halfspace through the point holds fewer.",
            lambda n: _cuts(strategies.samples(n, n, min_size=2)),
            _witness_is_lightest(_by_counting),
            dims=(1, 2, 3),
            max_dim=6,
            examples=150,
            mutants=[
                Mutant(
                    "Halfspaces may be open",
                    _witness_is_lightest(lambda m, h: _by_counting(m, h, closed=False)),
                    dims=(2,),
                )
            ],
        ),
        Part(
            "posterior",
            "Under every prior, the two posteriors after an instance lie on its two sides, have "
            "the masses that probability gives, and average to the centroid before.",
            _splits,
            _bayes_rule_holds,
            dims=(2, 3),
            max_dim=5,
            examples=160,
            mutants=[
                Mutant(
                    "The average needs no weights",
                    lambda instance: _bayes_rule_holds(instance, weighted=False),
                    dims=(2,),
                )
            ],
        ),
    ],
)
