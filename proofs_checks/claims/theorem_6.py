"""Theorem 6, the Mean Voter Theorem: a centroid is deep."""

from __future__ import annotations

from fractions import Fraction

import geomdepth as gd
from geomdepth import strategies
from proofs_checks import Claim, Mutant, Outcome, Part, at_least
from proofs_checks.claims._common import PAPER, simplex_vertices


def _deep(point: object, body: gd.Polytope, bound: Fraction) -> Outcome:
    return at_least(gd.halfspace_depth(point, body, threshold=bound), bound)


def _bound(n: int) -> Fraction:
    return Fraction(n, n + 1) ** n


def _centroid_is_deep(body: gd.Polytope) -> Outcome:
    return _deep(body.centroid, body, _bound(body.dim))


def _vertex_mean_is_deep(body: gd.Polytope) -> Outcome:
    mean = [sum(column) / len(column) for column in zip(*body.vertices, strict=True)]
    return _deep(mean, body, _bound(body.dim))


UNIFORM = Part(
    "uniform",
    "The centroid of a convex body in R^n has depth at least (n/(n+1))^n.",
    lambda n: strategies.polytopes(n, n),
    _centroid_is_deep,
    dims=(1, 2, 3, 4),
    max_dim=5,
    examples=800,
    extremal=lambda n: gd.Polytope.from_vertices(simplex_vertices(n)),
    mutants=[
        Mutant(
            "The bound of dimension n-1 holds",
            lambda body: _deep(body.centroid, body, _bound(body.dim - 1)),
            dims=(3,),
        ),
        Mutant("The mean of the vertices is as deep", _vertex_mean_is_deep, dims=(2,)),
    ],
)

CLAIM = Claim("theorem-6", UNIFORM.statement, parts=[UNIFORM], source=f"{PAPER}, Theorem 6")
