# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Why our numbers may differ
#
# The thesis author's public code makes four choices that the thesis does not mention. We do not know whether
# that code produced the published figures. We can only measure what each choice does, on the same seeds.
#
# - *Last epoch*: the MLP and B-MLP are scored as training left them, not at their best checkpoint.
# - *Clean finetune*: NEAT and B-NEAT evolve on the noisy labels and are fine-tuned on the clean ones.
# - *Squashed*: probabilities go into a loss that expects logits, which bounds it. That code does so for all
#   methods but the MLP. We squash the MLP too, so that both are treated alike, except in *all four*.
# - *Shared noise*: one noise term for all of a node's weights, as equation 3.5 prints it.
#
# *Untempered* is our addition: β is 1 / rows, as the evidence bound has it.

# %%
from bneat.study.analysis.names import THESIS_METHODS
from bneat.study.analysis.quantities import accuracy_change, each
from bneat.study.analysis.report import plots, tables
from bneat.study.analysis.report.page import Page

# %% tags=["parameters"]
results = "results/published"
output = None

# %%
page = Page("discrepancies", results, output)
runs = page.runs

# %%
variants = ["last_epoch", "clean_finetune", "squashed", "shared_noise", "all_four", "untempered"]
page.figure(
    "exp3_under_variants",
    plots.variants_against_noise(runs, THESIS_METHODS, variants),
    "Experiment III under our protocol and under each variant. Means over the seeds. A method that a "
    "variant leaves alone is drawn faint.",
)
names = [f"{method}:{variant}" for method in THESIS_METHODS for variant in ["default", *variants]]
names[1:1] = ["mlp:dropout", "mlp:l1", "mlp:l2"]
page.table(
    "variants_accuracy_change",
    tables.means_by_row(runs, accuracy_change(names)),
    "What wrong labels cost under each variant, in points of accuracy. The mean over the levels 0.1–0.4, "
    "less the same variant's accuracy with clean labels.",
)

# %% [markdown]
# ## Treated alike, is B-NEAT more robust than an MLP?

# The first two claims are the answer, for a plain and for a regularised MLP. The others say what each
# choice does.

# %%
page.claims(
    "robust_when_treated_alike",
    "beats_regularisers",
    "robust_under_all_four",
    "last_epoch_hurts",
    "clean_finetune_helps",
    "squashing_helps",
    "shared_noise_harmless",
    "untempered_helps",
)

# %% [markdown]
# ## On MNIST, is it the search or the loss?

# Squashing changes the loss and keeps the search. B-MLP keeps the loss and replaces the search by a grid of
# dense networks.

# %%
names = [f"{method}:{variant}" for method in ("bmlp", "neat", "bneat") for variant in ("default", "squashed")]
page.figure(
    "mnist_search_or_loss",
    plots.intervals(runs, each(names, "accuracy"), "Test accuracy (%)", ["mnist"]),
    "MNIST under the plain and the squashed loss. Ticks are single runs, dots their means and bars 95% "
    "intervals.",
)
page.table(
    "mnist_search_or_loss",
    tables.means_by_row(runs, each(names, "accuracy"), ["mnist"]),
    "Test accuracy (%) on MNIST under each loss.",
)
page.claims(
    "mnist_loss",
    "mnist_search",
    "mnist_loss_over_search",
    "mnist_one_difference_matters",
    "mnist_differences_matter",
    "mnist_differences_explain",
    "evolution_nearly_enough_squashed",
)
