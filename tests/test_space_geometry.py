"""Clipping, projection and the order of painting in a three-dimensional figure."""

import numpy as np
import pytest

from mllab.figures.clipping import clipped_line, clipped_polygons
from mllab.figures.figure import Spots
from mllab.figures.marks import Bounds, Dots, Facets, Text
from mllab.figures.scenery import Room, Sheet, Surface, grid_places
from mllab.figures.space import Camera, space

ROOM = Room(Bounds(-2, 2, 10, 18), 0, 4, ("a", "b", "c"))


def area(polygons):
    x, y = polygons[..., 0], polygons[..., 1]
    return np.abs((x * np.roll(y, -1, axis=-1) - y * np.roll(x, -1, axis=-1)).sum(axis=-1)).sum() / 2


def of_kind(marks, kind):
    return [mark for mark in marks if isinstance(mark, kind)]


@pytest.mark.parametrize(("limit", "left"), [(-1, 0), (0.5, 0.125), (1, 0.5), (1.5, 0.875), (3, 1)])
def test_a_square_cut_across_keeps_the_area_on_one_side(limit, left):
    square = np.array([[[0.0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]])
    polygons, _ = clipped_polygons(square, limit - square.sum(axis=2))
    assert area(polygons) == pytest.approx(left)


def test_a_line_stops_where_it_leaves_and_starts_again_where_it_returns():
    line = np.array([[0.0, 0, 1], [2, 0, -1], [4, 0, -3], [8, 0, 1]])
    np.testing.assert_allclose(clipped_line(line, line[:, 2])[:, 0], [0, 1, np.nan, 7, 8])


def test_from_above_the_floor_looks_like_the_canvas_and_from_the_side_height_is_up():
    points = np.array([[2.0, 14, 0], [0, 18, 4]])
    figure = space(ROOM, [], spots=Spots("object", points, np.arange(2)))
    np.testing.assert_allclose(figure.turned(Camera(0, 90)).spots.points, [[1, 0], [0, 1]], atol=1e-12)
    np.testing.assert_allclose(figure.turned(Camera(0, 0)).spots.points, [[1, 0], [0, 1.7]], atol=1e-12)


@pytest.mark.parametrize(("azimuth", "sizes"), [(0, [9, 5]), (180, [5, 9])])
def test_the_nearer_dot_is_painted_last_and_keeps_its_size(azimuth, sizes):
    dots = Dots(np.array([[0.0, 11, 1], [0, 17, 1]]), size=np.array([5.0, 9.0]))
    (seen,) = of_kind(space(ROOM, [dots], camera=Camera(azimuth, 10)).marks, Dots)
    assert seen.size.tolist() == sizes


@pytest.mark.parametrize(("azimuth", "inks"), [(270, [1, "muted", 0]), (90, [0, "muted", 1])])
def test_what_is_behind_a_tilted_sheet_is_painted_before_it(azimuth, inks):
    level = Surface(np.full((5, 5), 2.2), ink=0, under=1)
    figure = space(ROOM, [], [level], Sheet(2, (1, 0)), camera=Camera(azimuth, 5))
    assert [mark.ink for mark in of_kind(figure.marks, Facets)] == inks


def test_a_sheet_cuts_a_bowl_in_a_disc_and_the_ceiling_in_a_larger_one():
    floor = Bounds(-1, 1, -1, 1)
    bowl = Surface((grid_places(floor, 61, 61) ** 2).sum(axis=2), ink=0, under=1)
    figure = space(Room(floor, 0, 0.8, ROOM.names), [], [bowl], Sheet(0.3), camera=Camera(0, 90))
    areas = {mark.ink: area(mark.points.reshape(-1, mark.corners, 2)) for mark in of_kind(figure.marks, Facets)}
    assert areas == pytest.approx({1: 0.3 * np.pi, "muted": 4, 0: 0.5 * np.pi}, rel=0.005)


def test_the_whole_room_and_its_words_are_in_view_from_every_side():
    corners = np.array([[x, y, z] for x in (-2.0, 2) for y in (10, 18) for z in (0, 4)])
    figure = space(ROOM, [])
    for camera in (Camera(azimuth, elevation) for azimuth in range(0, 360, 15) for elevation in (0, 20, 60, 90)):
        turned = figure.turned(camera)
        seen = np.vstack([turned.seen(corners), *(text.points for text in of_kind(turned.marks, Text))])
        assert ((turned.window.low <= seen) & (seen <= turned.window.high)).all()
