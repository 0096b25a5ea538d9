"""One claim to a file: ``theorem_6.py`` sets ``CLAIM``, whose id is ``theorem-6``."""
