"""Flash on a Cortex-M4 against test loss: exported networks beside emlearn's trees, forests and MLPs.

    python -m benchmarks.export_size [TABLE ...] > docs/export-sizes.csv

It needs gcc, and Debian's gcc-arm-none-eabi and libnewlib-arm-none-eabi. Each loss is the compiled C's.
"""

import csv
import ctypes
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn import ensemble, neural_network, tree
from sklearn.model_selection import GridSearchCV, KFold, train_test_split
from threadpoolctl import threadpool_limits

from bneat import BayesianNEATClassifier, BayesianNEATRegressor
from bneat.study.data.datasets import build_dataset

with np.errstate():  # importing emlearn makes NumPy raise on underflow
    import emlearn

TABLES = ("titanic", "breast_cancer", "spambase", "yacht", "concrete", "wine_red")
ELEMENTS = (30, 100, None)
TREE_LEAVES = (4, 8, 16, 32, 64, 128, 256)
FORESTS = ((3, 8), (5, 8), (5, 16), (10, 16), (10, 32), (10, 64), (30, 64))  # trees, and leaves of each
HIDDEN_UNITS = (1, 2, 4, 8, 16, 32)
SMALLEST_PROBABILITY = 1e-3  # for all methods; one wrong pure leaf would make a tree's loss infinite
CORTEX_M4 = [
    "arm-none-eabi-gcc",
    "-mcpu=cortex-m4",
    "-mthumb",
    "-mfloat-abi=hard",
    "-mfpu=fpv4-sp-d16",
    "-Os",
]
ONLY_WHAT_IS_CALLED = ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections,--entry=predict"]
PROGRAM = """#include "net.h"
void predict(const float *x, float *y) {{ {call}; }}
void predict_rows(const float *x, float *y, int n_rows, int n_inputs, int n_outputs) {{
    for (int row = 0; row < n_rows; row++) predict(x + row * n_inputs, y + row * n_outputs);
}}
"""


class Task(NamedTuple):
    x: np.ndarray
    x_test: np.ndarray
    y: np.ndarray
    y_test: np.ndarray
    n_classes: int

    def loss(self, outputs: np.ndarray, y: np.ndarray) -> float:
        """Log loss, or the root mean squared error."""
        if self.n_classes:
            return float(-np.log(outputs[np.arange(len(y)), y].clip(SMALLEST_PROBABILITY)).mean())
        return float(np.sqrt(np.mean((outputs[:, 0] - y) ** 2)))

    def outputs(self, model: Any, x: np.ndarray) -> np.ndarray:
        return model.predict_proba(x) if self.n_classes else model.predict(x)[:, None]


class Candidate(NamedTuple):
    header: str
    call: str  # C that fills y from x
    columns: list[int]
    facts: dict[str, Any]
    library_outputs: np.ndarray | None = None  # on the test rows, where the C should match them


def task_of(name: str) -> Task:
    dataset = build_dataset(name, Path(__file__).parents[1] / "data" / "mirror")
    n_classes = len(dataset.class_names)
    strata = dataset.y if n_classes else None
    parts = train_test_split(dataset.x, dataset.y, test_size=0.25, random_state=0, stratify=strata)
    return Task(*parts, n_classes)


def networks(task: Task, folder: Path) -> Iterator[Candidate]:
    kind = BayesianNEATClassifier if task.n_classes else BayesianNEATRegressor
    for cap in ELEMENTS:
        model = kind(max_elements=cap, random_state=0).fit(task.x, task.y)
        expected = (
            model.predict_proba(task.x_test)
            if task.n_classes
            else np.transpose(model.predict(task.x_test, True))
        )
        for method, samples in (("bneat, mean weights", 0), ("bneat, sampled", None)):
            report = model.export(folder / "net.h", samples)
            facts = {
                "method": method,
                "size": f"{model.n_elements_} elements",
                "stated_bytes": report.n_bytes,
            }
            columns = [model.model_.columns.index(name) for name in report.columns]
            header = (folder / "net.h").read_text()
            yield Candidate(header, "net_predict(x, y)", columns, facts, None if samples == 0 else expected)


def tuned(task: Task, model: Any, grid: dict[str, list], x: np.ndarray, y: np.ndarray) -> tuple[Any, float]:
    """By three-fold cross-validation on the training rows. Also gives the loss there."""
    folds = KFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(model, grid, scoring=lambda m, x, y: -task.loss(task.outputs(m, x), y), cv=folds)
    search.fit(x, y)
    return search.best_estimator_, -search.best_score_


def trees(task: Task) -> Iterator[Candidate]:
    width, settings = (
        task.x.shape[1],
        {"random_state": 0} | ({"criterion": "log_loss"} if task.n_classes else {}),
    )
    single = tree.DecisionTreeClassifier if task.n_classes else tree.DecisionTreeRegressor
    several = ensemble.RandomForestClassifier if task.n_classes else ensemble.RandomForestRegressor
    call = (
        f"net_predict_proba(x, {width}, y, {task.n_classes})"
        if task.n_classes
        else f"*y = net_predict(x, {width})"
    )
    for n_trees, leaves in [*((1, each) for each in TREE_LEAVES), *FORESTS]:
        if n_trees == 1:
            model, grid = single(max_leaf_nodes=leaves, **settings), {"min_samples_leaf": [1, 3, 10, 30]}
        else:
            model = several(n_trees, max_leaf_nodes=leaves, **settings)
            grid = {"min_samples_leaf": [1, 5], "max_features": ["sqrt", 0.6, 1.0]}
        model, loss = tuned(task, model, grid, task.x, task.y)
        converted = emlearn.convert(
            model, method="inline", dtype="float", leaf_bits=8 if task.n_classes else None
        )
        facts = {"method": "tree" if n_trees == 1 else "forest", "size": f"{n_trees} x {leaves} leaves"}
        yield Candidate(
            converted.save(name="net"), call, list(range(width)), facts | {"validation_loss": loss}
        )


def perceptrons(task: Task) -> Iterator[Candidate]:
    """The scaling of inputs and target is folded into the weights, where it costs no bytes."""
    width, mean, std = task.x.shape[1], task.x.mean(axis=0), task.x.std(axis=0)
    kind = neural_network.MLPClassifier if task.n_classes else neural_network.MLPRegressor
    y_mean, y_std = (0, 1) if task.n_classes else (task.y.mean(), task.y.std())
    y = task.y if task.n_classes else (task.y - y_mean) / y_std
    function = "eml_net_predict_proba" if task.n_classes else "eml_net_regress"
    for units in HIDDEN_UNITS:
        model = kind(hidden_layer_sizes=[units], activation="tanh", solver="lbfgs", random_state=0)
        model, loss = tuned(task, model, {"alpha": [0.01, 0.1, 1, 10]}, (task.x - mean) / std, y)
        (first, second), (first_bias, second_bias) = model.coefs_, model.intercepts_
        weights = [first / std[:, None], second * y_std]
        biases = [first_bias - (mean / std) @ first, second_bias * y_std + y_mean]
        header = emlearn.net.c_generate_net_loadable(["tanh", model.out_activation_], weights, biases, "net")
        facts = {"method": "MLP", "size": f"{units} hidden", "validation_loss": loss * y_std}
        yield Candidate(
            header, f"{function}(&net, x, {width}, y, {task.n_classes or 1})", list(range(width)), facts
        )


def compile_program(command: list[str], libraries: list[str], folder: Path, name: str) -> Path:
    include = f"-I{emlearn.includedir}"
    subprocess.run([*command, "-std=c99", include, "main.c", "-o", name, *libraries], cwd=folder, check=True)
    return folder / name


def flash(folder: Path, libraries: list[str]) -> int:
    program = compile_program([*CORTEX_M4, *ONLY_WHAT_IS_CALLED], libraries, folder, "program.elf")
    text, data = (
        subprocess.check_output(["arm-none-eabi-size", program], text=True).splitlines()[1].split()[:2]
    )
    return int(text) + int(data)


def measure(task: Task, candidate: Candidate) -> dict[str, Any]:
    x = np.ascontiguousarray(task.x_test[:, candidate.columns], np.float32)
    outputs = np.zeros((len(x), task.n_classes or 2), np.float32)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "net.h").write_text(candidate.header)
        (folder / "main.c").write_text(PROGRAM.format(call=candidate.call))
        sizes = {
            "bytes": flash(folder, ["-nostdlib", "-Wl,--unresolved-symbols=ignore-all"]),
            "bytes_with_libm": flash(folder, ["-nostartfiles", "--specs=nano.specs", "-lm"]),
        }
        library = ctypes.CDLL(
            str(compile_program(["gcc", "-O2", "-shared", "-fPIC"], ["-lm"], folder, "net.so"))
        )
    arguments = (x.ctypes, outputs.ctypes, *x.shape, outputs.shape[1])
    library.predict_rows(*arguments)  # the first call also binds the symbols
    started, n_rows = time.process_time(), 0
    while (seconds := time.process_time() - started) < 0.03:
        library.predict_rows(*arguments)
        n_rows += len(x)
    found = {
        "test_loss": task.loss(outputs.astype(float), task.y_test),
        "microseconds": 1e6 * seconds / n_rows,
    }
    if candidate.library_outputs is not None:
        found["largest_change"] = float(np.abs(outputs - candidate.library_outputs).max())
    return {**candidate.facts, **sizes, **found, "columns": len(candidate.columns)}


def main() -> None:
    fields = ["table", "method", "size", "columns", "bytes", "bytes_with_libm", "stated_bytes"]
    writer = csv.DictWriter(
        sys.stdout,
        [*fields, "validation_loss", "test_loss", "microseconds", "largest_change"],
        lineterminator="\n",
    )
    writer.writeheader()
    for name in sys.argv[1:] or TABLES:
        task = task_of(name)
        with tempfile.TemporaryDirectory() as folder:
            for candidate in [*trees(task), *perceptrons(task), *networks(task, Path(folder))]:
                row = {"table": name, **measure(task, candidate)}
                writer.writerow(
                    {key: f"{each:.4g}" if isinstance(each, float) else each for key, each in row.items()}
                )
        sys.stdout.flush()


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="sklearn")  # L-BFGS stops at its 200 iterations
        main()
