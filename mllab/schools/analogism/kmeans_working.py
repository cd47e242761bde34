"""The two steps of k-means, worked out for one object or one centre."""

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import number, subscript
from mllab.figures.working import Equation, Working, working
from mllab.schools.analogism.kmeans import KMeansModel
from mllab.schools.common.written_sums import added, board_caption, joined, short_vector, squares_added, term


def worked_assignment(model: KMeansModel, i: int) -> Working:
    """The outcome is the number of the object's cluster."""
    sample = model.sample
    x = sample.X[i]
    offsets = x - model.centres
    costs = model.cost_of(offsets).sum(axis=1)
    formula = "Σ |x − μ{}|" if model.is_manhattan else "‖x − μ{}‖²"
    written = _sizes_added if model.is_manhattan else squares_added
    ranked = np.argsort(costs, kind="stable")
    shown = np.sort(ranked[:4])
    lines = [
        Equation(
            f"To centre {j}, at {short_vector(model.centres[j])}",
            formula.format(subscript(j)),
            written(offsets[j]),
            number(costs[j]),
        )
        for j in shown
    ]
    lines.append(Equation("It goes to the nearest", f"a = argminⱼ {formula.format('ⱼ')}", result=f"centre {ranked[0]}"))
    farther = "The other centres are farther." if len(shown) < len(ranked) else ""
    caption = board_caption(sample, farther, "Every object is assigned so.")
    return working(
        f"Assign {sample.name_of(i)}, at x = {short_vector(x)}",
        lines,
        np.array([float(ranked[0])]),
        caption,
        hint="Click one to see it.",
    )


def _sizes_added(offsets: Floats) -> str:
    return added(np.abs(offsets), most=3)


def worked_median(model: KMeansModel, j: int) -> Working:
    """The outcome is the new place of this centre, which has at least one object."""
    sample = model.sample
    ordered = np.sort(sample.X[model.members == j], axis=0)
    count = len(ordered)
    lower = ordered[(count - 1) // 2]
    upper = ordered[count // 2]
    centre: Floats = (lower + upper) / 2
    low = subscript(j)
    before = short_vector(model.e_step_parameters[j])
    lines = [Equation(f"The centre at {before} has this many objects", f"ℓ{low}", result=str(count))]
    for f, name in enumerate(sample.feature_names[:2]):
        symbol = f"μ{low}{subscript(f + 1)}"
        if count % 2:
            words = f"Sorted by {name}, the middle one is number {count // 2 + 1}"
            lines.append(Equation(words, symbol, result=number(centre[f])))
        else:
            words = f"Sorted by {name}, the middle two are numbers {count // 2} and {count // 2 + 1}"
            lines.append(Equation(words, symbol, f"({number(lower[f])} + {term(upper[f])}) / 2", number(centre[f])))
    lines.append(Equation("It moves to these medians", f"μ{low}", result=short_vector(centre)))
    caption = board_caption(sample, "Every centre moves so.")
    return working(f"Move centre {j}", lines, centre, caption, hint="Click an object to see its centre.")


def worked_move(model: KMeansModel, j: int) -> Working:
    """The outcome is the new place of this centre, which has at least one object."""
    sample = model.sample
    own = sample.X[model.members == j]
    sums = own.sum(axis=0)
    centre: Floats = sums / len(own)
    before = model.e_step_parameters[j]
    low = subscript(j)
    lines = [Equation(f"The centre at {short_vector(before)} has this many objects", f"ℓ{low}", result=str(len(own)))]
    lines += [
        Equation(f"The sum of their {name}", f"Σᵢ xᵢ{subscript(f + 1)}", added(own[:, f], most=3), number(sums[f]))
        for f, name in enumerate(sample.feature_names[:2])
    ]
    lines.append(
        Equation(
            "It moves to their mean",
            f"μ{low} ← Σᵢ xᵢ / ℓ{low}",
            f"({joined(map(number, sums), ', ', most=3)}) / {len(own)}",
            short_vector(centre),
        )
    )
    caption = board_caption(sample, "Every centre moves so.")
    return working(f"Move centre {j}", lines, centre, caption, hint="Click an object to see its centre.")
