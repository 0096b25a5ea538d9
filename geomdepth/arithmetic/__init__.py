"""Exact numbers: input conversion, enclosures and integer linear algebra."""
