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
# The plain MLP has no such thing, and stands beside it with its top probability.

# %%
from bneat.study.analysis.quantities import each, of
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
    "figure_4_4", plots.class_distributions(examples, "certain"), "The row that it is most certain of."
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
columns = {
    "B-NEAT, random order": of("bneat", "aurc_random"),
    "B-NEAT, by spread": of("bneat", "aurc"),
    "B-NEAT, by top probability": of("bneat", "aurc_confidence"),
    "B-MLP, by spread": of("bmlp", "aurc"),
    "MLP, by top probability": of("mlp", "aurc"),
}
page.table(
    "exp4_risk_coverage", tables.means(runs, columns), "Area under the risk–coverage curve. Lower is better."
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
columns = {f"{label}, by spread": q for label, q in each(["bneat", "bmlp"], "unseen_auroc").items()}
columns |= {
    f"{label}, by top probability": q for label, q in each(methods, "unseen_auroc_confidence").items()
}
page.table(
    "exp4_unseen_digits",
    tables.means(runs, columns),
    "AUROC with which models trained on the digits 0–4 pick out the digits 5–9. Chance is 0.5.",
)
page.claims()
