"""Halfspace (Tukey) depth, its regions and its median."""
