"""The dendrogram of an agglomerative clustering, with its cut."""

from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.words import counted
from mllab.data.labels import MOST_CLASSES
from mllab.figures.figure import Figure, Focus, Spots
from mllab.figures.marks import Bounds, Dots, Line, Mark, ring, strokes, xy
from mllab.model.setting_handle import LevelHandle
from mllab.schools.analogism.hierarchical import HierarchicalModel

_MOST_DRAWN = 1500


class Dendrogram:
    """The objects stand in a row, so that those of each node are side by side."""

    def __init__(self, model: HierarchicalModel) -> None:
        self._model = model
        self._tree = model.tree
        self._count = len(model.sample)

    @cached_property
    def _starts(self) -> Ints:
        starts = [0] * len(self._tree.sizes)
        sizes = self._tree.sizes.tolist()
        for merge, (left, right) in reversed(list(enumerate(self._tree.children.tolist()))):
            starts[left] = starts[self._count + merge]
            starts[right] = starts[left] + sizes[left]
        return np.array(starts)

    def objects_of(self, node: int) -> Ints:
        along = self._starts[: self._count] - self._starts[node]
        return np.flatnonzero((along >= 0) & (along < self._tree.sizes[node]))

    @cached_property
    def _places(self) -> Floats:
        xs = (self._starts[: self._count] + 0.5).tolist()
        for left, right in self._tree.children.tolist():
            xs.append((xs[left] + xs[right]) / 2)
        return xy(xs, np.append(np.zeros(self._count), self._tree.heights))

    def _brackets(self, merges: Ints) -> Floats:
        left, right = self._places[self._tree.children[merges].T]
        heights = self._tree.heights[merges]
        return strokes(np.stack([left, xy(left[:, 0], heights), xy(right[:, 0], heights), right], axis=1))

    def _way_up(self, node: int) -> Floats:
        """Trace the branches from a node to the root."""
        way = [self._places[node]]
        for merge, pair in enumerate(self._tree.children.tolist()):
            if node in pair:
                node = self._count + merge
                way += [np.array([way[-1][0], self._places[node, 1]]), self._places[node]]
        return np.array(way)

    def figure(self, focus: Focus) -> Figure:
        model = self._model
        count = self._count
        heights = self._tree.heights
        top = 1.14 * (float(heights.max(initial=0)) or 1.0)
        window = Bounds(-count / 50, count * 1.02, -top / 30, top)
        level = float(np.concatenate([[0], heights, [0.94 * top]])[model.step : model.step + 2].mean())
        drawn = np.arange(count - 1)[-_MOST_DRAWN:]
        made = drawn[drawn < model.step]
        marks: list[Mark] = []
        if len(made) < len(drawn):
            marks.append(Line(self._brackets(drawn[len(made) :]), "muted", width=1.2))
        inks = model.node_clusters % MOST_CLASSES
        for ink in np.unique(inks[count + made]).tolist():
            marks.append(Line(self._brackets(made[inks[count + made] == ink]), ink, width=1.2))
        marks += self._stems(level, inks)
        if focus.picked is not None:
            marks += [Line(self._way_up(focus.picked), "ink", width=2.2), ring(self._places[focus.picked], size=11)]
        if focus.part is not None and focus.part < len(self._places):
            marks.append(ring(self._places[focus.part], size=13))
        marks.append(Line(xy([window.left, window.right], level), "accent", width=2, dashed=True))
        caption = f"The highest {_MOST_DRAWN:,} merges are drawn" if len(drawn) < count - 1 else ""
        # Equal objects cannot be parted, so the cut stays above the merges at 0.
        levels = heights[heights > 0]
        sizes = self._tree.sizes
        return Figure(
            marks,
            window,
            "objects",
            f"{model.method.linkage.replace('ward', 'Ward')} distance R",
            caption,
            [(f"cut: {counted(model.clusters, 'cluster')}", "accent")],
            spots=Spots("part", self._places[count + drawn], count + drawn),
            x_ticks=[],
            hint="Drag the cut. Point at a merge to see its objects",
            handle=LevelHandle(model.method.id, "k", levels, np.arange(len(levels) + 1, 0, -1)),
            numbers={
                "merge": np.arange(1, count),
                "height": heights,
                "larger size": sizes[self._tree.children[:, 0]],
                "smaller size": sizes[self._tree.children[:, 1]],
                "clusters left": np.arange(count - 1, 0, -1),
            },
        )

    def _stems(self, level: float, inks: Ints) -> list[Mark]:
        """Colour each branch that the cut crosses, up to the cut."""
        model = self._model
        if model.clusters > MOST_CLASSES // 2:
            return []
        above = self._tree.children[model.step :].ravel()
        marks: list[Mark] = []
        for node in above[above < self._count + model.step].tolist():
            x, y = self._places[node]
            marks += [Line(xy(x, [y, level]), int(inks[node]), width=2)]
            marks += [Dots(xy(x, level), int(inks[node]), size=9, shape="class")]
        return marks
