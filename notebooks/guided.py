# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Beyond the thesis: the guided preset
#
# *Guided* is still a population of Bayesian genomes in species, but children inherit trained weights, and
# gradients say where to grow and what to prune (`docs/guided.md`). One set of defaults serves every data
# set, and only the cap on size differs. The trials that suggested its ideas used these same data sets,
# which favours it here. *Boosting* and *Forest* are scikit-learn's. *Dense, pruned* is the control that
# matters: a dense Bayesian network, trained and gradually pruned to the same size with as much compute.

# %%
from bneat.study.analysis.claims import aims
from bneat.study.analysis.names import variant_label
from bneat.study.analysis.quantities import accuracy_change, each, of
from bneat.study.analysis.report import plots, tables
from bneat.study.analysis.report.page import Page

# %% tags=["parameters"]
results = "results/published"
output = None

# %%
page = Page("guided", results, output)
runs = page.runs

# %%
page.figure(
    "headline",
    plots.accuracy_against_size(
        runs,
        ["bneat_guided", "bneat", "dense_pruned", "mlp"],
        ["spambase", "mnist", "mnist5", "mnist_full"],
    ),
    "Accuracy against size. Up and to the left is better. Points are means over the seeds, and bars 95% "
    "intervals. B-NEAT is the thesis's method, and Guided our extension of it.",
)
page.table(
    "guided_aims",
    aims.aims_table([*page.rulebook["aims"], aims.TIME_AIM], runs),
    "What the guided preset set out to reach. An aim is met or missed by the mean over the seeds, with no "
    "test of significance. The peers are Linear, Boosting, Forest and the MLP. "
    "One more aim, that a regressor's spread grows away from its training data, is not measured here.",
)

# %% [markdown]
# ## Beside the other methods
#
# All share the same test rows. B-NEAT and the MLP keep a fifth of the training rows for validation, and the
# others may use those rows as they see fit.

# %%
methods = ["bneat_guided", "dense_pruned", "bneat", "mlp", "linear", "boosting", "forest"]
page.table("guided_accuracy", tables.means(runs, each(methods, "accuracy")), "Test accuracy (%).")
page.table("guided_rmse", tables.means(runs, each(methods, "rmse")), "Test RMSE.")
page.table("guided_nll", tables.means(runs, each(methods, "nll")), "Test NLL.")
page.table("guided_ece", tables.means(runs, each(methods, "ece")), "Calibration error.")
page.table(
    "guided_coverage", tables.means(runs, each(methods, "coverage")), "Test rows inside the 90% interval (%)."
)
page.table("guided_size", tables.means(runs, each(methods[:4], "n_elements")), "Elements.")
page.table(
    "guided_seconds",
    tables.means(runs, each(methods, "seconds")),
    "CPU seconds of one fit. The pruned network's include a guided fit, which sets its size and its "
    "budget of work.",
)
page.network("guided_network", "A network of the guided preset.", prefer="titanic")

# %% [markdown]
# ## Does evolution add anything to pruning?


# %%
def lead(metric, **where):
    return of("bneat_guided", metric, **where).less(of("dense_pruned", metric, **where))


columns = {
    "Accuracy (points)": lead("accuracy"),
    "…with 30% wrong labels": lead("accuracy", label_noise=0.3),
    "NLL": lead("nll"),
    "RMSE": lead("rmse"),
    "Elements": lead("n_elements"),
}
page.table(
    "guided_against_pruning",
    tables.means(runs, columns),
    "Guided less the pruned dense network, on the same splits. Higher accuracy, and lower everything "
    "else, favours evolution.",
)
work = each(["bneat_guided", "dense_pruned"], "work")
page.table(
    "guided_work", tables.means(runs, work), "The work that each spent, by the training kernel's own count."
)
page.figure(
    "guided_fronts",
    plots.fronts(page.curves, ["bneat_guided", "dense_pruned"]),
    "Fronts of size against validation NLL. Each line is one seed's lowest NLL up to that size. A "
    "regressor's is of the standardised target.",
)
page.claims(
    "evolution_beats_pruning",
    "evolution_beats_pruning_nll",
    "evolution_beats_pruning_noisy",
    "evolution_matches_pruning",
)

# %% [markdown]
# ## Wrong labels and uncertainty

# %%
shown = ["bneat_guided", "bneat", "bmlp", "mlp", "linear", "boosting", "forest"]
page.figure(
    "guided_label_noise",
    plots.against_noise(runs, shown, band=False),
    "Test accuracy against wrong labels. Lines are means over the seeds.",
)
page.table(
    "guided_accuracy_change",
    tables.means(runs, accuracy_change(shown)),
    "What wrong labels cost, in points of accuracy. The mean over the levels 0.1–0.4, less the accuracy "
    "with clean labels.",
)

# %%
shown = ["bneat_guided", "dense_pruned", "bneat", "mlp", "boosting"]
page.figure(
    "guided_reliability",
    plots.reliability(page.curves, shown),
    "Reliability diagrams. The test rows of all seeds are pooled, and sparse bins merged.",
)
page.figure(
    "guided_refusal",
    plots.curves(page.curves, shown, "Rows refused (%)", "Accuracy on the rest (%)", curve="accuracy_kept"),
    "Accuracy against the share of rows refused. Every method refuses the rows with the lowest top "
    "probability first.",
)
columns = {
    "Risk–coverage area, by spread": of("bneat_guided", "aurc"),
    "…by top probability": of("bneat_guided", "aurc_confidence"),
    "…in random order": of("bneat_guided", "aurc_random"),
    "AUROC for unseen digits, by spread": of("bneat_guided", "unseen_auroc"),
}
page.table("guided_uncertainty", tables.means(runs, columns), "Experiment IV's scores for the guided preset.")

# %% [markdown]
# ## What each idea is worth

# Each ablation switches one idea off and keeps the rest.


# %%
def ablated(metric, **where):
    whole = of("bneat_guided", metric, **where)
    names = runs.variants("bneat_guided", "no_")
    return {variant_label(name.partition(":")[2]): of(name, metric, **where).less(whole) for name in names}


page.figure(
    "guided_ablations",
    plots.intervals(runs, ablated("nll"), "Change in test NLL without the idea"),
    "Ablations. Right of the line, the idea helps. Ticks are single seeds, dots their means and bars 95% "
    "intervals.",
)
page.table(
    "ablations_nll", tables.means_by_row(runs, ablated("nll")), "Change in test NLL without each idea."
)
page.table(
    "ablations_accuracy",
    tables.means_by_row(runs, ablated("accuracy")),
    "Change in test accuracy without each idea, in points.",
)
page.table(
    "ablations_noisy",
    tables.means_by_row(runs, ablated("accuracy", label_noise=0.3)),
    "Change in test accuracy with 30% wrong labels, in points.",
)
page.table(
    "ablations_seconds",
    tables.means_by_row(runs, ablated("seconds")),
    "Change in CPU seconds without each idea.",
)
page.claims("every_idea_helps")

# %% [markdown]
# ## Against the thesis's preset and the peers

# %%
page.claims(
    "guided_beats_thesis",
    "guided_better_probabilities",
    "guided_competitive",
    "uncapped_guided_smaller",
    "guided_regression",
    "guided_robust",
)
