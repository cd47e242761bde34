"""Nesterov's rule, AdaGrad and RMSProp take the steps that a hand computation does."""

import numpy as np
import pytest

from mllab.criteria.losses import SQUARED
from mllab.criteria.risk import RESIDUAL, Risk
from mllab.optimisers.descent import Descent
from mllab.optimisers.problem import Problem
from mllab.optimisers.update_rules import ADAGRAD, NESTEROV, RMSPROP

# One object with x = 1 and y = 0 gives Q = w², whose gradient is 2w. Each run starts at w = 1, with h = 0.1.
SQUARE = Problem(np.ones((1, 1)), np.zeros(1), Risk(SQUARED, RESIDUAL), (1, 1), intercept=False)
AFTER_RMSPROP = 1 - 0.2 / 0.4**0.5


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        # The second gradient is taken at 0.8 − 0.9·0.2 = 0.62, and the third at 0.496 − 0.9·0.304 = 0.2224.
        (NESTEROV, [0.8, 0.496, 0.17792]),
        (ADAGRAD, [0.9, 0.9 - 0.18 / (4 + 3.24) ** 0.5]),
        (RMSPROP, [AFTER_RMSPROP, AFTER_RMSPROP * (1 - 0.2 / (0.36 + 0.4 * AFTER_RMSPROP**2) ** 0.5)]),
    ],
)
def test_the_first_steps_down_a_parabola(rule, expected):
    *_, trail = Descent(SQUARE, rule, 0.9, rate_from=[(0, 0.1)]).trails(np.array([0.0, 1.0]), len(expected))
    assert trail.states[1:, 0, 1] == pytest.approx(expected)
