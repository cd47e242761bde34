"""Scores on a grid that split into parts for the rows and parts for the columns, as any quadratic function does."""

from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats


class GridTerms(NamedTuple):
    """A pixel scores down[k, row] + across[k, column] + down_factor[k, row] · across_factor[k, column]."""

    down: Floats
    across: Floats
    down_factor: Floats
    across_factor: Floats

    @staticmethod
    def added(down: Floats, across: Floats) -> "GridTerms":
        """Make the terms of scores that have no product of the two features."""
        return GridTerms(down, across, np.zeros(down.shape), np.zeros(across.shape))

    def scores(self) -> Floats:
        """Give the scores as (outputs, rows, columns). A matrix product is faster than broadcasting."""
        of_rows = np.stack([self.down, self.down_factor, np.ones(self.down.shape)], axis=2)
        of_columns = np.stack([np.ones(self.across.shape), self.across_factor, self.across], axis=1)
        return np.asarray(of_rows @ of_columns)
