"""Seeded example data whose true distribution is known."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.errors import InputError
from mllab.base.parameters import Settings, Unset, real, whole
from mllab.base.scores import log_sum_exp, softmax
from mllab.base.tasks import CLASSIFY, CLUSTER, DENSITY, REDUCE, REGRESS
from mllab.data.distributions import Distribution, NoisyBoxes, NoisyCurve, Oval, RoundGaussians
from mllab.data.points import Points
from mllab.data.seeds import checked_seed
from mllab.data.wide_generators import WIDE_GENERATORS, Wide
from mllab.figures.marks import xy


@dataclass(frozen=True)
class Classes:
    """Each class is drawn from its own distribution, which depends on the amount of noise."""

    name: str
    distributions: Callable[[float], Sequence[Distribution]]
    task = CLASSIFY


@dataclass(frozen=True)
class Function:
    """The target is a known function of features that are uniform on −3 to 3."""

    name: str
    function: Callable[[Floats], Floats]
    features: int = 1
    collinear: bool = False
    counts: bool = False
    """Counts follow Poisson's law with the function as their mean, and have no other noise."""
    task = REGRESS


@dataclass(frozen=True)
class Cloud:
    """The points have no answers. Each group is drawn from its own distribution, which depends on the noise."""

    name: str
    task: str
    distributions: Callable[[float], Sequence[Distribution]]
    odds: tuple[float, ...] = ()
    """The groups share the points in these proportions, or equally if none are given."""


def _manifold(name: str, curve: Callable[[Floats], Floats]) -> Cloud:
    return Cloud(name, REDUCE, lambda noise: [NoisyCurve(curve, 0.6 * noise)])


def _round_groups(centres: Sequence[tuple[float, float]], spread: float) -> list[Distribution]:
    return [Oval(np.array(centre), (spread, spread)) for centre in centres]


def _arc(radius: float, turns: float, centre: tuple[float, float] = (0, 0)) -> Callable[[Floats], Floats]:
    return lambda t: xy(np.cos(2 * np.pi * turns * t), np.sin(2 * np.pi * turns * t)) * radius + centre


def _spiral(side: int) -> Callable[[Floats], Floats]:
    def curve(t: Floats) -> Floats:
        # The square root spreads the points evenly along the arm.
        along = np.sqrt(0.01 + 0.99 * t)
        return _arc(side * 2.4, 1.5)(along) * along[:, None]

    return curve


def _board(cells: int, noise: float) -> list[Distribution]:
    side = 4 / cells
    row, column = np.divmod(np.arange(cells**2), cells)
    centres = (xy(column, row) + 0.5) * side - 2
    return [NoisyBoxes(centres[(row + column) % 2 == k], np.full(2, side / 2), noise) for k in (0, 1)]


def _separable(noise: float) -> list[Distribution]:
    # Noise narrows the gap, and never closes it.
    gap = 0.6 - 0.55 * noise
    return [NoisyBoxes(xy(side * (gap + 0.6), 0), np.array([0.6, 1.8]), 0.0, 0.55) for side in (-1, 1)]


def _moons(noise: float) -> list[Distribution]:
    return [NoisyCurve(_arc(1.6, 0.5, (-0.8, -0.4)), noise), NoisyCurve(_arc(-1.6, 0.5, (0.8, 0.4)), noise)]


def _stripes(noise: float) -> list[Distribution]:
    return [Oval(np.array([1.3 * k, -0.25 * k]), (1.0, 0.06 + 0.5 * noise), 0.9) for k in (-1, 0, 1)]


def _unequal(noise: float) -> list[Distribution]:
    groups = ((-0.9, -0.1), 0.65), ((1.6, 1.1), 0.15), ((1.7, -0.9), 0.15)
    return [Oval(np.array(centre), (size * (1 + 2 * noise),) * 2) for centre, size in groups]


def _peaks(noise: float) -> list[Distribution]:
    groups = ((-1.5, 0.4), 0.75, 1.0), ((1.3, 1.1), 0.55, -0.3), ((0.8, -1.1), 0.7, 0.35)
    return [Oval(np.array(centre), (length, 0.12 + 0.8 * noise), angle) for centre, length, angle in groups]


def _square(noise: float) -> list[Distribution]:
    return [NoisyBoxes(np.zeros((1, 2)), np.full(2, 1.8), noise / 4)]


def _bow(t: Floats) -> Floats:
    return xy(4.4 * t - 2.2, 1.2 - 10 * (t - 0.5) ** 2)


_THROW = (2, 5)
_THREE_CENTRES = (-1.7, -0.7), (0.0, 1.2), (1.7, -0.6)
_FIVE_CENTRES = (-2.1, 1.0), (-1.4, -1.2), (0.0, 0.4), (1.5, -1.2), (2.0, 1.2)
_RING_CENTRES = (0.0, 1.9), (-1.712, 0.656), (-1.058, -1.356), (1.058, -1.356), (1.712, 0.656)
_MIXTURE_CENTRES = np.array(
    [
        [(-2.3, 0.9), (-1.2, 1.4), (1.3, -1.4)],
        [(0.3, 1.2), (1.0, 0.1), (2.4, -0.6)],
        [(-1.9, -1.0), (-0.6, -0.5), (2.1, 1.4)],
    ]
)

GENERATORS: dict[str, Classes | Function | Cloud] = {
    "blobs": Classes("Blobs", lambda s: [RoundGaussians(xy(1.2 * k, 0.6 * k), 0.25 + 1.6 * s) for k in (-1, 1)]),
    "moons": Classes("Moons", _moons),
    "circles": Classes("Circles", lambda s: [NoisyCurve(_arc(radius, 1), s) for radius in (1.9, 0.8)]),
    "xor": Classes("XOR", lambda s: _board(2, s / 2)),
    "spirals": Classes("Spirals", lambda s: [NoisyCurve(_spiral(side), s / 2) for side in (1, -1)]),
    "checkerboard": Classes("Checkerboard", lambda s: _board(3, s / 4)),
    "mixture": Classes("Gaussian mixture", lambda s: [RoundGaussians(c, 0.15 + s) for c in _MIXTURE_CENTRES]),
    "separable": Classes("Separable", _separable),
    "line": Function("Line", lambda X: 0.6 * X[:, 0] + 0.3),
    "sine": Function("Sine", lambda X: 1.5 * np.sin(1.5 * X[:, 0])),
    "polynomial": Function("Polynomial", lambda X: 0.2 * X[:, 0] ** 3 - 1.1 * X[:, 0]),
    "step": Function("Step", lambda X: np.where(X[:, 0] > 0.4, 1.0, -1.0)),
    "sinc": Function("Sinc", lambda X: 2.5 * np.sinc(X[:, 0]) - 0.5),
    "plane": Function("Plane, two features", lambda X: 0.5 * X[:, 0] - 0.3 * X[:, 1], 2),
    "waves": Function("Waves, two features", lambda X: 2 * np.sin(X[:, 0]) * np.cos(X[:, 1]), 2),
    "collinear": Function("Two nearly collinear features", lambda X: 0.3 * X.sum(axis=1), 2, collinear=True),
    "three_groups": Cloud("Three round groups", CLUSTER, lambda s: _round_groups(_THREE_CENTRES, 0.2 + 1.2 * s)),
    "five_groups": Cloud("Five round groups", CLUSTER, lambda s: _round_groups(_FIVE_CENTRES, 0.12 + 0.8 * s)),
    "stripes": Cloud("Stretched groups", CLUSTER, _stripes),
    "unequal": Cloud("Groups of unequal size", CLUSTER, _unequal, (5, 1, 1)),
    "crescents": Cloud("Crescents", CLUSTER, lambda s: _moons(s / 2)),
    "rings": Cloud("Rings", CLUSTER, lambda s: [NoisyCurve(_arc(radius, 1), s / 2) for radius in (1.9, 0.7)], (2, 1)),
    "no_groups": Cloud("No groups at all", CLUSTER, _square),
    "bell": Cloud("One Gaussian", DENSITY, lambda s: [Oval(np.array([0.3, 0.2]), (1.0, 0.15 + s), 0.5)]),
    "peaks": Cloud("Three peaks", DENSITY, _peaks, (4, 3, 3)),
    "banana": Cloud("Banana", DENSITY, lambda s: [NoisyCurve(_bow, 0.05 + s)]),
    "ring": Cloud("Ring", DENSITY, lambda s: [NoisyCurve(_arc(1.6, 1), 0.03 + 0.8 * s)]),
    "square": Cloud("Uniform square", DENSITY, _square),
    "strays": Cloud("A group with strays", DENSITY, lambda s: [*_round_groups([(0, 0)], 0.2 + s), *_square(1)], (9, 1)),
    "ring_of_blobs": Cloud("Ring of five blobs", DENSITY, lambda s: _round_groups(_RING_CENTRES, 0.04 + 0.4 * s)),
    "streak": _manifold("Straight line", lambda t: xy(4.8 * t - 2.4, 2.6 * t - 1.3)),
    "bow": _manifold("Bow", _bow),
    "wave": _manifold("Wave", lambda t: xy(5 * t - 2.5, 1.3 * np.sin(2 * np.pi * t))),
    "horseshoe": _manifold("Horseshoe", _arc(1.8, 0.8)),
}
# These have no button of their own, and come with a method or a ready-made problem.
_SPECIAL_GENERATORS: dict[str, Function | Cloud] = {
    "counts": Function("Counts", lambda X: np.exp(1 + 0.45 * X[:, 0]), counts=True)
}
_SOURCES: dict[str, Classes | Function | Cloud | Wide] = {**GENERATORS, **_SPECIAL_GENERATORS, **WIDE_GENERATORS}
_MOST_WIDE = 20_000


def _classifies(recipe: "Recipe") -> bool:
    return isinstance(recipe.source, Classes)


def _has_noise(recipe: "Recipe") -> bool:
    return not (isinstance(recipe.source, Function) and recipe.source.counts)


def _regresses(recipe: "Recipe") -> bool:
    return recipe.task == REGRESS and _has_noise(recipe)


@dataclass(frozen=True, kw_only=True)
class Recipe(Settings):
    """A recipe is a generator with its settings, which is all that is needed to make the same points again."""

    generator: str
    seed: int = 0
    size: int = whole("Points", 300, (10, 5000), "How many points to generate.", log=True, most=1_000_000)
    noise: float = real("Noise", 0.25, (0, 1), "How far points stray from the ideal shape.", when=_has_noise)
    balance: float = real(
        "Balance",
        0.5,
        (0.02, 0.98),
        "The first class's share against any one other class; 0.5 makes all equal.",
        when=_classifies,
    )
    label_noise: float = real(
        "Label noise", 0.0, (0, 0.5), "The chance that a point gets another class's label.", when=_classifies
    )
    outliers: float = real(
        "Outliers", 0.0, (0, 0.4), "The chance that a value is thrown far above the truth.", when=_regresses
    )
    uneven: float = real("Uneven noise", 0.0, (0, 1), "How much the noise grows from left to right.", when=_regresses)

    def __post_init__(self) -> None:
        if self.generator not in _SOURCES:
            raise InputError(f"There is no generator {self.generator!r}. There are {', '.join(_SOURCES)}.")
        object.__setattr__(self, "task", self.source.task)
        object.__setattr__(self, "seed", checked_seed(self.seed))
        if isinstance(self.source, Wide) and vars(self)["size"] is Unset:
            object.__setattr__(self, "size", self.source.size)
        super().__post_init__()
        if not self.has_truth and self.size > _MOST_WIDE:
            raise InputError(f"{self.generator} makes up to {_MOST_WIDE:,} points. Ask for fewer.")

    @property
    def source(self) -> Classes | Function | Cloud | Wide:
        return _SOURCES[self.generator]

    @property
    def has_truth(self) -> bool:
        return not isinstance(self.source, Wide)

    def points(self) -> Points:
        generator = self.source
        rng = np.random.default_rng(self.seed)
        if isinstance(generator, Function):
            return Points.from_arrays(*self._values(generator, rng), classify=False, seed=self.seed)
        X, y = generator.make(rng, self.size, self.noise) if isinstance(generator, Wide) else self.grouped()
        if isinstance(generator, Cloud):
            return Points.from_arrays(X, None, classify=False, seed=self.seed)
        points = Points.from_arrays(X, y, classify=self.task == CLASSIFY, seed=self.seed, gaps=True)
        if not points.classes:
            return points
        classes = len(self.distributions) or y.max() + 1
        return replace(points, y=y, classes=tuple(ascii_uppercase[:classes]))

    @property
    def distributions(self) -> Sequence[Distribution]:
        """Return the distribution of each class or group."""
        generator = self.source
        return generator.distributions(self.noise) if isinstance(generator, Classes | Cloud) else ()

    def log_density(self, X: Floats) -> Floats:
        """Compute the true ln p(x), over all classes or groups together."""
        return log_sum_exp(self._log_joint(X))

    def _log_joint(self, X: Floats) -> Floats:
        log_densities = np.array([each.log_density(X) for each in self.distributions]).T
        return np.asarray(log_densities + np.log(self._shares))

    def truth(self, X: Floats) -> Floats:
        """Compute each class's or group's true probability at X, in the shape (objects, classes).

        In regression, compute the true function, in the shape (objects, 1).
        """
        generator = self.source
        if isinstance(generator, Function):
            return generator.function(X)[:, None]
        clean = softmax(self._log_joint(X))
        if isinstance(generator, Cloud):
            return clean
        return np.asarray((1 - self.label_noise) * clean + self.label_noise * (1 - clean) / (clean.shape[1] - 1))

    def moments(self, X: Floats) -> tuple[Floats, Floats]:
        """Return the expected answer at X, shaped as `truth`, and an answer's expected squared distance from it."""
        truth = self.truth(X)
        if self.task == CLASSIFY:
            return truth, 1 - (truth**2).sum(axis=1)
        if not _has_noise(self):
            return truth, truth[:, 0]  # The variance of Poisson's law is its mean.
        # An outlier is thrown by a uniform distance.
        near, far = _THROW
        shift = self.outliers * (near + far) / 2
        square = self.outliers * (near**2 + near * far + far**2) / 3
        return truth + shift, self._spread(X) ** 2 + square - shift**2

    def _spread(self, X: Floats) -> Floats:
        return self.noise * (1 + self.uneven * X[:, 0] / 3)

    @property
    def _shares(self) -> Floats:
        generator = self.source
        groups = len(self.distributions)
        odds = np.array([self.balance] + [1 - self.balance] * (groups - 1))
        if isinstance(generator, Cloud):
            odds = np.array(generator.odds or [1.0] * groups)
        return np.asarray(odds / float(odds.sum()))

    def grouped(self) -> tuple[Floats, Ints]:
        """Draw the points, and return them with the class or group of each."""
        distributions = self.distributions
        rng = np.random.default_rng(self.seed)
        classes = len(distributions)
        ends = np.round(np.cumsum(self._shares) * self.size)
        counts = np.diff(ends, prepend=0).astype(np.int64)
        # A stream for each class keeps its points in place while a slider changes their number.
        streams = zip(distributions, counts, rng.spawn(classes), strict=True)
        X = np.concatenate([each.draw(count, stream) for each, count, stream in streams])
        y = np.repeat(np.arange(classes), counts)
        if self.task != CLASSIFY:
            return X, y
        flipped = rng.random(self.size) < self.label_noise
        return X, (y + flipped * rng.integers(1, classes, self.size)) % classes

    def _values(self, generator: Function, rng: np.random.Generator) -> tuple[Floats, Floats]:
        places, errors, luck = rng.spawn(3)
        X = places.uniform(-3, 3, (self.size, generator.features))
        if generator.collinear:
            X[:, 1] = X[:, 0] + X[:, 1] / 20
        if generator.counts:
            return X, errors.poisson(generator.function(X)).astype(np.float64)
        chance, distance = luck.random((self.size, 2)).T
        thrown = (chance < self.outliers) * np.interp(distance, (0, 1), _THROW)
        return X, generator.function(X) + self._spread(X) * errors.normal(size=self.size) + thrown
