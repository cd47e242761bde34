"""What it takes to see a method overfit: a small, noisy sample, and no default penalty in the way."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from mllab.base.parameters import OPTIMISER, PENALTY, changed_settings
from mllab.base.tasks import CLASSIFY, REGRESS, SUPERVISED
from mllab.base.words import value_text
from mllab.data.extras import Extras
from mllab.data.generators import Recipe
from mllab.evaluation.cross_validation import Trial, best_of
from mllab.evaluation.examples import opening_method
from mllab.evaluation.experiment import Experiment
from mllab.model.method import Method

# A larger sample leaves little overfitting to hide, and is many times slower to fit without a penalty.
_MOST_LOOSENED = 500
_USUAL = {
    CLASSIFY: Recipe(generator="circles", size=100, noise=0.25, label_noise=0.15),
    REGRESS: Recipe(generator="sine", size=50, noise=0.8),
}


def noisy_recipe(method: Method) -> Recipe:
    """Return the recipe of a sample that is small and noisy enough for this supervised method to overfit."""
    if isinstance(method.overfits_on, Recipe):
        return method.overfits_on
    usual = replace(_USUAL[method.task], seed=method.noisy_seed)
    own = Recipe(generator=method.overfits_on or usual.generator, seed=usual.seed)
    if own.task != method.task:
        return usual
    # Wide data has a size of its own.
    return replace(usual, generator=own.generator) if own.has_truth else own


def on_noisy_data(experiment: Experiment) -> Experiment:
    """Take that sample, with the usual split, all its labels and no extra features."""
    plain = experiment.generated(noisy_recipe(experiment.method))
    return replace(plain, held_out=Experiment.held_out, share_labelled=1.0, extras=Extras())


def _set_by_user(method: Method) -> set[str]:
    """Name the settings that differ from the defaults. Those on which the window opens are not the user's."""
    changed = changed_settings(method)
    opening = opening_method(method.task)
    others = {method.capacity: None}
    is_opening = method.id == opening.id and changed | others == changed_settings(opening) | others
    return set() if is_opening else set(changed)


def loosening(method: Method, parameter: str, objects: int, kept: Collection[str] = ()) -> dict[str, Any]:
    """Return the settings that a curve along the capacity takes in place of defaults that hide overfitting.

    `objects` is the number of training objects. The user's own settings stay, and so do those named in `kept`.
    """
    if method.task not in SUPERVISED or parameter != method.capacity or objects > _MOST_LOOSENED:
        return {}
    parameters = method.parameters()
    chosen = {*_set_by_user(method), *kept, parameter}
    parts = {parameters[name].part for name in chosen}
    if PENALTY in parts:
        return {}
    if OPTIMISER in parts:
        # An optimiser's settings suit only each other.
        chosen |= {name for name, each in parameters.items() if each.part == OPTIMISER}
    return {
        name: value
        for name, value in method.loosened.items()
        if name not in chosen and parameters[name].when(method) and getattr(method, name) != value
    }


def settings_text(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {value_text(value)}" for name, value in settings.items())


def rises(task: str, trials: list[Trial]) -> bool:
    """Tell whether the last trial validates worse than the best, by more than their two standard errors."""
    best = trials[best_of(trials)]
    last = [trial for trial in trials if not trial.trouble][-1]
    # One wild fold makes the standard error as large as the mean, so a doubled squared error counts anyway.
    doubled = task == REGRESS and last.validation_error > 2 * best.validation_error
    return doubled or last.validation_error - best.validation_error > best.spread + last.spread


def why_no_rise(method: Method, parameter: str, trials: list[Trial]) -> str:
    """Say what holds the method back, if its curve along the capacity does not rise and the cause is known."""
    if method.task not in SUPERVISED or parameter != method.capacity or rises(method.task, trials):
        return ""
    if method.resists or not method.loosened:
        return method.resists
    penalty, off = next(iter(method.loosened.items()))
    value = getattr(method, penalty)
    if value == off or not method.parameters()[penalty].when(method):
        return ""
    whose = "Your" if penalty in _set_by_user(method) else "The"
    return f"{whose} penalty is kept ({settings_text({penalty: value})}), and may hide overfitting."
