"""Probability measures whose halfspace masses can be computed or enclosed."""

from geomdepth.measures.exponential import ExponentialDensity
from geomdepth.measures.gamma import Gamma
from geomdepth.measures.gaussian import Gaussian
from geomdepth.measures.lattice import LatticeSum
from geomdepth.measures.power import PowerDensity

__all__ = ["ExponentialDensity", "Gamma", "Gaussian", "LatticeSum", "PowerDensity"]
