"""Exact centroids and halfspace depths, with verified bounds.

>>> import geomdepth as gd
>>> triangle = gd.Polytope.from_vertices([(0, 0), (1, 0), (0, 1)])
>>> gd.halfspace_depth(triangle.centroid, triangle).value
Fraction(4, 9)
"""

from geomdepth.arithmetic.conversion import exact
from geomdepth.arithmetic.enclosure import Enclosure
from geomdepth.depth.bounds import centroid_depth_bound
from geomdepth.depth.dispatch import halfspace_depth
from geomdepth.depth.result import Depth, Median
from geomdepth.errors import (
    CertificateError,
    EmptyError,
    GeomDepthError,
    GeomDepthWarning,
    InputError,
    LimitError,
    NotSeparableError,
    UnboundedError,
    UndecidedError,
)
from geomdepth.measures.empirical import Empirical
from geomdepth.measures.measure import Measure
from geomdepth.measures.uniform import Uniform
from geomdepth.polytope import Halfspace, Polytope

__version__ = "0.1.0"

# Scaffolding while modules are being written; replaced by plain imports once they all exist.
_LATER = {
    "read_polytope": "io.cdd",
    "write_polytope": "io.cdd",
    "read_points": "io.tables",
    "depth_counts": "depth.sample",
    "depth_region": "depth.regions",
    "tukey_median": "depth.median",
    "bagplot": "depth.bagplot",
    "floating_body": "depth.floating",
    "PowerDensity": "measures",
    "ExponentialDensity": "measures",
    "Gaussian": "measures",
    "Gamma": "measures",
    "LatticeSum": "measures",
    "VersionSpace": "learning.version_space",
    "ConceptClass": "learning.concepts",
    "bayes_depth": "learning.concepts",
    "max_margin": "learning.margin",
}


def __getattr__(name):  # type: ignore[no-untyped-def]
    from importlib import import_module

    if name not in _LATER:
        raise AttributeError(name)
    return getattr(import_module(f"geomdepth.{_LATER[name]}"), name)
