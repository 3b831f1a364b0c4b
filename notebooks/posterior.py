# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Is it Bayesian?
#
# Each seed evolves one topology, which then stays fixed. On it we fit the variational posterior at the
# thesis's β (*tempered*) and at 1/N (*untempered*), and sample the untempered posterior by Hamiltonian Monte
# Carlo (HMC). The distance between two predictions is their total variation, averaged over the test rows.
# HMC's own distance is that between two halves of its chains, so it is the floor that noise sets.

# %%
from bneat.study.analysis.names import axis_label
from bneat.study.analysis.quantities import of
from bneat.study.analysis.report import plots, tables
from bneat.study.analysis.report.page import Page

# %% tags=["parameters"]
results = "results/published"
output = None

# %%
page = Page("posterior", results, output)
runs = page.runs

# %%
names = {"The thesis's β": "posterior:tempered", "Untempered": "posterior:untempered", "HMC": "posterior:hmc"}


def of_each(metric):
    return {label: of(name, metric) for label, name in names.items()}


def variational(series):
    return {label: quantity for label, quantity in series.items() if label != "HMC"}


beyond_hmc = {label: q.less(of("posterior:hmc", "nll")) for label, q in of_each("nll").items()}
panels = [
    plots.Panel("Predictions", "Total variation from HMC's", of_each("distance_to_hmc"), neutral=0),
    plots.Panel("Spread", "As a multiple of HMC's", variational(of_each("spread_ratio")), neutral=1),
    plots.Panel("Test NLL", "Less HMC's", variational(beyond_hmc)),
]
page.figure(
    "posterior_against_hmc",
    plots.by_dataset(runs, panels),
    "The variational posterior against Hamiltonian Monte Carlo, on the same topologies. HMC's own "
    "distance is that between two halves of its chains. Points are means over the seeds, and lines 95% "
    "intervals.",
)
page.table(
    "posterior_distance",
    tables.means(runs, of_each("distance_to_hmc")),
    "Total variation between each posterior's test predictions and HMC's. For HMC, between two halves of "
    "its chains.",
)
page.table(
    "posterior_spread",
    tables.means(runs, variational(of_each("spread_ratio"))),
    "The spread of the variational posterior's test predictions, as a multiple of HMC's.",
)
page.table(
    "posterior_nll",
    tables.means(runs, of_each("nll")),
    "Test NLL of the variational posterior and of HMC, on the same evolved topologies.",
)

# %% [markdown]
# ## Did the sampler converge?

# A network's weights have many equivalent modes, so we judge convergence on its test predictions.

# %%
checks = {axis_label(metric): of("posterior:hmc", metric) for metric in ("r_hat", "ess", "divergences")}
page.table(
    "posterior_convergence",
    tables.means(runs, checks),
    "Convergence of Hamiltonian Monte Carlo. R-hat and the effective sample size are the worst over the "
    "test rows.",
)
page.claims()
