"""The claims of the two texts, as checks on random instances."""
