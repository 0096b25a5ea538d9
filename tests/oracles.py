"""Brute force in plain fractions. It shares no code with geomdepth."""

from fractions import Fraction
from itertools import combinations, permutations
from math import factorial, prod


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def minus(a, b):
    return tuple(x - y for x, y in zip(a, b, strict=True))


def det(rows):
    """Laplace expansion."""
    if not rows:
        return 1
    return sum(
        (-1) ** j * entry * det([row[:j] + row[j + 1 :] for row in rows[1:]])
        for j, entry in enumerate(rows[0])
        if entry
    )


def cross(rows, dim):
    """A vector orthogonal to dim - 1 rows; zero if they are dependent."""
    return tuple((-1) ** j * det([row[:j] + row[j + 1 :] for row in rows]) for j in range(dim))


def pivot_columns(rows):
    rows, pivots = [list(map(Fraction, row)) for row in rows], []
    for j in range(len(rows[0]) if rows else 0):
        pivot = next((row for row in rows if row[j]), None)
        if pivot:
            pivots.append(j)
            rows = [minus(row, [row[j] / pivot[j] * entry for entry in pivot]) for row in rows]
    return pivots


def least_weight(vectors, weights):
    """The least weight with u . v >= 0, by trying every ray and recursing on its hyperplane."""
    at_zero = sum(w for v, w in zip(vectors, weights, strict=True) if not any(v))
    columns = pivot_columns(vectors)
    pairs = [
        (tuple(v[j] for j in columns), w) for v, w in zip(vectors, weights, strict=True) if any(v)
    ]
    best, seen = sum(w for _, w in pairs), set()
    for subset in combinations({v for v, _ in pairs}, max(len(columns) - 1, 0)):
        ray = cross(subset, len(columns))
        heights = [dot(ray, v) for v, _ in pairs]
        ties = tuple(pair for pair, h in zip(pairs, heights, strict=True) if h == 0)
        if any(ray) and ties not in seen:
            seen.add(ties)
            strict = min(
                sum(w for (_, w), h in zip(pairs, heights, strict=True) if side * h > 0)
                for side in (1, -1)
            )
            if strict < best:
                best = min(best, strict + least_weight([v for v, _ in ties], [w for _, w in ties]))
    return at_zero + best


def depth_count(x, points, weights=None):
    return least_weight([minus(point, x) for point in points], weights or [1] * len(points))


def facets(points):
    """The sets of points on each facet of a full-dimensional hull."""
    points, found = sorted(set(map(tuple, points))), set()
    dim = len(points[0])
    for subset in combinations(points, dim):
        normal = cross([minus(point, subset[0]) for point in subset[1:]], dim)
        heights = [dot(normal, minus(point, subset[0])) for point in points]
        if any(normal) and (min(heights) >= 0 or max(heights) <= 0):
            found.add(frozenset(p for p, h in zip(points, heights, strict=True) if h == 0))
    return found


def vertices_of(rows, offsets):
    """The vertices of rows . x <= offsets, by Cramer's rule on every square subsystem."""
    dim, found = len(rows[0]), set()
    system = [(*row, -offset) for row, offset in zip(rows, offsets, strict=True)]
    for subset in combinations(system, dim):
        *point, scale = cross(subset, dim + 1)
        if scale and all(dot(row, (*point, scale)) * scale <= 0 for row in system):
            found.add(tuple(Fraction(entry) / scale for entry in point))
    return sorted(found)


def barycentric_simplices(points):
    """A tiling of the hull, coned from the mean of the points on each face."""
    points = sorted(set(map(tuple, points)))
    columns = pivot_columns([minus(point, points[0]) for point in points])
    if not columns:
        return [[points[0]]]
    full = {tuple(point[j] for j in columns): point for point in points}
    mean = tuple(Fraction(sum(column), len(points)) for column in zip(*points, strict=True))
    return [
        [mean, *simplex]
        for facet in facets(full)
        for simplex in barycentric_simplices([full[point] for point in facet])
    ]


def moment(points, axes=()):
    """The integral of the product of the named coordinates over a full-dimensional hull."""
    dim, total = len(points[0]), Fraction(0)
    for simplex in barycentric_simplices(points):
        size = abs(det([minus(point, simplex[0]) for point in simplex[1:]]))
        # The mean of a product of linear forms on a simplex is a sum over permutations' cycles.
        cycles_sum = 0
        for order in permutations(range(len(axes))):
            cycles = {frozenset(_orbit(order, i)) for i in order}
            cycles_sum += prod(sum(prod(p[axes[i]] for i in c) for p in simplex) for c in cycles)
        total += Fraction(size * cycles_sum, factorial(dim + len(axes)))
    return total


def _orbit(order, start):
    orbit = [start]
    while order[orbit[-1]] != start:
        orbit.append(order[orbit[-1]])
    return orbit


def polygon_share(ring, x, normal):
    """The share of a polygon, listed in order, where normal . (y - x) >= 0, by clipping."""

    def area(points):
        return abs(sum(det([a, b]) for a, b in zip(points, points[1:] + points[:1], strict=True)))

    kept = []
    for a, b in zip(ring, ring[1:] + ring[:1], strict=True):
        s, t = dot(normal, minus(a, x)), dot(normal, minus(b, x))
        if s >= 0:
            kept.append(a)
        if s * t < 0:
            kept.append(tuple(Fraction(s * q - t * p, s - t) for p, q in zip(a, b, strict=True)))
    return Fraction(area(kept), area(ring))


def region_vertices(points, k):
    """The region of count >= k of a spanning sample, from every hyperplane through its points."""
    points, dim, halfspaces = list(map(tuple, points)), len(points[0]), set()
    for subset in combinations(set(points), dim):
        normal = cross([minus(point, subset[0]) for point in subset[1:]], dim)
        for side in (1, -1) if any(normal) else ():
            unit = tuple(Fraction(side * entry, max(map(abs, normal))) for entry in normal)
            halfspaces.add((unit, sorted(dot(unit, point) for point in points)[-k]))
    return vertices_of(*zip(*halfspaces, strict=True))
