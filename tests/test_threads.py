"""Calls from several threads give what they give alone, and leave the process as it was."""

import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from flint import arb, ctx

import geomdepth as gd
from geomdepth.arithmetic.balls import enclose
from geomdepth.optimize import proposals


def calls():
    """Jobs on fresh, shared values, so that their caches are filled in the race."""
    points = np.random.default_rng(0).integers(-9, 10, (80, 3))
    body, sample = gd.Polytope.from_vertices(points[:9]), gd.Empirical(points)
    labels = np.sign(points @ [1, 0.01, 0.0001])
    space = gd.VersionSpace(points[:5], labels[:5])
    density = gd.ExponentialDensity(gd.Polytope.from_vertices(points[:5, :2]), [0.1, 0.2])
    return [
        lambda: gd.halfspace_depth(body.centroid, body),
        lambda: body.cut([1, 1, 1], 0).covariance,
        lambda: gd.depth_counts(points, sample).tolist(),
        lambda: gd.depth_counts(points[:2], sample, "lp").tolist(),
        lambda: gd.depth_region(sample, 2).vertices,
        lambda: space.centroid,
        lambda: space.probability([1, 2, 3]),
        lambda: gd.max_margin(points, labels).direction,
        lambda: gd.halfspace_depth(density.polytope.centroid, density, 1e-4),
        lambda: gd.Gaussian([0], [[1]]).mass(([1], 1)),
        lambda: [enclose(arb.exp, k, bits=20) for k in range(200)],
        lambda: [enclose(arb.exp, k, bits=900) for k in range(200)],
    ]


def ends(value):
    if isinstance(value, gd.Enclosure):
        return value.lower, value.upper
    return list(map(ends, value)) if isinstance(value, (list, tuple)) else value


def test_racing_calls_agree_with_lone_ones():
    alone = [ends(call()) for call in calls()]
    precision, interval = ctx.prec, sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            raced = list(pool.map(lambda call: ends(call()), [c for c in calls() for _ in "12"]))
    finally:
        sys.setswitchinterval(interval)
    assert raced[::2] == raced[1::2] == alone
    assert ctx.prec == precision


def test_a_running_solver_does_not_silence_another_thread():
    def build(matrix):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(warnings.warn, "too wide", gd.GeomDepthWarning).result()
        return proposals._nearest(matrix)

    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        proposals._solve(build, "CLARABEL", np.eye(2))
    assert [str(warning.message) for warning in heard] == ["too wide"]
