"""Probability measures whose halfspace masses can be computed or enclosed."""
