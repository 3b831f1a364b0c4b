# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Experiment IV: uncertainty
#
# A Bayesian network gives a distribution over each class's probability. As in the thesis, a row's
# uncertainty is the standard deviation of the predicted class's probability over samples of the weights.
# NEAT and the MLP have no such thing, and stand beside it with their top probability. So that like meets
# like, we also score each Bayesian network by its own top probability and by mutual information, and add an
# ensemble of five tuned MLPs.

# %%
from bneat.study.analysis.names import method_label
from bneat.study.analysis.quantities import of
from bneat.study.analysis.report import plots, tables
from bneat.study.analysis.report.page import Page

# %% tags=["parameters"]
results = "results/published"
output = None

# %%
page = Page("exp4", results, output)
runs = page.runs

# %%
examples = page.about["examples"].get("bneat")
page.figure(
    "figure_4_3",
    plots.class_distributions(examples, "uncertain"),
    "The Wine test row that B-NEAT is least certain of, with the first seed. Under each histogram are its "
    "mean and standard deviation.",
)
page.figure(
    "figure_4_4",
    plots.class_distributions(examples, "certain"),
    "The Wine test row that B-NEAT is most certain of.",
)

# %% [markdown]
# ## Refusing uncertain rows

# If uncertainty means anything, scores rise as the most uncertain rows are set aside. A rising curve alone
# proves little, so we also give the area under the risk–coverage curve: the error rate on the rows kept,
# averaged over every number kept.

# %%
methods = ["bneat", "bmlp", "mlp"]
page.figure(
    "figure_4_5",
    plots.curves(page.curves, methods, "Most uncertain rows removed (%)", "F1 on the rest", curve="f1_kept"),
    "F1 as uncertain rows are removed, until ten remain. Lines are means over the seeds, and bands span "
    "their quartiles.",
)


def by_each_measure(score):
    """Every model's score by each measure of uncertainty that it has."""
    rows = {}
    for name in ["bneat", "neat", "bmlp", "mlp", "mlp_ensemble"]:
        rows[f"{method_label(name)}, by top probability"] = of(name, f"{score}_confidence")
        if name not in ("neat", "mlp"):
            rows[f"{method_label(name)}, by spread"] = of(name, score)
            rows[f"{method_label(name)}, by mutual information"] = of(name, f"{score}_information")
    return rows


page.table(
    "exp4_risk_coverage",
    tables.means_by_row(
        runs, {"B-NEAT, in random order": of("bneat", "aurc_random")} | by_each_measure("aurc")
    ),
    "Area under the risk–coverage curve, with test rows ordered by each measure of uncertainty. Lower is "
    "better.",
)

# %% [markdown]
# ## Calibration, and classes never seen

# %%
page.figure(
    "reliability",
    plots.reliability(page.curves, methods),
    "Reliability diagrams. The test rows of all seeds are pooled, and sparse bins merged. Below the "
    "diagonal, a model is overconfident.",
)
page.figure(
    "unseen_digits",
    plots.intervals(runs, by_each_measure("unseen_auroc"), "AUROC for the digits 5–9"),
    "Picking out unseen digits, like for like. "
    "Shapes are the distributions over seeds, points their means and lines 95% intervals.",
)
page.table(
    "exp4_unseen_digits",
    tables.means_by_row(runs, by_each_measure("unseen_auroc")),
    "AUROC with which models trained on the MNIST digits 0–4 pick out the digits 5–9. Chance is 0.5.",
)
page.claims()
