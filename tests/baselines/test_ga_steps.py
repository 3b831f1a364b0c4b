"""The GA's steps, watched through a trainer whose errors are known."""

from types import SimpleNamespace

import numpy as np
from baseline_tasks import blobs

from bneat.baselines.ga import algorithm
from bneat.baselines.ga.backpropagation import Individual


def test_the_best_two_breed_and_their_mutated_children_replace_the_worst(monkeypatch):
    """A tournament of all but one is won by the best or the second, and lost by one of the worst two."""
    trained, couples = [], []
    errors = iter(np.random.default_rng(0).random(1000))

    def train(topology, rng):
        trained.append(Individual(topology, [], [], next(errors), 0))
        return trained[-1]

    def crossover(mother, father, rng):
        couples.append(
            [next(each.error for each in trained if each.topology is one) for one in (mother, father)]
        )
        return algorithm.random_topology(4, 3, rng), algorithm.random_topology(4, 3, rng)

    mutants = []
    mutate = algorithm.mutate
    monkeypatch.setattr(algorithm, "crossover", crossover)
    monkeypatch.setattr(algorithm, "mutate", lambda *given: mutants.append(mutate(*given)) or mutants[-1])
    settings = algorithm.GASettings(population=8, tournament=7, steps=20)
    result = algorithm.search(SimpleNamespace(train=train), blobs()[0], settings, np.random.default_rng(0))

    assert [id(each.topology) for each in trained[8:]] == list(map(id, mutants))
    for step, (mother, father) in enumerate(couples):
        best = sorted(each.error for each in trained[: 8 + 2 * step])
        assert mother in best[:2] and father == min(set(best[:2]) - {mother})
    # The six best are never replaced, and no error is above 1.
    six_best = sum(sorted(each.error for each in trained)[:6])
    assert -8 * result.history[-1]["mean_fitness"] <= six_best + 2


def test_the_rivals_of_the_evolved_topology_are_the_best_first_one_and_a_dense_one(monkeypatch):
    trained, train = [], algorithm.Trainer.train
    monkeypatch.setattr(
        algorithm.Trainer, "train", lambda *given: trained.append(train(*given)) or trained[-1]
    )
    data, x, y = blobs(label_noise=0.2)
    settings = algorithm.GASettings(population=4, steps=15, epochs=5, restarts=1)
    fitted = algorithm.fit_ga(data, settings, np.random.default_rng(0))
    best, best_first = (min(among, key=lambda each: each.error).topology for among in (trained, trained[:4]))
    assert best is not best_first

    fitted.examine(x, y)
    evolved, first, dense = (each.topology for each in trained[-3:])
    assert evolved is best and first is best_first
    assert dense.widths == best.widths and all(links.all() for links in dense)
