import numpy as np
import pytest
from support import generated

import mllab
from mllab.data.classics import CLASSICS
from mllab.evaluation.timeline import Timeline
from mllab.model.model import Model

X, Y = generated("blobs", 40)


def test_methods_have_ids_schools_and_tasks():
    described = {kind.id: (kind.school, kind.tasks) for kind in mllab.methods()}
    assert described["knn"] == ("analogism", ("classify", "regress"))
    assert len({school for school, _ in described.values()}) == 6


@pytest.mark.parametrize("labels", [("no", "yes"), (99, 100), (-1, 1), (False, True), (0.5, 2.5), (1, "other")])
def test_answers_are_the_users_own_labels(labels):
    y = [labels[k] for k in Y]
    model = mllab.method("knn", k=1).fit(X.tolist(), y)
    assert [(each, type(each)) for each in model.predict(X).tolist()] == [(each, type(each)) for each in y]
    answers = mllab.decision_map(model, np.linspace(-3, 3, 5), [-1, 0, 1]).labels
    assert answers.shape == (3, 5)
    assert (answers[0, 0], answers[-1, -1]) == labels


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mllab.method("nearest"), "The methods are rules"),
        (lambda: mllab.method("knn", neighbours=3), "It has k"),
        (lambda: mllab.method("knn", k=0), "whole number from 1"),
        (lambda: mllab.method("knn", k=2.5), "whole number"),
        (lambda: mllab.method("knn", k=None), "whole number"),
        (lambda: mllab.method("knn", weights="heavy"), "one of uniform"),
        (lambda: mllab.method("linear", loss="huber"), "one of logistic"),
        (lambda: mllab.method("mlp", hidden=(8, 0)), "such as 8,8"),
        (lambda: mllab.method("rules", task="regress"), "no task 'regress'"),
        (lambda: mllab.method("knn").fit(X), "needs y"),
        (lambda: mllab.method("knn").fit(X, Y[1:]), "40 objects"),
        (lambda: mllab.method("knn").fit([["a", "b"]], [0]), "array of numbers"),
        (lambda: mllab.method("knn").fit(X, [[0]] * 40), "one label for each"),
        (lambda: mllab.method("knn").fit(np.ones((200, 2)), np.arange(200)), "limit is 100 classes"),
        (lambda: mllab.method("knn").fit(X, Y).predict([[1, 2, 3]]), "takes 2 features"),
        (lambda: mllab.method("adaboost").fit(X, Y).probabilities(X), "no probabilities"),
        (lambda: mllab.decision_map(mllab.method("knn").fit(X[:, :1], Y), [0], [0]), "two features"),
    ],
)
def test_bad_input_gets_a_sentence(call, message):
    with pytest.raises(mllab.InputError, match=message):
        call()


def test_a_plain_run_is_thinned_and_any_step_is_replayed():
    class Counter(Model):
        scores = describe_step = None

    timeline = Timeline(lambda: (Counter(None, step) for step in range(1, 5001)))
    timeline.finish()
    assert len(timeline.checkpoints(10_000)) <= 513
    assert [timeline.at(step).step for step in (0, 1, 777, 4096, 9999, None)] == [1, 1, 777, 4096, 5000, 5000]


def test_run_does_the_task_that_it_is_given():
    values = mllab.generate("sine", size=60)
    expected = mllab.run(mllab.method("knn", task="regress"), values)
    assert mllab.run("knn", values, task="regress").test_error == expected.test_error
    with pytest.raises(mllab.InputError, match="The task is regress"):
        mllab.run(mllab.method("knn"), X, Y, task="regress")


def test_options_may_be_numpy_values():
    given = mllab.run("knn", X, Y, test=np.float32(0.25), seed=np.int64(1), classes=np.array([1, 0]))
    plain = mllab.run("knn", X, Y, test=0.25, seed=1, classes=[1, 0])
    assert np.array_equal(given.testing, plain.testing)
    assert np.array_equal(given.margins, plain.margins)


@pytest.mark.parametrize("features", ["b", ["b"], np.array(["b"])])
def test_features_are_named_in_any_sequence(features):
    assert mllab.dataset({"ab": [1, 2], "b": [3, 4]}, [0, 1], features).X.tolist() == [[3], [4]]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: mllab.generate("moons", seed=-1), "seed"),
        (lambda: mllab.run("knn", X, Y, seed=None), "seed"),
        (lambda: mllab.run("knn", X, Y, split_seed=1.5), "seed"),
        (lambda: mllab.run("knn", X, Y, step=1.5), "step"),
        (lambda: mllab.run("knn", X, Y, threshold=0.5), "pair"),
        (lambda: mllab.run("knn", X, Y, threshold=(1, np.nan)), "lead"),
        (lambda: mllab.run("knn", mllab.dataset(X, Y), 1 - Y), "chosen already"),
        (lambda: mllab.run(type("SVC", (), {}), X, Y), "is a class"),
        (lambda: mllab.dataset({"a": [1], "b": [2]}, "b", ["a", "b"]), "both a feature and the target"),
        (lambda: mllab.dataset({"a": [1], "b": [2]}, "b", ["a", "a"]), "twice"),
        (lambda: mllab.load(CLASSICS["iris"].path, [1, 1]), "twice"),
    ],
)
def test_a_slip_in_a_script_is_refused_in_words(call, words):
    with pytest.raises(mllab.InputError, match=words):
        call()
