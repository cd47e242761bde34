"""The Tree panel draws each node as a card. What does not fit is folded away, farthest from the action first."""

from itertools import pairwise

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.words import class_name, counted, number
from mllab.figures.figure import Figure, Focus, Spots
from mllab.figures.marks import Area, Dots, Ink, Line, Mark, Text
from mllab.schools.common.drawings import answer_of
from mllab.schools.symbolism.node_facts_view import NodeFacts
from mllab.schools.symbolism.page_view import LINE, at, block, is_low, low_page_size, page, page_size, text_width, words

_CARD = 47
_LOW_CARD = 20
"""In a low panel a card has only its heading and the bar of its classes."""
_BAR = 4
_LEAST_ROW = _CARD + 14
_MOST_ROW = _CARD + 48
_GAP = 6
_MOST_COUNTS = 3
_MARKER = 11


def tree_diagram(facts: NodeFacts, focus: Focus) -> Figure:
    width, height = low_page_size(focus) if is_low(focus) else page_size(focus)
    card = _LOW_CARD if is_low(focus) else _CARD
    model = facts.model
    newest = int(model.history[model.step - 1]) if model.step else 0
    path = facts.path_to(newest) if focus.spot is None else facts.tree.path(focus.spot)
    rows = _unfolded(facts, path, width, max(int(height // _LEAST_ROW), 2))
    least_row = _LOW_CARD + 5 if is_low(focus) else _LEAST_ROW - 2
    row_height = float(np.clip((height - card - LINE - 4) / max(len(rows) - 1, 1), least_row, _MOST_ROW))
    width = max(width, *(sum(_card_width(facts, node) + _GAP for node in row) for row in rows))
    across = _places(facts, rows, width)
    top = {node: 3 + depth * row_height for depth, row in enumerate(rows) for node in row}
    lit = {newest} if focus.spot is None else set(path)

    marks = [] if is_low(focus) else _way_down(facts, rows[0][0], (width - _card_width(facts, rows[0][0])) / 2)
    folded = 0
    for node in across:
        marks += _card(facts, node, across[node], top[node], card, node in lit)
        foot = at(across[node], top[node] + card)
        children = facts.children(node)
        if children and children[0] not in across:
            folded += facts.leaves_under[node]
            marks.append(Text(foot - [0, 7], "muted", text=f"+ {facts.leaves_under[node]:,} leaves"))
            continue
        for child, answer in zip(children, ("yes", "no"), strict=False):
            edge = np.concatenate([foot, at(across[child], top[child])])
            marks.append(Line(edge, "accent", width=2.2) if child in lit and node in lit else Line(edge, "muted"))
            if node == rows[0][0] and row_height > _LEAST_ROW + 8:
                marks.append(Text(edge.mean(axis=0)[None], "muted", text=answer, boxed=True))

    nodes = np.array(list(across))
    centres = at(list(across.values()), [top[node] + card / 2 for node in across])
    # The pointer finds a card anywhere along its middle.
    spots = Spots(
        "part", np.concatenate([centres + at(shift, 0) for shift in (0, -16, 16, -32, 32)]), np.tile(nodes, 5)
    )
    window = page(width, max(height, max(top.values()) + card + LINE))
    caption = _caption(facts, rows[0][0], int(folded), focus)
    hint = "" if folded or rows[0][0] else "Point at a node for its cell."
    return Figure(
        _merged(marks), window, caption=caption, hint=hint, spots=spots, numbers=_numbers(facts, list(across))
    )


def _caption(facts: NodeFacts, top: int, folded: int, focus: Focus) -> str:
    leaves = facts.leaves_under
    caption = f"{counted(leaves[0], 'leaf', 'leaves')}; yes goes left."
    hidden = folded + leaves[0] - leaves[top]
    if not hidden:
        return caption
    kept = "the latest step" if focus.spot is None else "the probe's path"
    above = f" and the top {counted(len(facts.path_to(top)) - 1, 'question').removeprefix('1 ')}" if top else ""
    return f"{caption} Folded away, to show {kept}: {counted(hidden, 'leaf', 'leaves')}{above}."


def _way_down(facts: NodeFacts, top: int, room: float) -> list[Mark]:
    """Beside a top card that is not the root, list the last questions that lead to it, if they fit."""
    lines = [
        f"{facts.question(parent)}? {'yes' if child == facts.tree.left[parent] else 'no'}"
        for parent, child in pairwise(facts.path_to(top))
    ]
    if not lines:
        return []
    lines = ["Above:", *lines] if len(lines) <= 2 else [f"{len(lines):,} above, ending:", *lines[-2:]]
    if max(map(text_width, lines)) + _GAP > room:
        return []
    return [words(line, _GAP, 10 + 14 * place, "muted") for place, line in enumerate(lines)]


def _unfolded(facts: NodeFacts, path: list[int], width: float, most_rows: int) -> list[list[int]]:
    """List the nodes to show, row by row. The path opens first, and then the largest nodes, while the row has room."""
    levels = len(path) + bool(facts.children(path[-1]))
    rows = [[path[max(levels - most_rows, 0)]]]
    while len(rows) < most_rows:
        inner = [node for node in rows[-1] if facts.children(node)]
        row: list[int] = []
        for node in sorted(inner, key=lambda node: (node not in path, -facts.tree.count[node])):
            wider = row + facts.children(node)
            if node in path or sum(_card_width(facts, each) + _GAP for each in wider) <= width:
                row = wider
        if not row:
            break
        rows.append(sorted(row))
    return rows


def _places(facts: NodeFacts, rows: list[list[int]], width: float) -> dict[int, float]:
    """Put each node under its parent and to its own side, and push apart the cards that would overlap."""
    across = {rows[0][0]: width / 2}
    for depth, row in enumerate(rows[1:]):
        sizes = np.array([_card_width(facts, node) + _GAP for node in row])
        parents = np.array([across[facts.path_to(node)[-2]] for node in row])
        sides = np.resize([-1, 1], len(row))
        wanted = parents + sides * np.maximum(sizes / 2, width / 2 ** (depth + 2))
        packed = sizes.cumsum() - sizes / 2
        slack = wanted - packed
        slack = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
        across |= dict(zip(row, (packed + np.clip(slack, 0, width - sizes.sum())).tolist(), strict=True))
    return across


def _heading(facts: NodeFacts, node: int) -> str:
    if facts.children(node):
        return f"{facts.question(node)}?"
    answer = answer_of(facts.sample, facts.tree.value[node])
    return answer if facts.sample.classes else f"ȳ = {answer}"


def _counts(facts: NodeFacts, node: int) -> list[tuple[int | None, str]]:
    """Give the pieces of a card's second line: each class with its count, and the rarer classes together."""
    if not facts.sample.classes:
        return [(None, counted(facts.tree.count[node], "object"))]
    counts = facts.class_counts(node)
    if len(counts) <= _MOST_COUNTS:
        return [(k, str(count)) for k, count in enumerate(counts)]
    largest = sorted(k for k in np.argsort(-counts, kind="stable")[:_MOST_COUNTS].tolist() if counts[k])
    pieces: list[tuple[int | None, str]] = [(k, str(counts[k])) for k in largest]
    others = counts.sum() - counts[largest].sum()
    return [*pieces, (None, f"+{others}")] if others else pieces


def _piece_widths(pieces: list[tuple[int | None, str]]) -> Floats:
    return np.array([text_width(text) + _MARKER * (k is not None) + 5 for k, text in pieces])


def _card_width(facts: NodeFacts, node: int) -> float:
    impurity = text_width(f"{facts.impurity_name} {'0.000' if facts.sample.classes else '0.00000'}")
    return max(text_width(_heading(facts, node)), float(_piece_widths(_counts(facts, node)).sum()), impurity) + 8


def _card(facts: NodeFacts, node: int, middle: float, top: float, height: float, is_lit: bool) -> list[Mark]:
    width = _card_width(facts, node)
    left = middle - width / 2
    outline = block(left, top, width, height)
    shares = facts.tree.value[node]
    marks: list[Mark] = []
    if not facts.children(node):
        tint: Ink = int(shares.argmax()) if facts.sample.classes else "muted"
        marks.append(Area(outline, tint, 0.2))
    if facts.sample.classes:
        starts = left + width * (shares.cumsum() - shares)
        for k in np.flatnonzero(shares).tolist():
            marks.append(Area(block(starts[k], top + height - _BAR, width * shares[k], _BAR), k))
    marks.append(Line(outline, "accent", width=2.2) if is_lit else Line(outline, "muted", 0.6))
    marks.append(Text(at(middle, top + 9), text=_heading(facts, node)))
    if height < _CARD:
        return marks

    pieces = _counts(facts, node)
    sizes = _piece_widths(pieces)
    for (label, text), start in zip(pieces, middle + sizes.cumsum() - sizes - sizes.sum() / 2 + 2, strict=True):
        if label is not None:
            marks.append(Dots(at(start + 4, top + 23), label, size=7, shape="class"))
        marks.append(Text(at(start + _MARKER * (label is not None) + text_width(text) / 2, top + 23), text=text))
    impurity = facts.impurity(node)
    written = number(round(impurity, 3)) if facts.sample.classes else number(impurity, 2)
    return [*marks, Text(at(middle, top + 36), "muted", text=f"{facts.impurity_name} {written}")]


def _merged(marks: list[Mark]) -> list[Mark]:
    """Gather each class's markers into one mark, which is far quicker to paint."""
    dots = [mark for mark in marks if isinstance(mark, Dots)]
    gathered = [
        Dots(np.concatenate([each.points for each in dots if each.ink == ink]), ink, size=7, shape="class")
        for ink in dict.fromkeys(each.ink for each in dots)
    ]
    return [*(mark for mark in marks if not isinstance(mark, Dots)), *gathered]


def _numbers(facts: NodeFacts, nodes: list[int]) -> dict[str, Array]:
    numbers: dict[str, Array] = {
        "node": np.array(nodes),
        "question or answer": np.array([_heading(facts, node) for node in nodes]),
        "objects": facts.tree.count[nodes],
        facts.impurity_name: np.array([facts.impurity(node) for node in nodes]),
        "leaves": facts.leaves_under[nodes],
    }
    for k, name in enumerate(facts.sample.classes):
        numbers[f"objects of {class_name(name)}"] = np.array([facts.class_counts(node)[k] for node in nodes])
    return numbers
