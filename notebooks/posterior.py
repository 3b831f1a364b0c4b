# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Is it Bayesian?

# %%
from bneat.study.analysis.quantities import each
from bneat.study.analysis.report import tables
from bneat.study.analysis.report.page import Page

# %% tags=["parameters"]
results = "results/published"
output = None

# %%
page = Page("posterior", results, output)
runs = page.runs

# %%
names = runs.variants("posterior", "")
page.table("posterior_nll", tables.means(runs, each(names, "nll")), "Test NLL.")
page.claims()
