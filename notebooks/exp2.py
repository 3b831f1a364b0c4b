# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Experiment II: against the benchmarks
#
# The MLP and its Bayesian twin, B-MLP, are the best of a grid of dense networks, chosen on validation rows.
# NEAT is B-NEAT with every σ at 0. MNIST-5 has the digits 0–4 only, and asks whether the number of classes
# is what makes MNIST hard.

# %%
from bneat.study.analysis.names import THESIS_METHODS
from bneat.study.analysis.quantities import each
from bneat.study.analysis.report import plots, tables
from bneat.study.analysis.report.page import Page

# %% tags=["parameters"]
results = "results/published"
output = None

# %%
page = Page("exp2", results, output)
runs = page.runs

# %%
others = sorted(set(runs.frame["method"]) - set(THESIS_METHODS))
methods = THESIS_METHODS + others
main = [name for name in runs.datasets() if name != "mnist5"]


def compared(metric, published=None, datasets=None):
    return tables.means(runs, each(methods, metric), datasets, published)


page.figure(
    "accuracy_beside_published",
    plots.intervals(runs, each(methods, "accuracy"), "Test accuracy (%)"),
    "Our accuracies beside the published ones. Ticks are single runs, dots their means and bars 95% "
    "intervals.",
)
page.table("table_4_5", compared("f1", "4.5", main), "Test F1. The thesis's values are in brackets.")
page.table("table_4_6", compared("accuracy", "4.6", main), "Test accuracy (%).")
page.table("table_4_7", compared("f1", "4.7", ["mnist5"]), "Test F1 on MNIST-5.")
page.table("table_4_8", compared("accuracy", "4.8", ["mnist5"]), "Test accuracy (%) on MNIST-5.")

# %% [markdown]
# ## Size and cost

# Elements are hidden and output nodes plus connections, counted only on a path to an output. A Bayesian
# network has two parameters per element. Layers are the links on the longest path.

# %%
page.table("table_4_9", compared("n_parameters", "4.9"), "Parameters.")
page.table("table_4_10", compared("n_elements", "4.10"), "Elements.")
page.table("table_4_11", compared("n_layers", "4.11"), "Layers.")
page.table("exp2_seconds", compared("seconds"), "CPU seconds of one run, with its whole search.")

# %% [markdown]
# ## The quality of the probabilities

# The thesis scores only the predicted class. The negative log-likelihood (NLL) scores the probability given
# to the true one. The calibration error is the mean gap between confidence and accuracy, and is biased upward
# on a small test set. Lower is better in both.

# %%
page.table("exp2_nll", compared("nll"), "Test NLL.")
page.table("exp2_ece", compared("ece"), "Calibration error.")
page.claims()
