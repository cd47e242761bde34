"""A challenge says in words what is still amiss."""

import pytest

from mllab.lessons.attempt import Attempt
from mllab.lessons.changes import changed
from mllab.lessons.lesson import Challenge

LINEAR = {"generator": "circles", "size": 60, "method": "linear", "degree": 2}


def words(*goal, setup=LINEAR):
    workspace = changed(None, setup)
    return Attempt(Challenge(ask="Try.", goal=goal), workspace.experiment, workspace).run(print).words


@pytest.mark.parametrize(
    ("goal", "said"),
    [
        (("count('Weights', 'weight') > 40", "degree <= 8"), "Not yet: the number of weights is 6, which is too low."),
        (("1 > degree",), "Not yet: “Degree” is 2, which is too high."),
        (("1 < degree < 2",), "Not yet: “Degree” is 2, which is too high."),
        (("degree == 5",), "Not yet: “Degree” is 2, which is too low."),
        (("points == 4",), "Not yet: the number of points is 60, which is too high."),
        (("abs(degree - 7) < 1",), "Not yet: “Degree” is 2, which is not close enough."),
        (("method == 'knn'",), "Not yet: the method needs another choice."),
        (
            ("said('# weights', 'Weights') > 9",),
            "Not yet: Weights says “6 weights (features scaled to −1…1)”, which is too low.",
        ),
        (("points > 4", "degree == 2"), "Solved: the number of points is 60 and “Degree” is 2."),
        (("called(degree * 3, 'the sum') < 5",), "Not yet: the sum is 6, which is too high."),
        (("called(degree / 8, 'the share', '%') < 0.3",), "Solved: the share is 25.0%."),
        (("not fails",), "Solved."),
    ],
)
def test_a_verdict_names_what_is_amiss_and_keeps_the_answer(goal, said):
    assert words(*goal) == said
