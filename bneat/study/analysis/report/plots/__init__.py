"""Figures. Each function returns None if the study has no runs for it."""

from bneat.study.analysis.report.plots.curves import curves, fronts, reliability
from bneat.study.analysis.report.plots.examples import class_distributions
from bneat.study.analysis.report.plots.noise import against_noise, variants_against_noise
from bneat.study.analysis.report.plots.scores import accuracy_against_size, boxes, intervals

__all__ = [
    "accuracy_against_size",
    "against_noise",
    "boxes",
    "class_distributions",
    "curves",
    "fronts",
    "intervals",
    "reliability",
    "variants_against_noise",
]
