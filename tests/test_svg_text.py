"""What an exported SVG says."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
from mllab.ui.cli import main
from support import experiment_of, generated, save_experiment

import mllab


def texts_of(experiment, folder):
    save_experiment(experiment, folder / "a.mllab")
    assert main(["render", str(folder / "a.mllab"), "-o", str(folder / "a.svg")]) == 0
    return [each.text.strip() for each in ElementTree.parse(folder / "a.svg").findall(".//{*}text")]


def test_characters_that_xml_cannot_hold_become_spaces(themed, tmp_path):
    experiment = experiment_of(mllab.method("knn"), *generated("blobs", 30))
    points = replace(experiment.points, classes=("p\x01q", "r\uffffs"), feature_names=("a\x0bb", "c\x1bd&é"))
    assert {"p q", "r s", "a b", "c d&é"} <= set(texts_of(replace(experiment, points=points), tmp_path))


def test_the_counts_at_shared_spots_are_exported(themed, tmp_path):
    X = np.repeat([[0, 0], [1, 1]], [137, 211], axis=0)
    texts = texts_of(experiment_of(mllab.method("tree"), X, np.arange(348) % 2), tmp_path)
    assert {"137", "211", "number: objects at one spot"} <= set(texts)
