"""Rows that coincide, as the window paints them."""

import numpy as np
import pytest
from mllab.ui.style.theme import colour
from support import experiment_of

import mllab

SPOTS = [(floor, rooms) for floor in (1, 2) for rooms in (1, 2, 3)]


def show_spots(user, each):
    X = np.repeat(SPOTS, each, axis=0)
    y = np.tile(np.arange(each) >= each // 4, len(SPOTS)).astype(int)
    user.window.document.edit(experiment_of(mllab.method("fisher"), X, y, held_out=0), "Spots")
    user.wait()
    user.lab.canvas.go_home(user.experiment)
    user.wait()


def numbers(user):
    return sorted(int(text) for _, text, _ in user.canvas.points.counts.written())


@pytest.mark.parametrize("each", [20, 4000])
def test_each_spot_shows_its_count_and_its_classes_in_proportion(user, each):
    show_spots(user, each)
    assert numbers(user) == [each] * 6
    image, centre = user.canvas.grab().toImage(), user.canvas.to_pixels(np.array([2.0, 2.0]))
    angles = (np.arange(8) + 0.5) * np.pi / 4
    around = centre + 6 * np.column_stack([np.sin(angles), -np.cos(angles)])
    painted = [image.pixelColor(int(x), int(y)).name() for x, y in around]
    assert painted == [colour(0).name()] * 2 + [colour(1).name()] * 6
    (crosses,) = user.canvas.crosses.shown
    assert sorted(map(tuple, crosses.points.tolist())) == SPOTS
    assert (crosses.size > 12).all()


def test_an_object_is_dragged_out_of_its_pile(user):
    show_spots(user, 20)
    user.choose_tool("move")
    user.stroke((2, 2), (1.5, 2.5))
    assert numbers(user) == [19, 20, 20, 20, 20, 20]
