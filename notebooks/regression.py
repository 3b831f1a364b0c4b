# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Regression
#
# The thesis defines a loss for regression and never runs it. We do, on the standard splits of the literature,
# which hold out a tenth of the rows. Scores are in the target's own units, and *Linear* is ridge regression.

# %%
from bneat.study.analysis.names import THESIS_METHODS
from bneat.study.analysis.quantities import each
from bneat.study.analysis.report import plots, tables
from bneat.study.analysis.report.page import Page

# %% tags=["parameters"]
results = "results/published"
output = None

# %%
page = Page("regression", results, output)
runs = page.runs

# %%
methods = [*THESIS_METHODS, "linear"]
page.table(
    "regression_rmse",
    tables.means(runs, each(methods, "rmse")),
    "Test RMSE of each method in regression, in the target's units.",
)
page.table(
    "regression_nll",
    tables.means(runs, each(methods, "nll")),
    "Test NLL of each regressor's Gaussian prediction. Lower is better.",
)
page.table(
    "regression_coverage",
    tables.means(runs, each(methods, "coverage")),
    "Share of test rows (%) inside each regressor's 90% interval.",
)
page.table(
    "regression_size",
    tables.means(runs, each(methods, "n_elements")),
    "Elements (nodes and links) of each method's regression network.",
)

# %%
page.figure(
    "regression_intervals",
    plots.curves(
        page.curves, methods, "Nominal coverage", "Share of test rows covered", "coverage", diagonal=True
    ),
    "Coverage of intervals of every width. Below the diagonal, they are too narrow. "
    "Lines are means over the seeds, and bands span their quartiles.",
)
page.claims()
