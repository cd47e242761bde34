"""Two aids for a lecture: a hidden model, and an earlier boundary kept as a ghost."""

from dataclasses import replace

import numpy as np

from mllab.figures.marks import Line
from mllab.scene.messages import Backdrop, Outlines, Picture, Reply, ViewState


def outlines_of(backdrop: Backdrop) -> Outlines:
    """Return the backdrop's boldest lines: the boundary, the fitted curve, or a map's level lines.

    If there is no such line, one empty outline stands for it, so that the panels get their ghost all the same.
    """
    lines = [mark for mark in backdrop.marks if isinstance(mark, Line) and not mark.dashed]
    bold = [line.points for line in lines if line.width == max(each.width for each in lines)]
    pieces = (piece for points in bold for piece in np.split(points, np.flatnonzero(np.isnan(points).any(axis=1))))
    drawn = (piece[~np.isnan(piece).any(axis=1)] for piece in pieces)
    return tuple(tuple(map(tuple, piece.tolist())) for piece in drawn if len(piece) > 1) or ((),)


def presented(reply: Reply, view: ViewState) -> Reply | None:
    if isinstance(reply, Backdrop) and not view.model:
        return None
    if isinstance(reply, Picture) and not view.model:
        reply = Picture(measure=reply.measure)
    if isinstance(reply, Picture) and any(view.ghost):
        gap = (np.nan, np.nan)
        points = np.array([point for line in view.ghost for point in (*line, gap)])
        ghost = Line(points, "fourth", 0.65, width=3.5)
        return replace(reply, marks=[ghost, *reply.marks], legend=["pink: the pinned model", *reply.legend])
    return reply
