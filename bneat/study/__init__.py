"""The study: data sets, splits, methods, run records and their analysis."""
