"""The Code space of an autoencoder that regresses: the objects at their codes, where the predictor is linear."""

import numpy as np

from mllab.base.arrays import Floats
from mllab.figures.contours import lines_by_level
from mllab.figures.figure import Figure, Focus, Spots
from mllab.figures.marks import Bounds, Dots, Line, Mark, ring, xy
from mllab.schools.connectionism.autoencoder import PredictingModel
from mllab.schools.connectionism.partly_labelled import every_object

_LEVELS = 7


def predictor_figure(model: PredictingModel, focus: Focus) -> Figure:
    """A code of one number is drawn against y. A longer one has y as its colour."""
    sample = model.sample
    codes = model.coder.scores(every_object(sample))
    length = codes.shape[1]

    def places_of(codes: Floats) -> Floats:
        return xy(codes[:, 0], codes[:, 1] if length > 1 else model.predict_from(codes))

    places = places_of(codes)
    own, unlabelled = np.split(places, [len(sample)])
    if length == 1:
        own[:, 1] = sample.y
    window = Bounds.around(places)
    shades = (sample.y - sample.y.min()) / (np.ptp(sample.y) or 1.0)
    marks: list[Mark] = [Dots(unlabelled, "muted", 0.6, size=4), Dots(own, size=8, shades=shades)]
    if length == 1:
        marks.append(Line(places_of(np.array([[window.left], [window.right]])), width=2))
        caption = "Each object's y against its code. The predictor is the straight line."
    elif length == 2:
        marks = [*_level_lines(model, window), *marks]
        caption = "Each object at its code; colour is y. The predictor's levels are straight and evenly spaced."
    else:
        caption = "The code's first two numbers; colour is y."
    if len(unlabelled):
        caption += " Grey objects have no y."
    if focus.spot is not None:
        marks.append(ring(places_of(model.coder.scores(focus.spot[None]))))
    y_label = "z₂" if length > 1 else "y"
    known = np.pad(sample.y, (0, len(unlabelled)), constant_values=np.nan)
    numbers = {"z₁": places[:, 0], y_label: places[:, 1], "y": known, "answer": model.predict_from(codes)}
    return Figure(marks, window, "code z₁", y_label, caption, spots=Spots("object", own, sample.rows), numbers=numbers)


def _level_lines(model: PredictingModel, window: Bounds) -> list[Mark]:
    """The predictor is linear, so its values at the window's corners fix every level line."""
    corners = xy([window.left, window.right], [[window.bottom], [window.top]])
    values = model.predict_from(corners.reshape(-1, 2)).reshape(2, 2)
    levels = np.linspace(model.sample.y.min(), model.sample.y.max(), _LEVELS)
    return [Line(window.low + line * window.size, "ink", 0.45) for line in lines_by_level(values, levels.tolist())]
