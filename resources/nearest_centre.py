import numpy as np

import mllab


class NearestCentre:
    """A centre for each class; the nearest one answers."""

    criterion = r"\sum_{i=1}^{\ell}\|x_i-c_{y_i}\|^2\to\min_c"
    rate = mllab.real("Rate", 0.1, (0.01, 1), "How far a centre moves towards an object.")
    steps = mllab.whole("Steps", 100, (1, 500), "How many objects are drawn.")

    def train(self, X, y, rng):
        self.centres = np.tile(X.mean(axis=0), (y.max() + 1, 1))
        yield "All centres start at the mean."
        for _ in range(self.steps):
            i = rng.integers(len(X))
            self.centres[y[i]] += self.rate * (X[i] - self.centres[y[i]])
            yield f"Centre {y[i] + 1} moves towards an object of its class."

    def scores(self, X):
        return -((X[:, None] - self.centres) ** 2).sum(axis=2)

    def marks(self):
        return self.centres
