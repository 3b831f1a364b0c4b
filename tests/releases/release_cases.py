"""Programs written against the release e2930f5. `record_release.py` ran them on it, and the tests rerun them.

They use the release's names and signatures on purpose: never bring them up to date.
"""

import dataclasses
import json
from pathlib import Path

import numpy as np
import pandas as pd
from bneat.learning import TrainingData
from bneat.training import Adam, Descent
from bneat.workers import Workers

import bneat
from bneat.evolution.loop import evolve
from bneat.evolution.thesis import ThesisOperators
from bneat.genome import Genome, layered_genome
from bneat.network import kernel
from bneat.settings import Settings

STORED = Path(__file__).parent / "e2930f5"
TOY = {
    "thesis": {"pop_size": 12, "n_species": 2, "n_samples": 5, "epochs_fine_tuning": 20},
    "guided": {"pop_size": 6, "n_species": 2, "training_steps": 20},
}
TARGETS = {"classifier": "grade", "regressor": "price"}
FITS = [f"{preset}_{task}" for preset in TOY for task in TARGETS]
SAVED_AT, RESUMED_TO = 2, 4  # generations


def stored(name):
    return json.loads((STORED / name).read_text("utf-8"))


def table(name, fit):
    """Inputs and target. The inputs hold categories, booleans, dates, gaps, a constant and an identifier."""
    frame = pd.read_csv(STORED / f"{name}.csv", parse_dates=["made"])
    return frame.drop(columns=list(TARGETS.values())), frame[TARGETS[fit.split("_")[1]]]


def fitted(fit, n_generations, checkpoint):
    preset, task = fit.split("_")
    kind = bneat.BayesianNEATClassifier if task == "classifier" else bneat.BayesianNEATRegressor
    model = kind(preset, n_generations=n_generations, checkpoint=checkpoint, random_state=0, **TOY[preset])
    return model.fit(*table("training_rows", fit))


def answers(model, fit):
    x, y = table("new_rows", fit)
    found = model.predict_uncertainty(x).assign(prediction=model.predict(x))
    if fit.endswith("classifier"):
        found[[f"probability_{label}" for label in model.classes_]] = model.predict_proba(x)
    else:
        found["std"] = model.predict(x, return_std=True)[1]
        found[["lower", "upper"]] = model.predict_interval(x, coverage=0.8)
    return found.assign(suspect=x.index.isin(model.suspect_labels(x, y).index))


def description(model):
    parameters = {name: value for name, value in model.get_params().items() if value is not None}
    return {
        "parameters": parameters,
        "n_elements": model.n_elements_,
        "columns": model.feature_names_in_.tolist(),
        "inputs_used": model.inputs_used_.iloc[:, 0].tolist(),
        "left_out": list(model.model_.encoder.left_out),
    }


def command_line_fit(folder):
    options = ["--target", "grade", "--drop", "price", "--generations", str(SAVED_AT), "--preset", "thesis"]
    files = ["--checkpoint", folder / "checkpoint", "--out", folder / "model.json"]
    return ["fit", str(STORED / "training_rows.csv"), *options, "--quiet", *map(str, files)]


def command_line_predict(model, out):
    return ["predict", str(model), str(STORED / "new_rows.csv"), "--keep", "code", "--out", str(out)]


@dataclasses.dataclass(frozen=True)
class OwnOperators(ThesisOperators):
    """Replaces every operator, and adds a field without a default."""

    founder: Genome

    def first_genome(self, rng):
        return self.founder

    def start(self, rng, workers):
        return [*super().start(rng, workers)[1:], super().first_genome(rng)]

    def breed(self, state, couples, rng, workers):
        children, next_key = super().breed(state, couples, rng, workers)

        def trained(child):
            descent = Descent(child, self.fit, self.objective, Adam(), state.generation)
            descent.step(np.full(3, 0.05))
            return descent.genome()

        return workers.map(trained, children), next_key

    def assess(self, elites, children, rng, workers):
        population, fitness = super().assess(elites, children, rng, workers)
        return population, fitness - 0.01 * np.array([each.n_elements() for each in population])

    def update_front(self, front, population):
        return [*super().update_front(front, population), {"n_genomes": len(population)}]

    def finish(self, champions, seed, workers):
        return super().finish(champions[:1], seed, workers)


def search_with_own_operators():
    x = np.sin(np.arange(240.0) ** 2).reshape(80, 3)
    y = (x[:, 0] > x[:, 1]).astype(int)
    settings = Settings(n_generations=3, beta=1e-4, **TOY["thesis"])
    usual = ThesisOperators.of(TrainingData(x[:60], y[:60], x[60:], y[60:], 2), settings)
    operators = OwnOperators(**vars(usual), founder=layered_genome([(np.eye(2, 3), np.zeros(2))], 0.01))
    with Workers(1) as workers:
        state = evolve(operators, 0, workers)
        [best] = operators.finish(state.champions(), 0, workers)
    loss = kernel.loss(best, operators.validation, operators.objective, 0)
    return {"history": state.history, "front": state.front, "mu": best.mu.tolist(), "loss": loss}
