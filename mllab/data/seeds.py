"""What may serve as a seed."""

from numbers import Integral

from mllab.base.errors import InputError


def checked_seed(seed: object) -> int:
    if not isinstance(seed, Integral) or isinstance(seed, bool) or int(seed) < 0:
        raise InputError(f"A seed must be a whole number that is not negative, and {seed!r:.40} is not.")
    return int(seed)
