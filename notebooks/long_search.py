# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A longer search on MNIST

# %%
from bneat.study.analysis.quantities import each
from bneat.study.analysis.report import tables
from bneat.study.analysis.report.page import Page

# %% tags=["parameters"]
results = "results/published"
output = None

# %%
page = Page("long_search", results, output)
runs = page.runs

# %%
names = [*runs.variants("bneat", "search_"), *runs.variants("bneat", "random_"), "bneat_no_evolution"]
page.table("long_search_accuracy", tables.means_by_row(runs, each(names, "accuracy")), "Test accuracy (%).")
page.claims()
