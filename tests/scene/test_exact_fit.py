"""Rounding is not shown as error."""

import numpy as np

from mllab.model.trained import Trained


def test_an_answer_that_differs_only_by_rounding_has_no_error():
    regression = Trained(None, np.arange(0))
    errors = regression.errors_of(np.array([0.1 + 0.2, 3e-20, 5.0]), np.array([0.3, 1e-20, 3.0]))
    np.testing.assert_allclose(errors, [0, 4e-40, 4])
