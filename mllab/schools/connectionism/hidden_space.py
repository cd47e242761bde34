"""Each layer of a network is a space with an axis for each neuron. A flat picture of it is a projection.

The output layer is linear, so in the last hidden layer the boundary is flat. That layer is projected on a plane that
holds the differences of the classes' weight vectors. Moving at right angles to the plane then changes no answer, so for
two or three classes the picture's straight borders are exactly the model's. A regression's last layer is seen along
its output weights, where the answer is exactly linear.

Any other wide layer is projected on the plane where it looks most like the input (orthogonal Procrustes).
Principal axes would flip and swap as training goes on; these planes turn smoothly.
"""

from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.schools.connectionism.pca import mean, oriented, principal_axes

_CLEAR_LEAD = 0.15  # A smaller difference in correlation turns no picture, so that a drag leaves it at rest.


class Shadow(NamedTuple):
    """A shadow is a layer's projection on a plane, (z − origin)·axes. The axes are (neurons, 2)."""

    origin: Floats
    axes: Floats

    def __call__(self, values: Floats) -> Floats:
        return (values - self.origin) @ self.axes

    def fitted(self, values: Floats) -> "Shadow":
        """Shift and stretch the picture, so that these values reach from −1 to 1 both ways."""
        places = self(values)
        low = places.min(axis=0)
        high = places.max(axis=0)
        halves = (high - low) / 2
        halves = np.where(halves > 1e-9 * halves.max(), halves, 1.0)
        return Shadow(self.origin + self.axes @ ((low + high) / 2), self.axes / halves)

    def flattened(self, matrix: Floats) -> Floats:
        """Turn weights on the layer, (1 + neurons, classes), into weights on the picture, (3, classes)."""
        return np.vstack([matrix[0] + self.origin @ matrix[1:], np.linalg.pinv(self.axes) @ matrix[1:]])


def nearest_axes(directions: Floats) -> Floats:
    """Find the orthonormal columns that are nearest to these."""
    left, _, right = np.linalg.svd(directions, full_matrices=False)
    return np.asarray(left @ right)


def as_it_is(values: Floats) -> Shadow:
    """One or two neurons need no projection."""
    return Shadow(mean(values), np.eye(values.shape[1], 2))


def input_shadow(X: Floats) -> Shadow:
    """More than two features are projected on their principal axes, which training does not change."""
    if X.shape[1] <= 2 or len(X) < 2:
        return as_it_is(X)
    axes, _ = principal_axes(X, mean(X))
    return Shadow(mean(X), oriented(axes[:2]).T)


def shadow_like(values: Floats, picture: Floats) -> Shadow:
    """Project a layer on the plane where it looks most like a given picture of the same objects."""
    if values.shape[1] <= 2:
        return as_it_is(values)
    origin = mean(values)
    return Shadow(origin, nearest_axes((values - origin).T @ picture))


def class_means(values: Floats, y: Ints, classes: int) -> Floats:
    return np.array([values[y == k].mean(axis=0) for k in range(classes)])


def deciding_shadow(values: Floats, class_weights: Floats, first_picture: Floats, y: Ints) -> Shadow:
    """Project the last hidden layer along its boundary. The weights are (neurons, classes)."""
    if values.shape[1] <= 2:
        return as_it_is(values)
    origin = mean(values)
    classes = class_weights.shape[1]
    standard = (first_picture - first_picture.mean(axis=0)) / (first_picture.std(axis=0) + 1e-12)
    centres = class_means(standard, y, classes)
    if classes > 2:
        return Shadow(origin, nearest_axes(class_weights @ _corners(centres)))
    # The normal takes the axis along which the classes differ at first, and points the same way.
    apart = (centres[1] - centres[0]) / 2
    across = 0 if abs(apart[0]) > abs(apart[1]) + _CLEAR_LEAD else 1
    normal = (class_weights[:, 1] - class_weights[:, 0]) * (-1 if apart[across] < -_CLEAR_LEAD else 1)
    along = (values - origin).T @ standard[:, 1 - across]
    basis, lengths = np.linalg.qr(np.column_stack([normal, along]))
    basis = basis * np.where(lengths.diagonal() < 0, -1, 1)
    return Shadow(origin, basis[:, ::-1] if across else basis)


def unit(direction: Floats) -> Floats:
    return np.asarray(direction / (np.linalg.norm(direction) or 1.0))


def shadow_along(values: Floats, direction: Floats) -> Shadow:
    """Project a layer on one line, which is drawn across."""
    return Shadow(mean(values), np.outer(unit(direction), [1.0, 0.0]))


def answering_shadow(values: Floats, output_weights: Floats, first_picture: Floats) -> Shadow:
    """Project a regression's last hidden layer with its output weights pointing up, so that height is the answer.

    What the answer ignores is drawn across, in the direction that is most like the first feature.
    """
    origin = mean(values)
    up = unit(output_weights)
    across = (values - origin).T @ first_picture[:, 0]
    across = unit(across - (across @ up) * up) if len(up) > 1 else np.zeros(1)
    return Shadow(origin, np.column_stack([across, up]))


def _corners(centres: Floats) -> Floats:
    """Give each class a corner of a regular polygon, near to where its centre lies."""
    ranks = np.arctan2(centres[:, 1], centres[:, 0]).argsort().argsort()
    angles = 2 * np.pi * ranks / len(centres)
    corners = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.asarray(corners @ nearest_axes(corners.T @ centres))


def class_region(weights: Floats, own: int, outline: Floats) -> Floats:
    """Cut a convex outline down to where a class scores highest. The weights are (3, classes)."""
    for rival in range(weights.shape[1]):
        lead = weights[:, own] - weights[:, rival]
        leads = lead[0] + outline @ lead[1:]
        kept = []
        for k in range(len(outline)):
            if (leads[k - 1] < 0) != (leads[k] < 0):
                share = leads[k - 1] / (leads[k - 1] - leads[k])
                kept.append(outline[k - 1] + share * (outline[k] - outline[k - 1]))
            if leads[k] >= 0:
                kept.append(outline[k])
        outline = np.array(kept).reshape(-1, 2)
    return outline
