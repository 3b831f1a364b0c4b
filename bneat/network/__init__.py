"""A genome as a function: evaluation order, compiled loss and gradient, torch module."""
