from itertools import combinations
from random import Random

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier
from support import error, experiment_of, generated, served

import mllab
from mllab.data.wide_generators import WIDE_GENERATORS
from mllab.evaluation.run import Run
from mllab.figures.figure import Focus
from mllab.model.view import model_view
from mllab.optimisers.evolution import Species
from mllab.scene.messages import Picture
from mllab.schools.evolutionism import formula
from mllab.schools.evolutionism.formula_spelling import spelled

X = np.random.default_rng(0).uniform(-2, 2, (120, 2))


class Bits(Species):
    work = 1

    def founders(self, count, rng):
        return rng.random((count, 40)) < 0.5

    def mutants(self, genomes, rng):
        return genomes ^ (rng.random(genomes.shape) < 1 / 40)

    def evaluate(self, genomes):
        return np.column_stack([(genomes != (np.arange(40) < 20)).mean(axis=1), genomes.sum(axis=1)])


def evolved(**settings):
    *_, history = mllab.method("genetic_rules", **settings).evolve(Bits(), np.random.default_rng(0))
    return history


def test_evolution_finds_a_planted_genome_never_loses_its_best_and_stops_when_idle():
    history = evolved(generations=200, patience=7)
    best = np.array([generation.costs[0] for generation in history])
    assert history[-1].errors[0] == 0
    assert (np.diff(best) <= 0).all()
    assert (best[-8:] == best[-1]).all()
    assert best[-9] > best[-1]


def test_without_crossover_and_mutation_nothing_new_is_born():
    first, *_, last = evolved(crossover=0, mutation=0)
    assert {genome.tobytes() for genome in last.genomes} < {genome.tobytes() for genome in first.genomes}


@pytest.mark.parametrize("seed", range(3))
def test_symbolic_recovers_a_planted_formula(seed):
    y = 1 + 2 * X[:, 0] * X[:, 1] - 3 * np.sin(X[:, 1])
    fitted = mllab.method("symbolic", task="regress").fit(X, y, seed=seed)
    figure = model_view(fitted.model).panels()["Formula"](Focus())
    shown = dict(zip(figure.numbers["term"], figure.numbers["coefficient"], strict=True))
    assert shown == pytest.approx({"1": 1, "x₁·x₂": 2, "sin(x₂)": -3})
    assert [b"<path" in piece for piece in figure.marks[0].pieces] == [True] * 3
    assert fitted.predict([[10, 5]]) == pytest.approx(101 - 3 * np.sin(5))


def test_symbolic_finds_a_frequency_through_noise():
    fitted = mllab.method("symbolic", task="regress").fit(*generated("sine", 200))
    beyond = np.linspace(-4, 4, 50)
    assert np.abs(fitted.predict(beyond[:, None]) - 1.5 * np.sin(1.5 * beyond)).max() < 0.15


def test_a_formulas_text_means_what_is_computed():
    dice, names = Random(0), {"sin": np.sin, "cos": np.cos, "exp": np.exp, "a": X[:, 0], "b": X[:, 1]}
    for _ in range(300):
        with np.errstate(all="ignore"):
            tree = formula.random_tree(5, 2, list(formula.OPERATIONS), dice)
            text = spelled(tree, "x", latex=False)
            for old, new in {"x₁": "a", "x₂": "b", "−": "-", "·": "*", "²": "**2"}.items():
                text = text.replace(old, new)
            assert np.allclose(eval(text, names), formula.value(tree, X.T), equal_nan=True), text


def test_symbolics_classes_are_fishers_discriminant_on_its_terms():
    points, y = generated("mixture", 150, noise=0.6)
    fitted = mllab.method("symbolic", generations=5).fit(points, y)
    terms = fitted.model.fittest.terms(points.T)[1:].T
    peer = LinearDiscriminantAnalysis(solver="lsqr").fit(terms, y).predict_proba(terms)
    assert np.allclose(fitted.probabilities(points), peer, atol=0.005)
    brier = ((peer - np.eye(3)[y]) ** 2).sum(axis=1).mean()
    assert fitted.model.generation.errors[0] == pytest.approx((brier / (2 / 3)) ** 0.5, abs=0.002)


def test_genetic_rules_find_a_planted_box_and_their_fitness_is_their_error():
    points = np.random.default_rng(0).uniform(-1, 1, (800, 3))
    y = (np.abs(points[:, 0]) < 0.6) & (points[:, 2] > 0)
    fitted = mllab.method("genetic_rules").fit(points[:300], y[:300])
    assert error(fitted, points[300:], y[300:]) < 0.04
    for step in (0, 3, fitted.model.step):
        model = fitted.model.at_step(step)
        scores = model.scores(points[:300])
        missed = np.isnan(scores[:, 0]) | (scores.argmax(axis=1) != y[:300])
        size = sum(1 + np.isfinite([rule.low, rule.high]).sum() for rule in model.rules)
        assert model.generation.costs[0] == pytest.approx(missed.mean() + 0.002 * size)


@pytest.mark.parametrize("criterion", ["regularity", "cross_validation"])
def test_genetic_search_equals_an_exhaustive_one(criterion):
    points = np.random.default_rng(0).normal(size=(80, 4))
    y = (points[:, 1] + points[:, 3] > 0).astype(int)
    model = mllab.method("genetic_search", criterion=criterion).fit(points, y).model
    control = model.species.control

    def cost(subset):
        columns, parts = points[:, subset], [control] if criterion == "regularity" else [control, ~control]
        chances = [KNeighborsClassifier().fit(columns[~b], y[~b]).predict_proba(columns[b])[:, 1] - y[b] for b in parts]
        return np.mean([np.mean(each**2) for each in chances]) / y.var() + 0.002 * len(subset)

    costs = {subset: cost(subset) for size in range(1, 5) for subset in combinations(range(4), size)}
    assert model.structure == min(costs, key=costs.get) == (1, 3)
    assert model.generation.costs[0] == pytest.approx(costs[1, 3])


def test_genetic_search_finds_the_needles():
    wide = WIDE_GENERATORS[mllab.method("genetic_search").showcase]
    points, y = wide.make(np.random.default_rng(0), wide.size, 0.25)
    model = mllab.method("genetic_search").fit(points, y).model
    assert model.at_step(0).structure != model.structure == (0, 1)


def test_evolved_layers_are_those_of_the_network_that_answers():
    points, y = generated("circles", 120)
    fitted = mllab.method("genetic_search", subject="layers", population=8, generations=3).fit(points, y)
    model = fitted.model
    assert model.species.refitted(model.structure).problem.sizes[1:-1] == model.structure
    assert error(fitted, *generated("circles", seed=1)) < 0.1


def test_slow_founders_answer_early_and_leave_no_stale_picture(monkeypatch):
    points, y = generated("circles", 1300)
    method = mllab.method("genetic_search", subject="layers", population=4, generations=1, epochs=5)
    experiment = experiment_of(method, points, y, held_out=0, step=0)
    run = Run(experiment)
    first = run.timeline.last
    assert "1 of 4 founders" in model_view(first).describe_step()
    run.timeline.finish()
    expected = np.mean(run.timeline.at(0).scores(points).argmax(axis=1) != run.sample.y)
    assert expected != np.mean(first.scores(points).argmax(axis=1) != run.sample.y)
    monkeypatch.setattr("mllab.scene.scheduler.CATCHING_UP", 0)
    assert served(experiment)[Picture].train_error == pytest.approx(expected)
