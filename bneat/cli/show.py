"""`bneat show`: what a model reads, how it scored, and its picture."""

import argparse

from bneat.cli.common import check_output, print_columns, print_scores, write
from bneat.model.storage import load_model
from bneat.tables.cells import tidy
from bneat.tables.table import listing


def run(arguments: argparse.Namespace) -> None:
    model = load_model(arguments.model)
    picture = arguments.out or arguments.model.with_suffix(".svg")
    check_output(picture, arguments.model)
    genome, used = model.predictor.genome.pruned(), model.inputs_used()
    task = "a number" if model.classes is None else f"one of {listing(model.classes.tolist(), 12)}"
    print(f"Predicts {model.target!r}, {task}.")
    print(
        f"{genome.n_elements()} elements (outputs: {genome.n_outputs}, "
        f"hidden nodes: {len(genome.nodes) - genome.n_outputs}, links: {len(genome.links)})."
    )
    if len(used):
        print("\nInputs used:")
        print_columns(
            [
                ["", "links"],
                *([tidy(name), str(n)] for name, n in zip(used["input"], used["links"], strict=True)),
            ]
        )
    else:
        print("\nIt uses no input, and gives every row the same prediction.")
    if unused := [column.name for column in model.encoder.columns if column.name not in set(used["column"])]:
        print(f"Read only to flag unfamiliar rows: {listing(unused, 30)}.")
    if model.scores:
        print("\nOn held-out rows:")
        print_scores(model.scores)
    write(picture, model.svg())
    print(f"\nDrew the network, with each weight's uncertainty, in {picture}.")
