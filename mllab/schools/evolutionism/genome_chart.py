"""The genomes of a genetic search are drawn gene by gene: a generation in rank order, and one child by its parents."""

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.base.words import counted, number, value_text
from mllab.figures.figure import Figure, Focus, Spots, nothing_to_show
from mllab.figures.marks import Area, Bounds, Ink, Line, Mark, Text, rectangles, segments, xy
from mllab.optimisers.evolution import ELITE, NO_PARENT
from mllab.schools.evolutionism.gallery import INKS, WINNER, is_low, line_height
from mllab.schools.evolutionism.genetic_search import WIDTHS, SearchModel, Subsets

_LONGEST_NAME = 18
_LOWEST_WITH_COSTS = 100


def ranking_chart(model: SearchModel, focus: Focus) -> Figure:
    """Draw a column for each individual: its genes, the cost that ranks it, and its children in the next step."""
    now = model.generation
    count = len(now.costs)
    ranks = np.arange(count)
    line = line_height(focus)
    children = _children(model)
    shows_children = children is not None and not is_low(focus)
    floor = 0.17 if shows_children else 0.0
    shows_costs = focus.height >= _LOWEST_WITH_COSTS
    genes_top = floor + (0.55 if is_low(focus) or shows_children else 0.68) if shows_costs else 1.0
    heights, row = _rows(now.genomes.shape[1], floor, genes_top)
    elite = 1 if children is None else ELITE

    marks: list[Mark] = [Area(rectangles(xy(0.5, 0), xy(elite + 0.5, 1)), INKS[WINNER], 0.15)]
    marks += _cells(model, now.genomes[:elite], ranks[:elite] + 1, heights, row, INKS[WINNER])
    marks += _cells(model, now.genomes[elite:], ranks[elite:] + 1, heights, row, "ink")

    viable = np.isfinite(now.costs)
    verdict = f"the {elite} of least cost live on" if children is not None else f"least cost wins: {_fittest(model)}"
    ticks = _gene_names(model, heights, row, line, now.genomes[0] > 0)
    if shows_costs:
        base = genes_top + 0.4 * line
        scale = (1 - base - 1.4 * line) / (now.costs[viable].max() or 1)
        errors = base + scale * now.errors[viable]
        marks.append(_bars(ranks[viable] + 1, base, errors, "second"))
        marks.append(_bars(ranks[viable] + 1, errors, base + scale * now.costs[viable], "accent"))
        marks.append(Text(xy(0.5, 1 - line / 2), INKS[WINNER], text=verdict, anchor="right"))
        ticks.append(((base + 1) / 2, "cost"))

    numbers: dict[str, Ints | Floats] = {
        f"{_gene(model)} {j + 1}": column for j, column in enumerate(now.genomes.T)
    } | {"cost": now.costs}
    caption = f"A column is an individual; {_key(model) if shows_costs else verdict}. "
    costs = f", costs {number(now.costs[0])} to {number(now.costs[viable].max())}" if not is_low(focus) else ""
    if children is not None:
        numbers["children"] = children
    if children is not None and shows_children:
        marks.append(_bars(ranks + 1, 0.0, children / children.max() * (floor - 1.2 * line), "fourth"))
        busiest = int(children.argmax())
        marks.append(Text(xy(busiest + 1, floor - 0.7 * line), "fourth", text=str(children[busiest])))
        caption += "The fitter tend to have more children, who replace the rest"
        ticks.append((floor / 3, "children"))
    cover = xy(ranks[:, None] + 1, np.linspace(0, 1, 30))
    return Figure(
        marks,
        Bounds(0.4, count + 0.6, 0, 1),
        f"rank{costs}" if shows_costs else " ",
        " ",
        caption.rstrip(". "),
        [("control error", "second"), ("price of size", "accent")] if shows_costs else [],
        spots=Spots("part", cover.reshape(-1, 2), ranks.repeat(30)),
        x_ticks=[(rank, str(rank)) for rank in sorted({1, (count + 1) // 2, count})],
        y_ticks=sorted(ticks),
        numbers=numbers,
    )


def breeding_chart(model: SearchModel, focus: Focus) -> Figure:
    """Draw one child between its parents: the one pointed at, or else the fittest that is not a mere copy."""
    if not model.step:
        return nothing_to_show("Founders are random, and have no parents.")
    now = model.generation
    before = model.history[model.step - 1]
    born = np.flatnonzero(now.parents[:, 0] != NO_PARENT)
    novel = born[(now.genomes[born] != before.genomes[now.parents[born, 0]]).any(axis=1)]
    place = focus.part if focus.part is not None and focus.part in born else int([*novel, *born][0])
    child = now.genomes[place]
    mother, father = now.parents[place]
    heights, row = _rows(len(child), 0, 1 - 1.3 * line_height(focus))

    family: list[tuple[str, int, Ints, float, Ink]] = [
        ("mother", 1, before.genomes[mother], before.costs[mother], "second")
    ]
    if father != NO_PARENT:
        family.append(("father", 3, before.genomes[father], before.costs[father], "fourth"))
    marks: list[Mark] = []
    unexplained = np.ones(len(child), dtype=bool)
    for _, column, genome, _, ink in family:
        inherited = unexplained & (genome == child)
        unexplained &= ~inherited
        passed = heights[inherited & (child > 0)]
        marks += _cells(model, genome[None], np.array([column]), heights, row, ink)
        marks += _cells(model, (child * inherited)[None], np.array([2]), heights, row, ink, empty=column == 1)
        marks.append(Line(segments(xy(column, passed), xy(2, passed)), ink, width=1.5))
    marks += _cells(model, (child * unexplained)[None], np.array([2]), heights, row, "accent", empty=False)
    changed = heights[unexplained]
    marks.append(Line(rectangles(xy(1.58, changed - 0.42 * row), xy(2.42, changed + 0.42 * row)), "accent", width=2))

    family.insert(1, ("child", 2, child, now.costs[place], "ink"))
    for _, column, _, cost, ink in family:
        text = f"cost {number(cost)}" if np.isfinite(cost) else "no model"
        marks.append(Text(xy(column, 1 - line_height(focus) / 2), ink, text=text))
    origin = "takes each gene from either parent" if father != NO_PARENT else "copies its one parent"
    return Figure(
        marks,
        Bounds(0.5, len(family) + 0.5, 0, 1),
        " ",
        " ",
        f"The child, of rank {place + 1}, {origin}" + ("" if is_low(focus) else f"; {_key(model)}"),
        [("outlined: mutated", "accent")],
        x_ticks=[(column, name) for name, column, *_ in family],
        y_ticks=sorted(_gene_names(model, heights, row, line_height(focus), (child > 0) | unexplained)),
        numbers={_gene(model): np.array(_names(model))} | {name: genome for name, _, genome, *_ in family},
    )


def _children(model: SearchModel) -> Ints | None:
    """Count each individual's children, if the run goes on."""
    if model.step + 1 >= len(model.history):
        return None
    mothers, fathers = model.history[model.step + 1].parents.T
    parents = np.concatenate([mothers, fathers[fathers != mothers]])
    return np.bincount(parents[parents != NO_PARENT], minlength=len(model.generation.costs))


def _fittest(model: SearchModel) -> str:
    """Name the fittest one's features, or else count what it has."""
    if _gene(model) == "layer":
        return f"layers {value_text(model.structure)}"
    names = ", ".join(model.sample.feature_names[j] for j in model.structure)
    return names if len(names) <= 24 else counted(len(model.structure), "feature")


def _gene(model: SearchModel) -> str:
    return "feature" if isinstance(model.species, Subsets) else "layer"


def _key(model: SearchModel) -> str:
    return "a filled cell is a feature used" if _gene(model) == "feature" else f"a full cell is {WIDTHS[-1]} neurons"


def _names(model: SearchModel) -> list[str]:
    if _gene(model) == "feature":
        return list(model.sample.feature_names)
    return [f"layer {j + 1}" for j in range(model.generation.genomes.shape[1])]


def _rows(genes: int, bottom: float, top: float) -> tuple[Floats, float]:
    """Give the middle of each gene's row, from the top down, and a row's height."""
    row = (top - bottom) / genes
    return top - row * (np.arange(genes) + 0.5), row


def _gene_names(model: SearchModel, heights: Floats, row: float, line: float, first: Bools) -> list[tuple[float, str]]:
    """Name as many genes as there is room for, starting with those that are marked `first`."""
    names = _names(model)
    named: list[int] = []
    for j in np.argsort(~first, kind="stable").tolist():
        if all(abs(j - other) * row >= 0.85 * line for other in named):
            named.append(j)
    short = [name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…" for name in names]
    return [(float(heights[j]), short[j]) for j in named]


def _cells(
    model: SearchModel, genomes: Ints, columns: Ints, heights: Floats, row: float, ink: Ink, empty: bool = True
) -> list[Mark]:
    """A gene fills its cell from the bottom, by its share of the largest gene. `empty` draws the cells behind."""
    largest = 1 if _gene(model) == "feature" else WIDTHS[-1]
    corners = xy(columns[:, None] - 0.42, heights - 0.42 * row)
    filled = corners + xy(0.84, 0.84 * row * genomes / largest)
    used = genomes > 0
    marks: list[Mark] = [Area(rectangles(corners[used], filled[used]), ink, 0.8 if ink == "ink" else 1.0)]
    if empty and len(heights) <= 60:
        cells = corners.reshape(-1, 2)
        marks.insert(0, Area(rectangles(cells, cells + xy(0.84, 0.84 * row)), "muted", 0.13))
    return marks


def _bars(places: Ints, bottoms: float | Floats, tops: Floats, ink: Ink) -> Area:
    return Area(rectangles(xy(places - 0.42, bottoms), xy(places + 0.42, tops)), ink)
