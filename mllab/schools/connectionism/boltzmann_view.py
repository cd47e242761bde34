"""A Boltzmann machine's update by contrastive divergence, on the blackboard."""

import numpy as np

from mllab.base.words import number
from mllab.figures.working import Equation, Working, working
from mllab.schools.common.written_sums import term
from mllab.schools.connectionism.boltzmann import MOMENTUM, B, C, Update, W


def worked_divergence(update: Update, depth: int) -> Working:
    """Work out the weight with the steepest slope. The outcome holds all of W."""
    on_data = update.on_data
    on_fantasies = on_data - update.gradient[W]
    gradient = on_data - on_fantasies
    visible_gaps = update.gradient[B]
    hidden_gaps = update.gradient[C]
    centred = gradient - np.outer(update.visible_means, hidden_gaps) - np.outer(visible_gaps, update.hidden_means)
    move = MOMENTUM * update.velocity[W] + update.rate * centred
    weights = update.table[W] + move
    j, k = at = np.unravel_index(np.abs(centred).argmax(), centred.shape)
    equations = [
        Equation("How much the two units agree on the data", "⟨v·z⟩₀", result=number(on_data[at])),
        Equation(
            "Less how much they agree on the machine's own samples",
            "g = ⟨v·z⟩₀ − ⟨v·z⟩ₖ",
            f"{number(on_data[at])} − {term(on_fantasies[at])}",
            number(gradient[at]),
        ),
        Equation(
            "Measure v and z from their means; Δ is data less samples",
            "g ← g − mean v·Δz − mean z·Δv",
            f"{number(gradient[at])} − {term(update.visible_means[j].round(12))}·{term(hidden_gaps[k])}"
            f" − {term(update.hidden_means[k])}·{term(visible_gaps[j])}",
            number(centred[at]),
        ),
        Equation(
            "The move keeps most of the last one",
            f"ΔW ← {MOMENTUM}·ΔW + η·g",
            f"{MOMENTUM}·{term(update.velocity[W][at])} + {number(update.rate)}·{term(centred[at])}",
            number(move[at]),
        ),
        Equation(
            "The new weight", "W ← W + ΔW", f"{number(update.table[W][at])} + {term(move[at])}", number(weights[at])
        ),
    ]
    heading = f"Machine {depth}, the epoch's last batch: W links input {j + 1} to unit {k + 1}"
    return working(heading, equations, weights, "No labels are used. The other weights move by the same rule.")
