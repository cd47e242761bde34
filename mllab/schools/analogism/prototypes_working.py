"""The choice of one prototype, worked out. The outcome is the margin for which it was chosen."""

import numpy as np

from mllab.base.words import class_name, counted, number
from mllab.criteria.kernels import squared_distances
from mllab.figures.working import Equation, Working, working
from mllab.schools.analogism.prototypes import PrototypeModel, closeness
from mllab.schools.common.written_sums import board_caption, difference, joined, squares_added, term


def worked_selection(model: PrototypeModel) -> Working:
    sample = model.sample
    i = model.prototypes[-1]
    lines, margin = _most_typical(model, i) if model.step <= sample.outputs else _worst_served(model, i)
    newest_first = joined(map(str, sample.rows[model.prototypes[::-1]] + 1), ", ")
    lines.append(Equation("So it becomes a prototype", "Ω ← Ω ∪ {x}", result=f"{{{newest_first}}}"))
    return working(f"Prototype {model.step}: {sample.name_of(i)}", lines, np.array([margin]), board_caption(sample))


def _most_typical(model: PrototypeModel, i: int) -> tuple[list[Equation], float]:
    k = min(model.method.k, len(model.sample) - 1)
    lead = round(model.typicality[i] * k)
    name = class_name(model.sample.classes[model.sample.y[i]])
    lines = [
        Equation(f"The vote of its {counted(k, 'neighbour')}", "lead = own votes − rival's votes", result=number(lead)),
        Equation(f"No object of {name} has a larger margin", "M = lead / k", f"{number(lead)} / {k}", number(lead / k)),
    ]
    return lines, lead / k


def _worst_served(model: PrototypeModel, i: int) -> tuple[list[Equation], float]:
    sample = model.sample
    earlier = model.prototypes[:-1]
    to_each = np.sqrt(squared_distances(sample.X[None, i], sample.X[earlier])[0])
    ranked = np.argsort(to_each, kind="stable")
    _, first_of_each_class = np.unique(sample.y[earlier[ranked]], return_index=True)
    nearest = earlier[ranked[first_of_each_class]]
    distances = to_each[ranked[first_of_each_class]]
    own = int(sample.y[i])
    rival = min((k for k in range(sample.outputs) if k != own), key=lambda k: distances[k])
    (scores,) = closeness(distances[None])
    margin = float(scores[own] - scores[rival])
    inverses = joined((f"1/{term(distance)}" for distance in distances), most=3)

    def distance_line(whose: str, symbol: str, k: int) -> Equation:
        words = f"To the nearest prototype of {whose}, {sample.name_of(nearest[k])}"
        gaps = np.abs(sample.X[i] - sample.X[nearest[k]])
        return Equation(words, symbol, f"√({squares_added(gaps)})", number(distances[k]))

    def score_line(words: str, formula: str, k: int) -> Equation:
        # A prototype at the very place takes all the score, and 1/0 is not to be written.
        numbers = f"(1/{term(distances[k])}) / ({inverses})" if distances.all() else ""
        return Equation(words, formula, numbers, number(scores[k]))

    lines = [
        distance_line("its class", "ρ", own),
        distance_line("another", "ρ′", rival),
        score_line("Its own class's score", "g = (1/ρ) / Σ 1/ρ", own),
        score_line("The rival's score", "g′ = (1/ρ′) / Σ 1/ρ", rival),
        Equation(
            "No candidate has a smaller margin", "M = g − g′", difference(scores[own], scores[rival]), number(margin)
        ),
    ]
    return lines, margin
