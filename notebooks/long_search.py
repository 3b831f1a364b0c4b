# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A longer search
#
# The thesis suggests that more generations would close the gap on MNIST. We score one search at one, three
# and eight times the thesis's length, with the topology free throughout. Beside it stand a random search of
# equal work and the first generation, each fine-tuned in the same way.

# %%
from bneat.study.analysis.report import plots, tables
from bneat.study.analysis.report.page import Page

# %% tags=["parameters"]
results = "results/published"
output = None

# %%
page = Page("long_search", results, output)
runs = page.runs

# %%
series = {
    label: {times: f"bneat:{kind}_x{times}" for times in (1, 3, 8)}
    for label, kind in (("B-NEAT", "search"), ("Random search", "random"))
}
levels = ["bneat_no_evolution", "mlp"]
page.figure(
    "long_search",
    plots.against_work(runs, "mnist", series, levels, ("accuracy", "n_elements")),
    "A longer search on MNIST. Points and flat lines are means over the seeds, with 95% intervals. "
    "“No evolution” is the first generation, fine-tuned.",
)
names = [*(name for by_work in series.values() for name in by_work.values()), *levels, "bmlp"]
page.table(
    "long_search_scores",
    tables.by_method(runs, "mnist", names, ["accuracy", "nll", "n_elements", "seconds"]),
    "B-NEAT on MNIST at one, three and eight times the thesis's generations, beside random search of "
    "equal work.",
)
page.claims()
page.claims("longer_search_closes_gap")
