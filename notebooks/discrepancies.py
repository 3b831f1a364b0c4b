# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Why our numbers differ
#
# The thesis author's public code makes four choices that bear on its experiments. We do not know whether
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
from bneat.study.analysis.quantities import accuracy_change, each, of
from bneat.study.analysis.report import plots, tables
from bneat.study.analysis.report.headline import kept_beyond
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
    "What wrong training labels cost under each choice of the thesis author's code, in points of test "
    "accuracy. The mean with 10–40% of them wrong, less the same variant's accuracy with clean labels.",
)

# %%
leads = {
    "Our protocol": kept_beyond("bneat", "mlp"),
    "MLP at its last epoch": kept_beyond("bneat", "mlp:last_epoch"),
    "Fine-tuned on clean labels": kept_beyond("bneat:clean_finetune", "mlp"),
    "Bounded loss for B-NEAT": kept_beyond("bneat:squashed", "mlp"),
    "Shared noise": kept_beyond("bneat:shared_noise", "mlp"),
    "All four": kept_beyond("bneat:all_four", "mlp:all_four"),
}
page.figure(
    "robustness_by_choice",
    plots.intervals(
        runs, leads, "Accuracy that B-NEAT keeps under 10–40% wrong labels, less the MLP's (points)"
    ),
    "B-NEAT's advantage in robustness, under each choice of the author's code. Right of the line, it is "
    "the more robust. "
    "Shapes are the distributions over seeds, points their means and lines 95% intervals.",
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
    "MNIST under the plain and the squashed loss. "
    "Shapes are the distributions over seeds, points their means and lines 95% intervals.",
)
page.table(
    "mnist_search_or_loss",
    tables.means_by_row(runs, each(names, "accuracy"), ["mnist"]),
    "Test accuracy (%) on MNIST under the plain loss, and the squashed one of the thesis author's code.",
)

# %% [markdown]
# ## The other differences, on MNIST

# The author's code also adds genes where their distance should subtract them, gives the KL term no gradient,
# charges it for absent links, evolves on the validation rows too, and fine-tunes with 100 samples a row.

# %%
differences = {
    "Our protocol": "default",
    "Bounded (squashed) loss": "squashed",
    "Shared noise": "shared_noise",
    "Distance that adds": "added_distance",
    "KL without gradient": "kl_without_gradient",
    "KL on absent links": "kl_on_absent_links",
    "Evolved on validation rows too": "evolve_on_validation",
    "100 samples in fine-tuning": "finetune_samples",
    "All together": "all_differences",
}
series = {label: of(f"bneat:{variant}", "accuracy") for label, variant in differences.items()}
page.figure(
    "mnist_differences",
    plots.intervals(runs, series, "B-NEAT's test accuracy (%)", ["mnist"]),
    "B-NEAT on MNIST under each known difference from the author's code. "
    "Shapes are the distributions over seeds, points their means and lines 95% intervals.",
)
page.table(
    "mnist_accuracy_by_difference",
    tables.means_by_row(runs, series, ["mnist"]),
    "B-NEAT's test accuracy (%) on MNIST under each known difference between the thesis author's code and "
    "ours.",
)
columns = {
    "Evolved": of("bneat_no_finetune:squashed", "validation_loss"),
    "Fine-tuned": of("bneat:squashed", "validation_loss"),
}
page.table(
    "squashed_validation_loss",
    tables.means(runs, columns, runs.datasets([columns["Evolved"]])),
    "B-NEAT's squashed validation loss before and after fine-tuning, which is on the scale of the "
    "thesis's Table 4.4.",
)
page.claims()
