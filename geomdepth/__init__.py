"""Exact centroids and halfspace depths, with verified bounds.

>>> import geomdepth as gd
>>> triangle = gd.Polytope.from_vertices([(0, 0), (1, 0), (0, 1)])
>>> gd.halfspace_depth(triangle.centroid, triangle).value
Fraction(4, 9)
"""

from geomdepth.arithmetic.conversion import exact
from geomdepth.arithmetic.enclosure import Enclosure
from geomdepth.certificates import certify, check
from geomdepth.depth.bagplot import Bagplot, bagplot
from geomdepth.depth.bounds import centroid_depth_bound
from geomdepth.depth.dispatch import halfspace_depth
from geomdepth.depth.floating import FloatingBody, floating_body
from geomdepth.depth.median import tukey_median
from geomdepth.depth.regions import depth_region
from geomdepth.depth.result import Depth, Median
from geomdepth.depth.sample import depth_counts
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
from geomdepth.io.cdd import read_polytope, write_polytope
from geomdepth.io.tables import read_points
from geomdepth.learning.concepts import ConceptClass, bayes_depth
from geomdepth.learning.margin import MaxMargin, max_margin
from geomdepth.learning.version_space import VersionSpace
from geomdepth.measures import ExponentialDensity, Gamma, Gaussian, LatticeSum, PowerDensity
from geomdepth.measures.empirical import Empirical
from geomdepth.measures.measure import Measure
from geomdepth.measures.uniform import Uniform
from geomdepth.polytope import Halfspace, Polytope

__version__ = "0.1.0"

__all__ = [
    "Bagplot",
    "CertificateError",
    "ConceptClass",
    "Depth",
    "Empirical",
    "EmptyError",
    "Enclosure",
    "ExponentialDensity",
    "FloatingBody",
    "Gamma",
    "Gaussian",
    "GeomDepthError",
    "GeomDepthWarning",
    "Halfspace",
    "InputError",
    "LatticeSum",
    "LimitError",
    "MaxMargin",
    "Measure",
    "Median",
    "NotSeparableError",
    "Polytope",
    "PowerDensity",
    "UnboundedError",
    "UndecidedError",
    "Uniform",
    "VersionSpace",
    "bagplot",
    "bayes_depth",
    "centroid_depth_bound",
    "certify",
    "check",
    "depth_counts",
    "depth_region",
    "exact",
    "floating_body",
    "halfspace_depth",
    "max_margin",
    "read_points",
    "read_polytope",
    "tukey_median",
    "write_polytope",
]
