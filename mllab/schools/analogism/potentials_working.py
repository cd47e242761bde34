"""One correction of the potential functions, worked out."""

import numpy as np

from mllab.base.words import class_name, number
from mllab.figures.working import Equation, Working, working
from mllab.schools.analogism.potentials import KERNELS, FieldModel, potentials
from mllab.schools.common.written_sums import board_caption, difference, products_added


def worked_correction(model: FieldModel) -> Working:
    """The outcome is the corrected object's new charge, and its new margin."""
    sample = model.sample
    before = model.at_step(model.step - 1)
    i = model.history[model.step - 1].charged
    objects, charges = before.charges
    reach = potentials(sample.X[None, i], before.sources, KERNELS[model.method.kernel], model.h)[0]
    terms = charges * reach
    strongest_first = np.argsort(-terms, kind="stable")
    fields = np.bincount(sample.y[objects], terms, sample.outputs).astype(np.float64)
    own = int(sample.y[i])
    rival = max((k for k in range(sample.outputs) if k != own), key=lambda k: fields[k])

    def field_line(whose: str, symbol: str, k: int) -> Equation:
        sources = strongest_first[sample.y[objects[strongest_first]] == k]
        return Equation(
            f"The field of {class_name(sample.classes[k])}, {whose}",
            f"{symbol} = Σᵢ γᵢ·K(rᵢ)",
            products_added(charges[sources], reach[sources]) if len(sources) else "",
            number(fields[k]),
        )

    margin = fields[own] - fields[rival]
    charge = int(charges[objects == i].sum())
    lines = [
        field_line("its own", "g", own),
        field_line("the strongest rival", "g′", rival),
        Equation("The margin", "M = g − g′", difference(fields[own], fields[rival]), number(margin)),
        Equation("Its class does not lead, so its charge grows", "γ ← γ + 1", f"{charge} + 1", str(charge + 1)),
        Equation("The new charge raises its margin", "M ← M + K(0)", f"{number(margin)} + 1", number(margin + 1)),
    ]
    heading = f"Correction {model.step}, at {sample.name_of(i)}"
    caption = board_caption(sample, "Each sum is over one class: γ is a charge, and r its distance in widths.")
    return working(heading, lines, np.array([charge + 1, margin + 1]), caption, key=-2)


def worked_return(model: FieldModel) -> Working:
    """The outcome is the number of the correction whose charges return."""
    errors = np.array([each.errors for each in model.history])
    best = int(errors.argmin()) + 1
    lines = [
        Equation("The errors after the last correction", f"Q({len(errors)})", result=str(errors[-1])),
        Equation("The fewest errors after any correction", "minₜ Q(t)", result=str(errors.min())),
        Equation("The charges go back to that correction", "t = argminₜ Q(t)", result=str(best)),
    ]
    hint = "Step back to see a correction worked out."
    return working("The return to the best charges", lines, np.array([float(best)]), hint=hint)
