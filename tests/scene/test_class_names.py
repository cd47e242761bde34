"""A class named by a number or a letter is called a class in sentences."""

import re

import numpy as np
import pytest
from support import CLASSIFIERS, experiment_of, generated, served

import mllab
from mllab.base.words import class_name
from mllab.figures.figure import Figure
from mllab.model.view import model_view
from mllab.scene.messages import Panels, Picture


def test_only_a_word_stands_alone():
    names = [class_name(label) for label in (1, "-1", "g", "2-5", "no", "setosa")]
    assert names == ["class 1", "class -1", "class g", "class 2-5", "no", "setosa"]


def test_the_curves_of_a_threshold_name_their_class():
    experiment = experiment_of(mllab.method("linear"), *generated("blobs", 40))
    shown = dict(served(experiment, panels=("ROC", "Precision–recall", "Calibration"))[Panels].shown)
    assert shown["ROC"].caption == "AUC of class 1"
    assert shown["Precision–recall"].caption == "Average precision of class 1"
    assert shown["Calibration"].x_label == "probability of class 1"


@pytest.mark.parametrize("id", CLASSIFIERS)
def test_no_method_leaves_a_number_bare(id):
    X, y = generated("blobs", 24)
    labels = np.array([70707, 80808, 90909])[np.where(np.arange(24) % 4, y, 2)]
    experiment = experiment_of(mllab.method(id, task="classify"), X, labels)
    titles = tuple(model_view(experiment.method.fit(X, labels).model).panels())
    replies = served(experiment, probe=tuple(X[0]), panels=titles or ("Margins",))
    texts = [replies[Picture].sentence, *replies[Picture].callout]
    for _, content in replies[Panels].shown:
        texts += [content.caption, *([content.x_label, content.y_label] if isinstance(content, Figure) else [])]
    assert any(re.search(r"class \d0\d0\d", text) for text in texts)
    assert [text for text in texts if re.search(r"(?<![Cc]lass )(70707|80808|90909)", text)] == []
