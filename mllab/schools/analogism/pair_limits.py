"""The limits of the methods that may have to measure every pair of objects."""

from mllab.base.errors import InputError
from mllab.data.sample import Sample

_MOST_DIFFERENCES = 10**10


def require_few_pairs(name: str, data: Sample, most_objects: int) -> None:
    most = min(most_objects, int((_MOST_DIFFERENCES / data.features) ** 0.5))
    if len(data) > most:
        width = f" of {data.features:,} features" if most < most_objects else ""
        raise InputError(
            f"{name} compares pairs of points, and takes up to {most:,} training points{width}. "
            f"There are {len(data):,}. Use fewer, or choose k-means."
        )
