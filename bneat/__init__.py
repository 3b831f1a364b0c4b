"""Bayesian-NEAT: tiny Bayesian neural networks, evolved."""

__version__ = "0.1.0"
