"""The choice of one edge of a Bayesian network, worked out. The outcome is the edge's information."""

import numpy as np

from mllab.base.words import class_name, number
from mllab.data.sample import Sample
from mllab.figures.working import Equation, Working, working
from mllab.schools.bayesianism.bayes_net import BayesianNetworkModel
from mllab.schools.bayesianism.network_nodes import GaussianNodes, TableNodes
from mllab.schools.common.written_sums import added, joined, term


def worked_edge(model: BayesianNetworkModel) -> Working:
    sample = model.sample
    parent, child, _ = model.edges[-1]
    names = sample.feature_names
    if isinstance(model.nodes, TableNodes):
        lines, bits = _from_counts(sample, model.nodes, parent, child)
        note = "Here a is the parent's bin, b the child's, and y the class."
    else:
        lines, bits = _from_correlations(sample, model.nodes, parent, child)
        note = ""
    words = "No link to a new feature is stronger, so it is added"
    lines.append(Equation(words, f"π({names[child]})", result=names[parent]))
    caption = f"{note} The mutual information I is in bits.".strip()
    return working(f"Edge {model.step}: {names[parent]} → {names[child]}", lines, np.array([bits]), caption)


def _from_counts(sample: Sample, nodes: TableNodes, parent: int, child: int) -> tuple[list[Equation], float]:
    counts = nodes.counts(child, parent)
    y, a, b = np.nonzero(counts)
    seen = counts[y, a, b]
    rows = counts.sum(axis=2)[y, a]
    columns = counts.sum(axis=1)[y, b]
    sizes = counts.sum(axis=(1, 2))[y]
    expected = rows * columns / sizes
    terms = seen / len(sample) * np.log2(seen / expected)
    order = np.argsort(-terms, kind="stable")
    top = order[0]
    cell = f"bins {a[top] + 1} and {b[top] + 1} of {class_name(sample.classes[y[top]])}"
    lines = [
        Equation(f"The objects in one cell: {cell}", "n(y, a, b)", result=number(seen[top])),
        Equation(
            "Independent features would put so many there",
            "E = n(y, a)·n(y, b) / n(y)",
            f"{number(rows[top])}·{number(columns[top])} / {number(sizes[top])}",
            number(expected[top]),
        ),
        Equation(
            "The cell's part of the information",
            "(n / ℓ)·log₂(n / E)",
            f"({number(seen[top])} / {len(sample)})·log₂({number(seen[top])} / {number(expected[top])})",
            number(terms[top]),
        ),
        Equation(
            f"The sum over all {len(terms):,} filled cells",
            "I = Σ (n / ℓ)·log₂(n / E)",
            added(terms[order], most=3),
            number(terms.sum()),
        ),
    ]
    return lines, float(terms.sum())


def _from_correlations(sample: Sample, nodes: GaussianNodes, parent: int, child: int) -> tuple[list[Equation], float]:
    covariances = nodes.covariances[:, parent, child]
    of_parent = np.sqrt(nodes.covariances[:, parent, parent])
    of_child = np.sqrt(nodes.covariances[:, child, child])
    rho = covariances / (of_parent * of_child)
    by_class = -np.log2(1 - rho**2) / 2
    bits = float(nodes.shares @ by_class)
    lines = []
    for k, name in enumerate(sample.classes[:2]):
        lines += [
            Equation(
                f"Their correlation in {class_name(name)}",
                "ρ = cov / (σ·σ′)",
                f"{number(covariances[k])} / ({term(of_parent[k])}·{term(of_child[k])})",
                number(rho[k]),
            ),
            Equation(
                "The information there", "−½·log₂(1 − ρ²)", f"−0.5·log₂({number(1 - rho[k] ** 2)})", number(by_class[k])
            ),
        ]
    weighed = joined((f"{term(share)}·{term(own)}" for share, own in zip(nodes.shares, by_class, strict=True)), most=3)
    return [*lines, Equation("The mean over the classes, by their shares", "I", weighed, number(bits))], bits
