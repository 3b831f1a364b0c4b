# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The genetic algorithm for topologies
#
# The GA paper evolves which links a two-layer network has, and trains every candidate by backpropagation. It
# reports on Credit Approval, with two halves that swap roles, and gives curves and bars but no numbers. Here
# the scored half plays no part in the search, and a seed's two halves are averaged.

# %%
from bneat.study.analysis.names import THESIS_METHODS, method_label
from bneat.study.analysis.quantities import each, of
from bneat.study.analysis.report import plots, tables
from bneat.study.analysis.report.page import Page

# %% tags=["parameters"]
results = "results/published"
output = None

# %%
page = Page("ga", results, output)
runs = page.runs

# %%
halves = ["credit_halves"]
decays = ["ga", "ga:decay_0.01", "ga:decay_0.05", "ga:decay_0.15"]
patiences = ["ga", "ga:patience_2", "ga:patience_5", "ga:patience_10"]


def error_curves(names):
    series = {method_label(name): (name, "error") for name in names}
    return plots.curves(page.curves, series, "Epoch", "Mean squared training error", log=True)


def hit_rates(series):
    return plots.intervals(runs, series, "Hit rate on unseen rows (%)", halves)


page.figure(
    "ga_figure_5",
    error_curves(decays),
    "Training error of the chosen network, by weight decay λ. Plain GA has none. Lines are means over "
    "runs and over neighbouring epochs, and bands span the runs' quartiles.",
)
page.figure(
    "ga_figure_6",
    hit_rates(each([*decays, "linear"], "accuracy")),
    "Hit rate by weight decay, beside logistic regression. "
    "Shapes are the distributions over seeds, points their means and lines 95% intervals.",
)
page.figure(
    "ga_figure_7",
    error_curves(patiences),
    "Training error by the patience of early stopping. A run that has stopped keeps its last error. "
    "Lines are means, and bands span the runs' quartiles.",
)
page.figure("ga_figure_8", hit_rates(each([*patiences, "linear"], "accuracy")), "Hit rate by patience.")

# %% [markdown]
# ## Is the evolved topology any good?

# Three topologies are trained afresh on half of the rows that the search never saw, and scored on the rest:
# the evolved one, the best of the first, random generation, and the evolved one with every link present. We
# add the control that the paper lacks, a random search with as many evaluations.

# %%
topologies = {"Evolved": "evolved", "Best random": "best_random", "Fully connected": "fully_connected"}
series = {label: ("ga", f"{key}_error") for label, key in topologies.items()}
page.figure(
    "ga_figure_9",
    plots.curves(page.curves, series, "Epoch", "Mean squared training error", log=True),
    "Learning new rows with each topology. Lines are means, and bands span the runs' quartiles.",
)
series = {label: of("ga", f"{key}_accuracy") for label, key in topologies.items()}
page.figure("ga_figure_10", hit_rates(series), "Hit rate of each topology.")
names = [*decays, *patiences[1:], "ga:random_search", "linear", "bneat"]
page.table(
    "ga_credit",
    tables.means_by_row(runs, each(names, "accuracy"), [*halves, "credit"]),
    "Test accuracy (%) of the topology GA on Credit Approval. With the halves of Fiszelew et al. (2007), and "
    "with all rows split 75:25.",
)

# %% [markdown]
# ## Beside the thesis's methods

# Here the GA has the paper's plain settings and the splits of Experiment II. On Spambase, MNIST and MNIST-5
# it has fewer steps and epochs than the paper's (`per_dataset` in the configuration), so those rows get no
# verdict.

# %%
seven = [name for name in runs.datasets() if not name.startswith("credit")]
methods = ["ga", *THESIS_METHODS, "linear"]
page.table(
    "ga_accuracy",
    tables.means(runs, each(methods, "accuracy"), seven),
    "Test accuracy (%) of the topology GA beside B-NEAT and its benchmarks.",
)
columns = {
    "GA, topologies trained": of("ga", "evaluations"),
    "GA, elements": of("ga", "n_elements"),
    **{f"{label}, seconds": q for label, q in each(methods[:-1], "seconds").items()},
}
page.table(
    "ga_compute",
    tables.means(runs, columns, seven),
    "What the topology GA costs, beside the other methods. Seconds are CPU time for one run.",
)
page.claims()
