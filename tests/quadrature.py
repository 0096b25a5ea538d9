"""Float integration over polytopes, by Qhull and Gauss's rule. It shares no code with geomdepth."""

from itertools import combinations

import numpy as np
from scipy.optimize import minimize
from scipy.spatial import ConvexHull


def _simplex_rule(n, order=20):
    """Barycentric nodes and weights, from the cube collapsed onto the standard simplex."""
    roots, sizes = np.polynomial.legendre.leggauss(order)
    nodes, weights = np.ones((1, 1)), np.ones(1)
    for dim in range(n):
        t = (roots + 1) / 2
        nodes = np.concatenate([np.c_[nodes * s, np.full(len(nodes), 1 - s)] for s in t])
        weights = np.outer(sizes / 2 * t**dim, weights).ravel()
    return nodes, weights


class Quadrature:
    """The measure with the given density, a function of rows, on the hull of ``points``."""

    def __init__(self, points, density=lambda x: np.ones(len(x)), order=20):
        self.points, self.density = np.array(points, float), density
        self.rule = _simplex_rule(self.points.shape[1], order)
        self.total, moment = self._integrals(self.points)
        self.centroid = moment / self.total

    def _integrals(self, points):
        nodes, weights = self.rule
        faces = points[ConvexHull(points).simplices]
        apexes = np.broadcast_to(points.mean(axis=0), faces[:, :1].shape)
        sizes = np.abs(np.linalg.det(faces - apexes))
        x = (nodes @ np.concatenate([faces, apexes], axis=1)).reshape(-1, points.shape[1])
        masses = np.outer(sizes, weights).ravel() * self.density(x)
        return masses.sum(), masses @ x

    def mass(self, normal, offset):
        slack = float(offset) - self.points @ np.array(normal, float)
        if slack.max() <= 0:
            return 0.0
        kept = list(self.points[slack >= 0])
        for i, j in combinations(range(len(slack)), 2):
            if slack[i] * slack[j] < 0:
                along = slack[i] / (slack[i] - slack[j])
                kept.append(self.points[i] + along * (self.points[j] - self.points[i]))
        return self._integrals(np.array(kept))[0] / self.total

    def depth(self, x, tries=60):
        """The least mass found by polishing the best of some seeded directions."""
        x = np.array([float(entry) for entry in x])
        starts = np.random.default_rng(0).normal(size=(tries, len(x)))

        def mass(u):
            return self.mass(u, u @ x)

        best = sorted(starts, key=mass)[:2]
        return min(minimize(mass, u / np.linalg.norm(u), tol=1e-6).fun for u in best)
