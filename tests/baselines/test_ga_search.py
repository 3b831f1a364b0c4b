import json
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from baseline_tasks import accuracy, blobs, quadrants, wave

from bneat.baselines.ga.algorithm import GASettings, search, tournament
from bneat.baselines.ga.backpropagation import Individual
from bneat.baselines.ga.topology import MOST_UNITS, Topology, crossover, mutate, random_topology
from bneat.study.methods.ga import ga

SMALL = {"population": 6, "steps": 5, "epochs": 20}


def fit(data, **settings):
    return ga(data, SMALL | settings, np.random.default_rng(0))


def first_units(topology):
    """With many inputs and outputs, a unit's links to them identify it."""
    return [row.tobytes() for row in topology.first]


def second_units(topology):
    return [column.tobytes() for column in topology.output.T]


def middle_links(topology):
    return {
        (source, target): topology.second[j, i]
        for i, source in enumerate(first_units(topology))
        for j, target in enumerate(second_units(topology))
    }


def test_a_childs_hidden_units_each_come_whole_from_a_parent():
    rng, mixed = np.random.default_rng(0), 0
    for _ in range(100):
        parents = [random_topology(60, 60, rng) for _ in range(2)]
        children = crossover(*parents, rng)
        for units in first_units, second_units:
            assert Counter(units(children[0]) + units(children[1])) == Counter(
                units(parents[0]) + units(parents[1])
            )
        inherited = middle_links(parents[0]) | middle_links(parents[1])
        for child in children:
            assert all(inherited.get(ends, link) == link for ends, link in middle_links(child).items())
            mixed += all(set(first_units(child)) & set(first_units(parent)) for parent in parents)
    assert mixed > 100


def test_two_orderings_of_one_network_breed_that_network():
    rng = np.random.default_rng(1)
    for _ in range(30):
        mother = random_topology(60, 60, rng)
        first, second = (rng.permutation(width) for width in mother.widths)
        father = Topology(mother.first[first], mother.second[second][:, first], mother.output[:, second])
        for child in crossover(mother, father, rng):
            assert middle_links(child) == middle_links(mother)


def test_any_line_of_descent_stays_valid():
    rng, widths = np.random.default_rng(2), set()
    for a, b in [(1, 1), (1, MOST_UNITS), (MOST_UNITS, MOST_UNITS)] * 12:
        pair = [Topology(*(rng.random(shape) < 0.5 for shape in [(n, 3), (n, n), (2, n)])) for n in (a, b)]
        for _ in range(15):
            before, copies = pair, [[links.copy() for links in parent] for parent in pair]
            pair = [mutate(child, rng) for child in crossover(*pair, rng)]
            np.testing.assert_equal([list(parent) for parent in before], copies)
            for child in pair:
                first, second = child.widths
                assert [links.shape for links in child] == [(first, 3), (second, first), (2, second)]
                assert all(links.dtype == bool for links in child)
                widths |= {first, second}
    assert widths == set(range(1, MOST_UNITS + 1))


def test_mutation_flips_links_and_adds_and_removes_units():
    rng = np.random.default_rng(3)
    parent = Topology(np.ones((5, 40), bool), np.ones((5, 5), bool), np.ones((2, 5), bool))
    children = [mutate(parent, rng) for _ in range(500)]
    assert {child.widths for child in children} == {(a, b) for a in (4, 5, 6) for b in (4, 5, 6)}
    assert np.mean([~child.first[:4] for child in children]) == pytest.approx(0.02, abs=0.003)


def test_size_counts_what_reaches_an_output():
    topology = Topology(*(np.array(a, bool) for a in ([[1, 1], [1, 0]], [[1, 0], [1, 1]], [[1, 0], [0, 0]])))
    assert topology.size() == (4 + 4, 8, 3)  # two outputs and a unit per layer; 2 + 1 + 1 links
    assert topology.fully_connected().size() == (6 + 12, 18, 3)


def test_a_tournament_ranks_different_individuals():
    population, rng = [SimpleNamespace(error=error) for error in (3, 1, 4, 0, 2)], np.random.default_rng(0)
    results = [tournament(population, 3, rng) for _ in range(200)]
    assert {result[0] for result in results} == {3, 1, 4}
    assert {result[-1] for result in results} == {2, 0, 4}


def test_evolution_beats_random_search_where_fitness_is_exact():
    def train(topology, rng):
        return Individual(topology, [], [], 1 - topology.first.mean(), 7)

    data, trainer = blobs(n_inputs=30)[0], SimpleNamespace(train=train)
    evolved, random = (
        search(trainer, data, GASettings(random_search=is_random), np.random.default_rng(0))
        for is_random in (False, True)
    )
    assert evolved.evaluations == random.evaluations == 220 and evolved.pattern_updates == 220 * 7
    assert evolved.best_random.error == random.best_random.error
    assert evolved.best.error < random.best.error - 0.05


def test_it_learns_a_task_that_needs_hidden_units_and_reports_its_work():
    data, x, y = quadrants()
    fitted = fit(data, epochs=60)
    assert accuracy(fitted, x, y) > 0.9
    assert not fitted.predict(x).is_probability
    assert fitted.details["evaluations"] == 16
    assert fitted.details["pattern_updates"] == 16 * 3 * 60 * 300
    fitness = [row["best_fitness"] for row in fitted.history]
    assert len(fitness) == 6 and fitness == sorted(fitness)
    assert len(fitted.details["error_curve"]) == 60 and fitted.details["error_curve"][-1] == -fitness[-1]
    json.dumps([fitted.details, fitted.history, fitted.size])


@pytest.mark.parametrize("settings", [{}, {"patience": 5}], ids=str)
def test_topologies_are_compared_afresh_on_rows_they_did_not_train_on(settings):
    data, x, y = blobs(600, n_classes=2, n_inputs=30)
    fitted = fit(data, **settings)
    before = fitted.predict(x).mean
    flipped = fitted.examine(x, 1 - y)  # only a network trained anew can learn these
    assert set(flipped) == {"evolved", "best_random", "fully_connected"}
    assert all(result["accuracy"] > 0.9 and result["error_curve"] for result in flipped.values())
    meaningless = fitted.examine(x, np.random.default_rng(0).permutation(y))
    assert all(result["accuracy"] < 0.63 for result in meaningless.values())
    assert np.array_equal(before, fitted.predict(x).mean)
    assert flipped == fitted.examine(x, 1 - y)


def test_a_seed_gives_the_same_search():
    data = blobs()[0]
    assert fit(data).history == fit(data).history


@pytest.mark.parametrize(
    "settings", [{"tournament": 6}, {"momentum": 1}, {"patience": 0}, {"weight_decay": -1}, {"steps": "9"}]
)
def test_bad_settings_are_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        fit(blobs()[0], **settings)


def test_regression_is_refused():
    with pytest.raises(ValueError, match="regression"):
        fit(wave()[0])
