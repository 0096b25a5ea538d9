"""Exact halfspace depth in a sample. ``docs/sample-depth.md`` explains the method."""

from geomdepth.depth.sample.methods import METHODS, depth_counts, sample_depth

__all__ = ["METHODS", "depth_counts", "sample_depth"]
