# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Twenty other tables

# %%
from bneat.study.analysis.quantities import each
from bneat.study.analysis.report import tables
from bneat.study.analysis.report.page import Page

# %% tags=["parameters"]
results = "results/published"
output = None

# %%
page = Page("suite", results, output)
runs = page.runs

# %%
names = ["bneat_guided", "catboost", "boosting", "linear_tuned", "mlp_tuned", "mlp_ensemble", "bneat"]
page.table("suite_nll", tables.means(runs, each(names, "nll")), "Test NLL.")
page.claims()
