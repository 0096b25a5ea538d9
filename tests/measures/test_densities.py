import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from scipy.integrate import dblquad, quad
from scipy.special import gammainc

import geomdepth as gd
from tests.quadrature import Quadrature

hull = gd.Polytope.from_vertices
PENTAGON = [(0, 0), (2, 0), (3, 1), (1, 2), (0, 1)]
SOLID = [(0, 0, 0), (2, 0, 0), (0, 2, 0), (0, 0, 1), (1, 1, 2), (2, 1, 1)]
SEGMENT = hull([0, 1])


def assert_agrees(measure, oracle):
    assert [float(c) for c in measure.centroid] == pytest.approx(oracle.centroid, abs=1e-11)
    for normal in np.random.default_rng(1).integers(-5, 6, (4, measure.ambient_dim)):
        offset = round(normal @ oracle.centroid + 0.3, 1)
        mass = measure.mass((normal, offset))
        assert float(mass) == pytest.approx(oracle.mass(normal, offset), abs=1e-11)
        assert isinstance(mass, Fraction) or mass.width < 1e-36


@pytest.mark.parametrize("points", [PENTAGON, SOLID])
@pytest.mark.parametrize("k", [0, 1, 2, 7, -5, -8])
def test_power_density_agrees_with_quadrature(points, k):
    a = [1, -0.5, 0.25][: len(points[0])]
    measure = gd.PowerDensity(hull(points), a, 3, k)
    assert_agrees(measure, Quadrature(points, lambda x: (x @ a + 3) ** k))
    assert measure.rho == (Fraction(1, k) if k else math.inf)


@pytest.mark.parametrize("points", [PENTAGON, SOLID])
@pytest.mark.parametrize("a", [(1, -2, 0.5), (1, 0, 0), (0, 0, 0), (1, 1e-40, 0), (1e-30, 0, 0)])
def test_exponential_density_agrees_with_quadrature_through_ties(points, a):
    a = a[: len(points[0])]
    measure = gd.ExponentialDensity(hull(points), a)
    assert_agrees(measure, Quadrature(points, lambda x: np.exp(x @ a)))
    assert all(entry.width < 1e-36 for entry in measure.centroid)


def test_a_steep_exponential_keeps_its_accuracy_and_its_far_tail_is_short():
    steep = gd.ExponentialDensity(SEGMENT, [-(10**30)])
    assert abs(steep.centroid[0] * 10**30 - 1) < 1e-35
    assert float(steep.mass(([-1], -1e-30))) == pytest.approx(math.exp(-1), abs=1e-15)
    far = steep.mass(([-1], -0.5))
    assert far.lower == 0 < far.upper < Fraction(1, 10**10_000)


def test_gaussian_agrees_with_quadrature():
    normal = gd.Gaussian([1, -1], [[2, 1], [1, 1]])

    def density(y, x):
        p, q = x - 1, y + 1
        return math.exp(-(p * p - 2 * p * q + 2 * q * q) / 2) / (2 * math.pi)

    expected, _ = dblquad(density, -15, 17, -40, lambda x: (1 - x) / 2, epsabs=1e-12)
    mass = normal.mass(([1, 2], 1))
    assert float(mass) == pytest.approx(expected, abs=1e-10) and mass.width < 1e-36


@pytest.mark.parametrize("measure", [gd.Gaussian(0, 1), gd.Gamma(2.5)], ids=repr)
def test_far_tails_are_bounded(measure):
    assert 0 < measure.mass(([-1], -1e30)).upper < Fraction(1, 10**10_000)
    assert measure.mass(([1], 1e30)) > 1 - Fraction(1, 10**36)


def test_singular_gaussian_is_exact_across_its_support():
    line = gd.Gaussian([0, 0], [[1, 1], [1, 1]])
    assert [line.mass(([1, -1], offset)).value for offset in (-1, 0, 1)] == [0, 1, 1]


@pytest.mark.parametrize("shape", [0.5, 1, 1.5, 7])
def test_gamma_agrees_with_quadrature(shape):
    def integral(power, end):
        return quad(lambda t: t ** (shape - 1 + power) * math.exp(-t / 2), 0, end)[0]

    law, total = gd.Gamma(shape, 2), integral(0, 200)
    assert float(law.centroid[0]) == pytest.approx(integral(1, 200) / total, abs=1e-7)
    assert float(law.mass(([2], 6))) == pytest.approx(integral(0, 3) / total, abs=1e-8)
    assert abs(law.mass(([2], 6)) + law.mass(([-1], -3)) - 1) < 1e-36
    assert [law.mass(h).value for h in [([1], 0), ([-1], 0), ([0], 0), ([0], -1)]] == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("shape", "end"), [(2.5, 1e-60), (1000, 400), (10**4, 9000), (10**4, 7500), (10**6, 10**6)]
)
def test_gamma_lower_tail_is_relatively_accurate(shape, end):
    mass = gd.Gamma(shape).mass(([1], end))
    assert float(mass) == pytest.approx(gammainc(shape, end), rel=1e-9, abs=0)
    assert mass.width * 10**36 < mass.lower


def test_a_flat_polytope_carries_the_density_of_its_hull():
    tilted = hull([(x, y, x + y + 1) for x, y in PENTAGON])
    flat, plain = (
        gd.PowerDensity(tilted, [0, 0, 1], 0, -4),
        gd.PowerDensity(hull(PENTAGON), [1, 1], 1, -4),
    )
    assert flat.centroid[:2] == plain.centroid
    assert flat.mass(([1, 0, 1], 3)) == plain.mass(([2, 1], 2))
    assert gd.ExponentialDensity(hull([(1, 2)]), [3, 4]).centroid == (1, 2)


def test_restriction_is_conditioning():
    prior = gd.PowerDensity(hull(PENTAGON), [1, 2], 0, 3)
    posterior = prior.restricted(prior.polytope.cut([1, 0], 2))
    assert posterior.mass(([1, 0], 1)) == prior.mass(([1, 0], 1)) / prior.mass(([1, 0], 2))
    with pytest.raises(gd.InputError, match="within"):
        posterior.restricted(prior.polytope)


@pytest.mark.parametrize(
    "measure",
    [
        gd.PowerDensity(SEGMENT, [1], 0, 2),
        gd.ExponentialDensity(SEGMENT, [1]),
        gd.Gaussian(0, 1),
        gd.Gamma(2),
    ],
    ids=repr,
)
def test_measures_are_values(measure):
    assert len(measure.centroid) == 1
    assert len({measure, pickle.loads(pickle.dumps(measure))}) == 1
    with pytest.raises(AttributeError):
        measure.anything = 1


@pytest.mark.parametrize(
    ("build", "error", "message"),
    [
        (lambda: gd.PowerDensity(SEGMENT, [1], 1, -2), gd.InputError, "at most -3"),
        (lambda: gd.PowerDensity(SEGMENT, [1], 1, 0.5), gd.InputError, "whole number"),
        (lambda: gd.PowerDensity(SEGMENT, [1], -0.5, 2), gd.InputError, r"vertex \(0\)"),
        (lambda: gd.PowerDensity(SEGMENT, [1], 0, -3), gd.InputError, "positive"),
        (lambda: gd.PowerDensity(SEGMENT, [0], 0, 1), gd.InputError, "whole polytope"),
        (lambda: gd.PowerDensity(SEGMENT, [1], 1, 10**9), gd.LimitError, "k is too large"),
        (lambda: gd.ExponentialDensity([0, 1], [1]), gd.InputError, "Polytope"),
        (lambda: gd.ExponentialDensity(SEGMENT, [1, 2]), gd.InputError, "2 coordinates"),
        (lambda: gd.ExponentialDensity(SEGMENT.cut([1], -1), [1]), gd.EmptyError, "empty"),
        (lambda: gd.Gaussian([0, 0], [[1, 2], [2, 1]]), gd.InputError, "semidefinite"),
        (lambda: gd.Gaussian([0, 0], [[0, 0], [0, -1]]), gd.InputError, "semidefinite"),
        (lambda: gd.Gaussian([0, 0], [[1, 0], [1, 1]]), gd.InputError, "symmetric"),
        (lambda: gd.Gaussian([0, 0], [[1, 0]]), gd.InputError, "1 rows"),
        (lambda: gd.Gamma(0), gd.InputError, "shape"),
    ],
)
def test_bad_input_is_named(build, error, message):
    with pytest.raises(error, match=message):
        build()
