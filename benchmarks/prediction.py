"""How long a 200-element model takes to predict 100,000 rows, on one core."""

import statistics
import time
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from bneat import BayesianNEATClassifier, BayesianNEATRegressor
from bneat.fitting.preparation import PREDICTION_SAMPLES
from bneat.genome.genes import Genome, layered_genome
from bneat.network.cpu.sampling import noise_table

N_ROWS, N_ELEMENTS, N_HIDDEN, REPEATS = 100_000, 200, 10, 5


def table(rng: np.random.Generator) -> pd.DataFrame:
    """Twenty numeric columns, one with gaps, and one column of text."""
    frame = pd.DataFrame(rng.normal(size=(N_ROWS, 20))).add_prefix("x")
    frame.loc[rng.random(N_ROWS) < 0.1, "x0"] = np.nan
    return frame.assign(colour=rng.choice(["red", "green", "blue"], N_ROWS))


def network(n_inputs: int, n_outputs: int, rng: np.random.Generator) -> Genome:
    """A search need not end at exactly 200 elements, so this is a tanh network thinned to that size."""
    shapes = [(N_HIDDEN, n_inputs), (n_outputs, N_HIDDEN)]
    dense = layered_genome([(rng.normal(size=shape), rng.normal(size=shape[0])) for shape in shapes], 0.1)
    kept = np.ones(len(dense.links), bool)
    from_inputs = np.flatnonzero(dense.links[:, 0] < 0)
    kept[rng.choice(from_inputs, dense.n_elements() - N_ELEMENTS, replace=False)] = False
    return dense.keeping(np.ones(len(dense.nodes), bool), kept)


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)  # the fit only supplies an encoder
    rng = np.random.default_rng(0)
    x = table(rng)
    print(f"{N_ROWS:,} rows of {x.shape[1]} columns, {PREDICTION_SAMPLES} samples; median of {REPEATS} calls")
    for n_classes in (2, 10, 0):
        kind = BayesianNEATClassifier if n_classes else BayesianNEATRegressor
        estimator = kind("thesis", n_generations=1, fine_tune=False, random_state=0).fit(
            x[:1000], np.arange(1000) % (n_classes or 1000)
        )
        predictor = estimator.model_.predictor
        genome = network(predictor.genome.n_inputs, predictor.genome.n_outputs, rng)
        predictor = replace(predictor, genome=genome, table=noise_table(genome, PREDICTION_SAMPLES, rng))
        estimator.model_ = replace(estimator.model_, predictor=predictor)
        estimator.predict(x[:10])  # loads the compiled kernel
        walls, cpus = [], []
        for _ in range(REPEATS):
            wall, cpu = time.perf_counter(), time.process_time()
            estimator.predict(x)
            walls.append(time.perf_counter() - wall)
            cpus.append(time.process_time() - cpu)
        print(
            f"{f'{n_classes} classes' if n_classes else 'regression':>10}, {estimator.n_elements_} elements: "
            f"{statistics.median(walls):.2f} s ({statistics.median(cpus):.2f} s of CPU)"
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
