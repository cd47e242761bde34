"""What is done to the features before a method sees them. All of it is fitted on the training rows alone."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from mllab.base.arrays import Bools, Floats
from mllab.base.errors import InputError
from mllab.base.parameters import Settings, choice, real, switch, whole
from mllab.base.tasks import CLASSIFY
from mllab.base.words import counted
from mllab.data.feature_search import SEARCH_ROWS, FeatureSearch
from mllab.data.rebalancing import AS_THEY_ARE, COPY, THIN, WEIGHTS, times_taken
from mllab.data.recodings import (
    Bins,
    Components,
    EachFeature,
    Fill,
    Logarithm,
    OneHot,
    Ranks,
    Recoding,
    Subset,
    typical_row,
)
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler

SCALES = {"none": "None", "standard": "Standard", "minmax": "Min–max", "rank": "Rank", "log": "Logarithm"}
Levels = Mapping[str, tuple[str, ...]]


@dataclass(frozen=True, kw_only=True)
class Preparation(Settings):
    scale: str = choice(
        "Scaling",
        "none",
        SCALES,
        "Standard gives each feature mean 0 and variance 1, and so does Logarithm after taking it. "
        "Min–max and Rank give it the range 0 to 1.",
    )
    gaps: str = choice(
        "Gaps",
        "drop",
        {"drop": "Leave rows out", "mean": "Fill with mean", "median": "Fill with median"},
        "What becomes of a row with a missing feature. A gap in text is filled with the commonest value.",
        rare=True,
    )
    rebalance: str = choice(
        "Rebalance",
        AS_THEY_ARE,
        {AS_THEY_ARE: "No", WEIGHTS: "Class weights", COPY: "Copy rare", THIN: "Thin common"},
        "Give every class an equal say in training. Test and validation points stay as they are, and studies then "
        "choose by the balanced error. The Balance slider makes a class rare.",
        when=lambda preparation: preparation.task in ("", CLASSIFY),
        rare=True,
    )
    one_hot: bool = switch(
        "One-hot coding of text",
        True,
        "Each value of a text feature gets a feature of its own. Otherwise the values are numbered 0, 1, 2…",
        rare=True,
    )
    outliers: bool = switch(
        "Remove outliers",
        False,
        "Do not train on a row that lies beyond the fences of any numeric feature, or of a numeric target.",
        rare=True,
    )
    fence: float = real(
        "Fence",
        1.5,
        (0.1, 5),
        "How far beyond a quartile the fence stands, in interquartile ranges.",
        when=lambda preparation: preparation.outliers,
        rare=True,
    )
    bins: int = whole(
        "Bins", 0, (0, 20), "Cut each feature into so many bins of equal counts. 0 is off.", most=1000, rare=True
    )
    select: int = whole(
        "Select features",
        0,
        (0, 10),
        f"Add features one by one, each time the best for ten neighbours on up to {SEARCH_ROWS:,} rows. 0 is off.",
        most=50,
        rare=True,
    )
    components: int = whole(
        "PCA components", 0, (0, 10), "Keep so many principal components. 0 is off.", most=1000, rare=True
    )

    def prepared(self, raw: Sample, levels: Levels, keep_gaps: bool) -> Sample:
        """Prepare a sample that is in the user's units. Gaps can be kept only where the features are merely scaled."""
        sample = raw
        has_gaps = bool(np.isnan(raw.X).any())
        coded = [j for j, name in enumerate(raw.feature_names) if name in levels]
        numeric = [j for j, name in enumerate(raw.feature_names) if name not in levels]
        if self.outliers:
            sample = self._without_outliers(sample, numeric)
        gapped = sample.X
        sample = _recoded(sample, Fill(typical_row(sample.X, coded, self.gaps == "median")))
        if self.bins:
            sample = _recoded(sample, EachFeature({j: Bins(sample.X[:, j], self.bins) for j in numeric}))
        if self.scale in ("rank", "log"):
            sample = self._straightened(sample, numeric)
        indicators = np.zeros(sample.features, dtype=bool)
        if coded and self.one_hot:
            sample, indicators = _one_hot(sample, levels)
        if 0 < self.select < sample.features:
            sample, indicators = self._selected(sample, indicators)
        scaler = self._scaler(sample.X, indicators)
        if self.components:
            sample = self._principal(sample, scaler)
            scaler = Scaler.identity(sample.features)
        if keep_gaps and len(sample.recodings) == 1:
            sample = replace(sample, X=gapped if has_gaps else sample.X, recodings=())
        sample = replace(sample, X=scaler.apply(sample.X), scaler=scaler)
        return self._rebalanced(replace(sample, unlabelled=sample.prepare(raw.unlabelled)))

    def _rebalanced(self, sample: Sample) -> Sample:
        """This comes last, so that the scales and the fences are those of the real objects."""
        if self.rebalance == AS_THEY_ARE or not sample.classes:
            return sample
        sample = replace(sample, rebalancing=self.rebalance)
        if self.rebalance == WEIGHTS:
            return sample
        times = times_taken(sample.y, self.rebalance)
        taken = np.repeat(np.arange(len(sample)), times)
        left_out = sample.rows[times == 0]
        return replace(sample, X=sample.X[taken], y=sample.y[taken], rows=sample.rows[taken], thinned_out=left_out)

    def _without_outliers(self, sample: Sample, numeric: list[int]) -> Sample:
        columns = [sample.X[:, j] for j in numeric]
        if sample.supervised and not sample.classes:
            columns.append(sample.y)
        kept = np.ones(len(sample), dtype=bool)
        for column in (each for each in columns if not np.isnan(each).all()):
            low, high = np.nanquantile(column, [0.25, 0.75])
            reach = self.fence * (high - low) or np.inf
            kept &= ~((column < low - reach) | (column > high + reach))
        lost = set(np.unique(sample.y)) - set(sample.y[kept]) if sample.classes else set()
        if lost or not kept.any():
            what = f"class {sample.classes[min(lost)]}" if lost else "the training rows"
            raise InputError(f"Removing outliers would remove all of {what}. Widen the fence, or keep them.")
        return replace(sample, X=sample.X[kept], y=sample.y[kept], rows=sample.rows[kept])

    def _straightened(self, sample: Sample, numeric: list[int]) -> Sample:
        curves = {j: (Ranks if self.scale == "rank" else Logarithm)(sample.X[:, j]) for j in numeric}
        names = list(sample.feature_names)
        for j, curve in curves.items():
            if isinstance(curve, Ranks):
                names[j] = f"rank of {names[j]}"
            elif curve.shifted:
                names[j] = f"ln(1 + {names[j]} − min)"
            else:
                names[j] = f"ln {names[j]}"
        return _recoded(sample, EachFeature(dict(curves)), names)

    def _selected(self, sample: Sample, indicators: Bools) -> tuple[Sample, Bools]:
        if not sample.supervised:
            raise InputError("Selecting features needs a target. Set Select features to 0.")
        chosen = sorted(FeatureSearch(sample.X, sample.targets).greedy(self.select))
        return _recoded(sample, Subset(chosen), [sample.feature_names[j] for j in chosen]), indicators[chosen]

    def _scaler(self, X: Floats, indicators: Bools) -> Scaler:
        if self.scale in ("none", "rank"):
            return Scaler.identity(X.shape[1])
        scaler = self.proportions(X)
        origin = np.where(indicators, 0.0, scaler.origin)
        unit = np.where(indicators, 1.0, scaler.unit)
        return Scaler(origin, unit, scaler.name)

    def proportions(self, X: Floats) -> Scaler:
        """Return the chosen scaling if it is linear, and otherwise the nearest linear one."""
        if self.scale == "minmax":
            ranges = np.ptp(X, axis=0)
            return Scaler(X.min(axis=0), np.where(ranges > 0, ranges, 1.0), "scaled to 0…1")
        return Scaler.identity(X.shape[1]) if self.scale == "none" else Scaler.standard(X)

    def _principal(self, sample: Sample, scaler: Scaler) -> Sample:
        if self.components > sample.features:
            raise InputError(
                f"PCA cannot find {self.components} components in {counted(sample.features, 'feature')}. "
                "Lower their number, or train on more columns."
            )
        names = [f"PC {j + 1}" for j in range(self.components)]
        return _recoded(sample, Components.of(sample.X, scaler, self.components), names)


def _recoded(sample: Sample, recoding: Recoding, names: list[str] | None = None) -> Sample:
    return replace(
        sample,
        X=recoding(sample.X),
        recodings=(*sample.recodings, recoding),
        feature_names=tuple(names or sample.feature_names),
    )


def _one_hot(sample: Sample, levels: Levels) -> tuple[Sample, Bools]:
    """Give each value of a text feature its own 0-or-1 feature. A value that no training row has gets none."""
    sources = []
    values = []
    names = []
    for j, name in enumerate(sample.feature_names):
        for code in np.unique(sample.X[:, j]).tolist() if name in levels else [np.nan]:
            sources.append(j)
            values.append(code)
            names.append(f"[{name} is {levels[name][int(code)]}]" if name in levels else name)
    return _recoded(sample, OneHot(np.array(sources), np.array(values)), names), ~np.isnan(values)


AS_GIVEN = Preparation()
STANDARDISED = Preparation(scale="standard")
