"""The figure and the table that open the report and the README."""

from matplotlib.figure import Figure

from bneat.study.analysis.names import THESIS_DATASETS, dataset_label, method_label, number
from bneat.study.analysis.quantities import Quantity, Runs, accuracy_change, each, of
from bneat.study.analysis.report.plots import Panel, by_dataset

CAPTION = (
    "The main findings, on the thesis's data sets. Points are means over the seeds and lines 95% intervals, "
    "often too short to see. Differences are paired, in points of accuracy, and the band is the margin of 2. "
    "Generation 1 is fine-tuned, and “Linear” is logistic regression. “Guided” is capped near the thesis's "
    "sizes; uncapped is its default. A row is empty where an experiment does not run."
)
TABLED = ["bneat", "bneat_no_evolution", "mlp", "linear", "bneat_guided", "bneat_guided:uncapped", "boosting"]
SIZED = ("bneat", "mlp", "bneat_guided", "bneat_guided:uncapped")


def kept_beyond(name: str, other: str) -> Quantity:
    """How much more of its accuracy one method keeps under wrong labels than another."""
    ours, theirs = (next(iter(accuracy_change([each_name]).values())) for each_name in (name, other))
    return ours.less(theirs)


def headline_figure(runs: Runs) -> Figure | None:
    accuracies = each(["bneat", "linear", "bneat_guided"], "accuracy")
    leads = {label: quantity.less(of("mlp", "accuracy")) for label, quantity in accuracies.items()}
    evolved = {"B-NEAT": of("bneat", "accuracy").less(of("bneat_no_evolution", "accuracy"))}
    kept = {
        "B-NEAT": kept_beyond("bneat", "mlp"),
        "B-NEAT and MLP as in the author's code": kept_beyond("bneat:all_four", "mlp:all_four"),
        "Linear": kept_beyond("linear", "mlp"),
    }
    sizes = each(["bneat", "mlp", "bneat_guided:uncapped"], "n_elements")
    panels = [
        Panel(
            "Is it as accurate?", "Accuracy, less the MLP's", leads, margin=0.02, published=leads["B-NEAT"]
        ),
        Panel("Is it smaller?", "Nodes + connections", sizes, log=True),
        Panel("More robust to wrong labels?", "Accuracy kept, less the MLP's", kept, margin=0.02),
        Panel("What does evolution add?", "Accuracy, less generation 1's", evolved, margin=0.02),
    ]
    return by_dataset(runs, panels, THESIS_DATASETS)


def headline_rows(runs: Runs) -> list[list[str]]:
    """A header, and a row per data set: mean accuracy, and in brackets mean size."""
    datasets = [name for name in runs.datasets() if name in THESIS_DATASETS]
    names = [name for name in TABLED if any(runs.values(data, of(name, "accuracy")) for data in datasets)]

    def cell(dataset: str, name: str) -> str:
        accuracy, size = (
            number(runs.estimate(dataset, of(name, k)).mean, k) for k in ("accuracy", "n_elements")
        )
        return f"{accuracy} ({size})" if name in SIZED and size != "–" else accuracy

    rows = [["Data set", "B-NEAT as published", *map(method_label, names)]]
    for dataset in datasets:
        published = number(runs.published(dataset, of("bneat", "accuracy")), "accuracy")
        rows.append([dataset_label(dataset), published, *(cell(dataset, name) for name in names)])
    return rows
