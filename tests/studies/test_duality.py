"""The linear programme and the Lagrangian, against SciPy and closed forms."""

import numpy as np
import pytest
from scipy.optimize import linprog

import mllab
from mllab.data.generators import Recipe
from mllab.evaluation.experiment import Experiment
from mllab.figures.marks import Area, Bounds
from mllab.optimisers.linear_programme import LinearProgramme
from mllab.scene.messages import ViewState
from mllab.scene.studies.lagrangian import CASES
from mllab.scene.studies.service import StudyRequest, StudyService

EXPERIMENT = Experiment(Recipe(generator="moons", size=20).points(), mllab.method("knn"))


def report_of(study, **options):
    *_, report = StudyService().serve(StudyRequest(EXPERIMENT, ViewState(Bounds(0, 1, 0, 1)), study, options))
    return report


def figures_of(study, **options):
    return [each.content for each in report_of(study, **options).result.figures]


def by_scipy(c, A, b):
    """Feasibility is asked on its own, since HiGHS may answer "unbounded or infeasible"."""
    if linprog(0 * c, A, b).status == 2:
        return "infeasible", -np.inf
    result = linprog(-c, A, b)
    return ("optimal", -result.fun) if result.status == 0 else ("unbounded", np.inf)


def test_both_programmes_agree_with_scipy_and_slackness_is_complementary():
    rng = np.random.default_rng(0)
    pairs = set()
    for trial in range(120):
        # Small whole numbers bring parallel lines, zero rows and ties.
        numbers = rng.integers(-2, 3, (4, 2)).astype(float) if trial % 3 else rng.normal(size=(4, 2))
        A, b, c = numbers[:2], numbers[2], numbers[3]
        programme = LinearProgramme(A, b, c)
        primal, dual = programme.solve(), programme.dual().solve()
        assert primal[:2] == pytest.approx(by_scipy(c, A, b))
        assert dual[:2] == pytest.approx(by_scipy(-b, -A.T, -c))
        pairs.add((primal.status, dual.status))
        if primal.status == "optimal":
            assert c @ primal.x == pytest.approx(b @ dual.x)
            assert not (programme.slacks(primal.x) * dual.x).any()
            assert not (programme.dual().slacks(dual.x) * primal.x).any()
        if primal.status == "unbounded":
            far = primal.x + 100 * primal.ray
            assert min(*far, *(b - A @ far)) > -1e-9 < c @ primal.ray
        texts = {key: " ".join(map(str, part.flat)) for key, part in zip("Abc", (A, b, c), strict=True)}
        assert len(figures_of("Linear programme", **texts)) == 3
    assert len(pairs) == 4


@pytest.mark.parametrize(
    ("name", "of_primal", "of_dual"),
    [
        ("tight", "14, at x = (2, 2)", "14, at y = (1, 2)"),
        ("slack", "16, at x = (4, 0)", "16, at y = (4, 0)"),
        ("unbounded", "unbounded", "infeasible"),
        ("infeasible", "infeasible", "unbounded"),
        ("neither", "infeasible", "infeasible"),
    ],
)
def test_each_example_says_what_it_is_and_shades_a_region_only_if_it_has_one(name, of_primal, of_dual):
    for figure, words in zip(figures_of("Linear programme", programme=name), (of_primal, of_dual), strict=False):
        assert words in figure.caption
        (region,) = (mark for mark in figure.marks if isinstance(mark, Area) and mark.ink == "terrain")
        assert bool(len(region.points)) == (words != "infeasible")


def test_the_table_pairs_each_slack_with_its_price():
    assert figures_of("Linear programme", programme="slack")[2].rows == [
        ("x₁ + x₂ ≤ 4", "0", "y₁ = 4", "0"),
        ("0.5 x₁ + 2 x₂ ≤ 5", "3", "y₂ = 0", "0"),
        ("y₁ + 0.5 y₂ ≥ 4", "0", "x₁ = 4", "0"),
        ("y₁ + 2 y₂ ≥ 2", "2", "x₂ = 0", "0"),
    ]


@pytest.mark.parametrize(
    ("side", "start", "end", "changed"),
    [
        (0, (3.5, 0.5), (4, 1), {"b": "5 5"}),
        (0, (2, 5), (3, 1), {"c": "3 1"}),
        (1, (4, 0.5), (4, 1), {"c": "2 6"}),
        (1, (4, 5), (3, 3), {"b": "3 3"}),
        (0, (5.1, -1.1), (5.1, 5.1), {"A": "0 1.4 0.5 2", "b": "7.15 5"}),
    ],
)
def test_a_drag_changes_what_it_holds_and_nothing_else(side, start, end, changed):
    handle = figures_of("Linear programme")[side].handle
    options = handle.grabbed(np.array(start)).dragged({}, np.array(end))
    assert options == {"A": "1 1 0.5 2", "b": "4 5", "c": "2 5"} | changed
    assert handle.reset(options) == {} == handle.grabbed(np.array([6, 6])).dragged({}, np.array(end))


@pytest.mark.parametrize("text", ["1", "1 x", "1 nan", "1 2 3", "1 1e300"])
def test_a_bad_choice_is_named(text):
    assert " b " in report_of("Linear programme", b=text).notice


@pytest.mark.parametrize(
    ("name", "p", "d", "best", "q"),
    [
        ("convex", 1, 1, 2, lambda m: m - m**2 / 4),
        ("slack", 0, 0, 0, lambda m: -m - m**2 / 4),
        ("slater", 0, 0, np.inf, lambda m: -1 / (4 * m)),
        ("slater_gap", 2, 1, 2, lambda m: np.where(m < 2, m - m**2 / 4, 1)),
    ],
)
def test_the_convex_cases_have_their_closed_forms(name, p, d, best, q):
    problem = CASES[name].problem
    assert (problem.primal.value, *problem.dual) == pytest.approx((p, best, d))
    multipliers, values = CASES[name].dual_curve[1:].T
    assert values == pytest.approx(q(multipliers))


def test_the_gap_without_convexity_is_that_of_a_fine_grid():
    xs = np.linspace(-3, 3, 6001)
    f = (xs**2 - 1) ** 2 - xs + 1
    multipliers, values = CASES["nonconvex"].dual_curve.T
    q = (f + multipliers[:, None] * xs).min(axis=1)
    assert values == pytest.approx(q, abs=1e-5)
    texts = dict(figures_of("Lagrangian", case="nonconvex")[2].legend)
    assert f"gap = {f[xs <= 0].min() - q.max():.3f}" in texts


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("multiplier", [0, 1, 4])
def test_every_picture_follows_the_multiplier(name, multiplier):
    lagrangian, geometry, dual = figures_of("Lagrangian", case=name, multiplier=str(multiplier))
    L = lagrangian.numbers["L"]
    assert pytest.approx(geometry.numbers["f"] + multiplier * geometry.numbers["g"]) == L
    assert dual.dial.value == multiplier
    if (name, multiplier) == ("slater", 0):
        assert "−∞" in dual.caption
    else:
        assert L.min() == pytest.approx(dual.numbers["q"][50 * multiplier], abs=0.03)
