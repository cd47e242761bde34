"""Class weights, resampling, the balanced error and R², against scikit-learn."""

import json
from dataclasses import replace

import numpy as np
import pytest
from mllab.ui.cli.entry import main
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, r2_score
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from support import served

import mllab
from mllab.api import result_of
from mllab.base.errors import InputError
from mllab.data.generators import Recipe
from mllab.evaluation.cross_validation import LEAVE_ONE_OUT, CrossValidator
from mllab.evaluation.population import Population, fresh_points
from mllab.evaluation.run import Run
from mllab.evaluation.scripted import experiment_from
from mllab.figures.figure import Focus
from mllab.model.view import model_view
from mllab.optimisers.descent import Descent
from mllab.scene.messages import Picture
from mllab.schools.compositionism.committee import deal_folds
from mllab.schools.symbolism.node_facts_view import NodeFacts

DATA = mllab.generate("blobs", size=160, balance=0.88, noise=0.8)
THREE = replace(DATA, y=np.where(DATA.X[:, 1] > 1.2, "C", DATA.y))


def experiment(id, how="weights", data=DATA, **settings):
    return experiment_from(mllab.method(id, **settings), data, rebalance=how)


def trained(id, data=DATA, **settings):
    return Run(experiment(id, data=data, **settings)).model_at_step()


@pytest.mark.parametrize("data", [DATA, THREE])
def test_weighted_logistic_regression_equals_scikit_learn(data):
    model = trained("linear", data, tau=0.01)
    X, y = model.sample.X, model.sample.y
    C = 1 / (2 * 0.01 * len(y) * np.log(2))
    peer = LogisticRegression(C=C, class_weight="balanced", tol=1e-10, max_iter=2000).fit(X, y)
    assert np.allclose(model.probabilities(X), peer.predict_proba(X), atol=1e-5)
    assert np.abs(Descent(model.problem).gradient(model.weights)).max() < 1e-6


def test_the_weighted_svm_equals_scikit_learn_and_closes_its_gap():
    model = trained("svm", gamma=0.5, tolerance=1e-7)
    X, y = model.sample.X, model.sample.y
    peer = SVC(gamma=0.5, class_weight="balanced", tol=1e-7).fit(X, y)
    coefficients, intercepts = model.expansion
    outputs = model.kernel.gram(X, X) @ coefficients + intercepts
    assert np.allclose(outputs[:, 0], peer.decision_function(X), atol=1e-4)
    view = model_view(model)
    _, primal, dual = view.objectives(5)
    assert primal[-1] == pytest.approx(dual[-1], rel=1e-5)
    assert not view.violations(model.machine(0)).any()


@pytest.mark.parametrize("data", [DATA, THREE])
def test_the_weighted_tree_and_its_panels_equal_scikit_learn(data):
    model = trained("tree", data, max_depth=2)
    X, y = model.sample.X, model.sample.y
    peer = DecisionTreeClassifier(max_depth=2, class_weight="balanced", random_state=0).fit(X, y)
    assert np.allclose(model.scores(X), peer.predict_proba(X))
    facts = NodeFacts(model)
    for step, node in enumerate(model.history, start=1):
        objects = facts.objects_in(node)
        assert facts.class_counts(node).tolist() == np.bincount(y[objects], minlength=model.sample.outputs).tolist()
        best = facts.gain_curve(objects, model.tree.feature[node]).gains.max()
        assert best * model.sample.weights[objects].sum() / len(y) == pytest.approx(model.tree.gain[node])
        assert model_view(model.at_step(step)).worked_step(Focus()).outcome[0] == pytest.approx(model.tree.gain[node])


@pytest.mark.parametrize(
    ("id", "settings"), [("linear", {"steps": 9}), ("kernel_descent", {"steps": 9}), ("mlp", {"epochs": 9})]
)
def test_gradient_methods_descend_the_weighted_criterion(id, settings):
    model = trained(id, optimiser="gd", **settings)
    problem = model.problem
    losses = model.losses(model.scores(model.sample.X), model.sample.y)
    by_class = np.mean([losses[model.sample.y == k].mean() for k in (0, 1)])
    assert replace(problem, tau=0).criterion(model.weights[None])[0] == pytest.approx(by_class)
    shifts = 1e-6 * np.eye(len(model.weights))
    slopes = (problem.criterion(model.weights + shifts) - problem.criterion(model.weights - shifts)) / 2e-6
    gradient = Descent(problem).gradient(model.weights)
    if problem.dual:
        gradient[1:] = problem.X @ gradient[1:]
    assert np.allclose(gradient, slopes, atol=1e-6)
    assert np.allclose(model_view(model).worked_step(Focus()).outcome, model.weights)


@pytest.mark.parametrize(("id", "settings"), [("knn", {}), ("naive_bayes", {}), ("svm", {"margin": "hard"})])
def test_a_method_without_class_weights_says_so(id, settings):
    with pytest.raises(InputError, match="class weights"):
        trained(id, **settings)


@pytest.mark.parametrize(("how", "size"), [("copy", max), ("thin", min)])
def test_resampling_evens_out_the_training_part_of_each_fold_and_touches_nothing_else(how, size):
    validator = CrossValidator(experiment("knn", how, THREE, k=1))
    for part in validator.parts:
        chosen = validator.training & ~part
        sample = validator.fit(validator.experiment.method, chosen).model.sample
        assert set(np.bincount(sample.y)) == {size(np.bincount(validator.points.y[chosen]))}
        assert {*sample.rows, *sample.thinned_out} == set(np.flatnonzero(chosen))
        assert np.array_equal(sample.X, validator.points.X[sample.rows])


def test_early_stopping_sets_no_copy_of_a_training_object_aside():
    model = Run(experiment("mlp", "copy", patience=2, epochs=3)).model_at_step()
    aside = np.delete(model.sample.rows, model.trained_on)
    assert aside.size
    assert not np.isin(aside, model.sample.rows[model.trained_on]).any()


def test_inner_folds_and_bags_keep_an_objects_copies_together():
    model = Run(experiment("bagging", "copy", trees=1)).model_at_step()
    sample = model.sample
    for others, fold in deal_folds(sample, 5, np.random.default_rng(0)):
        assert len(others) + len(fold) == len(sample)
        assert not np.isin(sample.rows[fold], sample.rows[others]).any()
    unseen = ~np.isin(sample.rows, sample.rows[model.all_rounds[0].counts > 0])
    wrong = model.scores(sample.X).argmax(axis=1) != sample.y
    assert model.out_of_bag.errors(1)[0, 0] == pytest.approx(wrong[unseen].mean())


@pytest.mark.parametrize(
    ("how", "words"), [("weights", "class weight"), ("copy", "copies added"), ("thin", "thinned out")]
)
def test_the_canvas_shows_the_rebalancing_and_the_balanced_error(how, words):
    setting = experiment("tree", how)
    picture = served(setting)[Picture]
    assert any(words in each for each in picture.legend)
    result = result_of(setting)
    assert f"test {result.test_balanced_error:.1%}" in picture.second_opinion
    common, rare = (picture.sizes[setting.training & (setting.points.y == k)] for k in (0, 1))
    if how == "thin":
        assert (common > 1).sum() == (rare > 1).sum() == len(rare)
    else:
        assert (common**2).sum() == pytest.approx((rare**2).sum())


def test_knn_is_not_fooled_by_copies_when_it_chooses_k():
    model = Run(experiment("knn", "copy", k="auto")).model_at_step()
    X, y, rows = model.sample.X, model.sample.y, model.sample.rows
    distances = np.where(rows == rows[:, None], np.inf, np.linalg.norm(X - X[:, None], axis=2))
    assert model.leave_one_out[1][0] == pytest.approx(np.mean(y[distances.argmin(axis=1)] != y))


@pytest.mark.parametrize("how", ["none", "weights", "copy", "thin"])
def test_the_balanced_error_equals_scikit_learn(how):
    result = mllab.run("linear", THREE.X, THREE.y, rebalance=how)
    for part, error in [(result.training, result.train_balanced_error), (result.testing, result.test_balanced_error)]:
        assert error == pytest.approx(1 - balanced_accuracy_score(THREE.y[part], result.predictions[part]))
    assert result.test_r2 is None


def test_studies_of_rebalanced_classes_judge_by_the_balanced_error():
    setting = experiment("tree", max_depth=2)
    X, y = setting.points.X, setting.points.y
    for folds in (5, LEAVE_ONE_OUT):
        validator = CrossValidator(setting, folds)
        pairs = [
            (y[part], validator.fit(setting.method, setting.training & ~part).answers(X[part]))
            for part in validator.parts
        ]
        if folds == LEAVE_ONE_OUT:
            pairs = [np.hstack(pairs)]
        trial = validator.trial(setting.method)
        assert trial.validation_error == pytest.approx(1 - np.mean([balanced_accuracy_score(*each) for each in pairs]))
        assert trial.measure.name == "balanced error"


def test_a_sweep_from_python_can_rebalance():
    assert mllab.sweep("tree", DATA.X, DATA.y, values=[1, 2], rebalance="thin").measure == "balanced error"
    assert mllab.compare(DATA.X, DATA.y, ["tree"], rebalance="copy")[0].measure == "balanced error"


def test_the_true_error_is_balanced_too():
    recipe = Recipe(generator="blobs", balance=0.88, noise=0.8)
    setting = replace(experiment("linear"), points=recipe.points(), recipe=recipe)
    fitted = CrossValidator(setting).fit(setting.method, setting.training)
    fresh = fresh_points(setting, 40_000, 1)
    expected = 1 - balanced_accuracy_score(fresh.y, fitted.answers(fresh.X))
    population = Population(setting)
    assert population.bayes_error <= population.true_error(fitted) == pytest.approx(expected, abs=0.012)


@pytest.mark.parametrize("target", ["curve", "constant", "constant in the test part"])
def test_r_squared_equals_scikit_learn(target):
    X = np.linspace(0, 3, 40)[:, None]
    test = np.arange(40) % 4 == 0
    y = {"curve": np.sin(X[:, 0]), "constant": np.full(40, 2.0)}.get(target, np.where(test, 2.0, X[:, 0]))
    result = mllab.run("tree", X, y, task="regress", test=test)
    for part, r2 in [(~test, result.train_r2), (test, result.test_r2)]:
        assert r2 == pytest.approx(r2_score(y[part], result.predictions[part]))


def test_fit_reports_both(tmp_path, capfd):
    path = tmp_path / "rare.csv"
    path.write_text("a,b,kind\n" + "".join(f"{a},{b},{y}\n" for (a, b), y in zip(DATA.X, DATA.y, strict=True)))
    saved = tmp_path / "rare.mllab"
    main(["fit", str(path), "--method", "linear", "--prepare", "rebalance=thin", "--save", str(saved), "--json"])
    report = json.loads(capfd.readouterr().out)
    result = mllab.run("linear", DATA.X, DATA.y, rebalance="thin", scale="standard")
    assert report["test_balanced_error"] == pytest.approx(result.test_balanced_error)
    assert not any("Outliers" in note for note in report["notes"])
    main(["fit", str(saved)])
    assert "thinned out" in capfd.readouterr().out
    main(["fit", str(path), "--method", "linear", "--target", "b", "--features", "a"])
    assert "R²           train " in capfd.readouterr().out
