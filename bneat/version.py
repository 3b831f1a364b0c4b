"""The package's version, where any layer may read it."""

__version__ = "0.1.0"
