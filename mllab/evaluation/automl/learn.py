"""This program solves generated problems with every method, saves the results, and scores meta-learning on them.

Run `python -m mllab.evaluation.automl.learn` after adding a method or changing its defaults. It takes a few minutes.
"""

import json
from typing import Any

import numpy as np

from mllab.base.errors import InputError
from mllab.base.tasks import SUPERVISED
from mllab.data.extras import Extras
from mllab.data.generators import GENERATORS, Recipe
from mllab.evaluation.automl.meta_learning import SOLVED_PROBLEMS, describe_problem, experience
from mllab.evaluation.cross_validation import CrossValidator
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.population import Population
from mllab.evaluation.selection import first_method
from mllab.schools.registry import methods_for

_PROBLEMS_OF_A_KIND = 40


def _solved(kind: str, seed: int) -> list[Any]:
    rng = np.random.default_rng([seed, list(GENERATORS).index(kind)])
    spoilers = {name: rng.choice([0, 0, 0.1]) for name in ("label_noise", "outliers")}
    size = int(np.exp(rng.uniform(np.log(40), np.log(600))))
    noise = rng.uniform(0.1, 0.8)
    recipe = Recipe(generator=kind, seed=seed, size=size, noise=noise, **spoilers)
    extras = Extras(noise_features=rng.choice([0, 0, 0, 3, 12]), copies=rng.choice([0, 0, 0, 4]))
    experiment = Experiment(recipe.points(), first_method(recipe.task), held_out=0, recipe=recipe, extras=extras)
    validator = CrossValidator(experiment)
    population = Population(experiment, 1500)
    errors = []
    constant = population.points.sample(population.points.labelled)[0].constant_error
    for each in methods_for(recipe.task):
        try:
            trained = validator.fit(each(task=recipe.task), validator.training)
            errors.append(min(population.true_error(trained) / constant, 1))
        except InputError:
            errors.append(1.0)
    regrets = np.array(errors) - min(errors)
    return [kind, describe_problem(validator).round(3).tolist(), regrets.round(3).tolist()]


def main() -> None:
    saved = {
        task: {
            "methods": [each.id for each in methods_for(task)],
            "problems": [
                _solved(kind, seed)
                for kind, generator in GENERATORS.items()
                if generator.task == task
                for seed in range(_PROBLEMS_OF_A_KIND)
            ],
        }
        for task in SUPERVISED
    }
    SOLVED_PROBLEMS.write_text(json.dumps(saved, separators=(",", ":")).replace('],["', '],\n["') + "\n")
    for task in saved:
        for picks in (1, 3):
            scores = ", ".join(f"{name} {regret:.3f}" for name, regret in experience(task).score(picks).items())
            print(f"{task}, regret of the best of {picks}: {scores}")


if __name__ == "__main__":
    main()
