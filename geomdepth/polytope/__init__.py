"""Exact convex polytopes."""

from geomdepth.polytope.halfspace import Halfspace
from geomdepth.polytope.polytope import Polytope

__all__ = ["Halfspace", "Polytope"]
