"""`bneat fit`: read a table, say what was made of it, fit, save, and compare on held-out rows."""

import argparse
import warnings
from dataclasses import replace

import numpy as np

from bneat.cli.common import check_output, print_columns, read_options, write
from bneat.model.storage import save_model
from bneat.model.table_model import TableModel
from bneat.network.devices import backend_for
from bneat.supervised.stratification import first_of_each
from bneat.support.spreadsheets import csv_text
from bneat.tables import Examples, read_examples
from bneat.tables.cells import fold
from bneat.tables.kinds import INPUT_KINDS
from bneat.tables.table import listing

FEWEST_HELD_OUT = 5


def run(arguments: argparse.Namespace) -> None:
    check_output(arguments.out, arguments.file)
    check_output(arguments.suspects, arguments.file, arguments.out)
    backend_for(arguments.device)  # refuses a missing GPU before any work
    examples = _read(arguments)
    _describe(examples)

    # Imported only now, so that a refused file costs no wait.
    from bneat.cli.comparison import compare
    from bneat.estimators import BayesianNEATClassifier, BayesianNEATRegressor
    from bneat.estimators.base import InterruptedFitWarning

    held = _held_out(examples, arguments.holdout, np.random.default_rng(arguments.seed))
    print(f"\nFitting on {(~held).sum():,} rows; {held.sum():,} are held out. Ctrl-C saves the best so far.")
    estimator = (BayesianNEATClassifier if examples.task == "classification" else BayesianNEATRegressor)(
        arguments.preset,
        n_generations=arguments.generations,
        max_elements=arguments.max_elements,
        time_limit=arguments.time_limit,
        n_jobs=arguments.jobs,
        device=arguments.device,
        checkpoint=arguments.checkpoint,
        random_state=arguments.seed,
        verbose=not arguments.quiet,
    )
    with warnings.catch_warnings(action="ignore", category=InterruptedFitWarning):
        model = estimator.fit(examples.x[~held], examples.y[~held]).model_
    if estimator.interrupted_ and not estimator.history_:
        print("Nothing had been learned yet, so nothing was saved.")
        raise KeyboardInterrupt
    save_model(model, arguments.out)
    n_used = model.inputs_used()["column"].nunique()
    print(
        f"Saved {'the best model so far as ' if estimator.interrupted_ else ''}{arguments.out}: "
        f"{estimator.n_elements_} element{'s' * (estimator.n_elements_ > 1)}, "
        f"using {n_used} of {examples.x.shape[1]} columns."
    )
    if estimator.interrupted_:
        raise KeyboardInterrupt
    x = model.encoder.transform(examples.x)
    _report_suspects(model, x, examples, arguments)
    if held.any():
        scores = compare(model, x, examples.y.to_numpy(), held, arguments.seed)
        save_model(replace(model, scores=scores), arguments.out)
    else:
        print("No rows were held out, so there is no score.")


def _read(arguments: argparse.Namespace) -> Examples:
    kinds = {name: kind for kind in INPUT_KINDS for name in getattr(arguments, kind)}
    named = [name for option in (*INPUT_KINDS, "drop") for name in set(getattr(arguments, option))]
    if twice := {name for name in named if named.count(name) > 1}:
        raise ValueError(
            f"{listing(sorted(twice))} is in more than one of --drop, --number, --category and --date"
        )
    return read_examples(
        arguments.file,
        arguments.target,
        task=arguments.task,
        drop=arguments.drop,
        kinds=kinds,
        verbatim=arguments.verbatim,
        options=read_options(arguments),
    )


def _describe(examples: Examples) -> None:
    x, y = examples.x, examples.y
    print(f"Read {len(x):,} rows.", *examples.notes, sep="\n")
    print(f"Task: {examples.task} of {y.name!r} ({examples.task_reason}; overrule with --task).")
    if examples.task == "classification":
        print(f"Classes: {listing(sorted(y.unique().tolist()), 12)}.")
    print("Columns (overrule with --drop, --number, --category or --date):")
    rows = []
    for name, kind in examples.kinds.items():
        if name not in x:
            rows.append([name, "left out", f"{kind.name}: {kind.reason}" if kind.reason else kind.name])
            continue
        column = x[name].dropna()
        if column.nunique() < 2:
            facts = ["constant"]
        elif kind.name == "category":
            facts = [listing(sorted(column.unique(), key=fold), 4)]
        else:
            style, unit = "%Y-%m-%d" if kind.name == "date" else "g", x.attrs.get("units", {}).get(name, "")
            facts = [f"{column.min():{style}} to {column.max():{style}} {unit}".strip()]
        facts += [f"{len(x) - len(column):,} missing"] * (len(column) < len(x))
        rows.append([name, kind.name, "; ".join(filter(None, [*facts, kind.reason]))])
    print_columns(rows)


def _held_out(examples: Examples, share: float, rng: np.random.Generator) -> np.ndarray:
    """A mask with that share of each class, rounded down."""
    y = examples.y
    classes = y.factorize()[0] if examples.task == "classification" else np.zeros(len(y), int)
    order, held = rng.permutation(len(y)), np.zeros(len(y), bool)
    held[order] = first_of_each(classes[order], np.floor(share * np.bincount(classes)))
    return held & (held.sum() >= FEWEST_HELD_OUT)


def _report_suspects(
    model: TableModel, x: np.ndarray, examples: Examples, arguments: argparse.Namespace
) -> None:
    suspects = model.suspects(x, examples.y.to_numpy())
    suspects.insert(0, "row", examples.y.index[suspects.index])
    if arguments.suspects:
        write(arguments.suspects, csv_text(suspects))
    if len(suspects):
        where = f"All are in {arguments.suspects}." if arguments.suspects else "--suspects FILE lists them."
        print(f"The target looks wrong or surprising in row {listing(suspects['row'])}. {where}")
