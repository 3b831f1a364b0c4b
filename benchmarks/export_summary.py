"""The tables and the figure of docs/export.md, from what `benchmarks.export_size` wrote.

python -m benchmarks.export_summary docs/export-sizes.csv docs/export-sizes.png
"""

import sys

import matplotlib.pyplot as plt
import pandas as pd

BUDGETS = (1024, 2048, 4096, 16_384)
METHODS = ("bneat, mean weights", "bneat, sampled", "tree", "forest", "MLP")


def loss_within(runs: pd.DataFrame, budget: int) -> float:
    """Of a peer's best size by cross-validation, or of our header with the most bytes: never by test loss."""
    fitting = runs[runs["bytes"] <= budget].sort_values(["validation_loss", "bytes"], ascending=[True, False])
    return fitting["test_loss"].iloc[0] if len(fitting) else float("nan")


def print_losses(results: pd.DataFrame) -> None:
    print("| table | flash |", " | ".join(METHODS), "|\n" + "|---" * (2 + len(METHODS)) + "|")
    for table, runs in results.groupby("table", sort=False):
        for budget in BUDGETS:
            losses = pd.Series([loss_within(runs[runs["method"] == each], budget) for each in METHODS])
            cells = ["" if pd.isna(each) else f"{each:#.3g}" for each in losses]
            cells = [f"**{each}**" if each == f"{losses.min():#.3g}" else each for each in cells]
            print(f"| {table * (budget == BUDGETS[0])} | {budget // 1024} KB |", " | ".join(cells), "|")


def draw(results: pd.DataFrame, path: str) -> None:
    tables = results.groupby("table", sort=False)
    figure, panels = plt.subplots(-(-len(tables) // 3), 3, figsize=(11, 6), sharex=True, layout="constrained")
    for panel, (table, runs) in zip(panels.flat, tables, strict=False):
        for method, marker in zip(METHODS, "oo^sD", strict=True):
            own = runs[runs["method"] == method].sort_values("bytes")
            panel.plot(own["bytes"], own["test_loss"], marker=marker, markersize=4, label=method)
        panel.set(title=table, xscale="log")
    figure.supxlabel("bytes of flash on a Cortex-M4, without libm")
    figure.supylabel("test log loss (above) or RMSE (below)")
    figure.legend(*panels.flat[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(METHODS))
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    results = pd.read_csv(sys.argv[1])
    print_losses(results)
    draw(results, sys.argv[2])
