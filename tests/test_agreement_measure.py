"""A lesson can measure how well clusters agree with the true groups."""

import pytest

from mllab.base.errors import InputError
from mllab.lessons.changes import changed
from mllab.lessons.conditions import ConditionEvaluator


def test_the_right_clusters_agree_wholly_and_a_lone_cluster_not_at_all():
    groups = changed(None, {"generator": "three_groups", "noise": 0, "method": "hierarchical", "k": 3})
    evaluator = ConditionEvaluator(groups)
    assert evaluator.holds("agreement == 1")
    assert evaluator.holds("abs(agreement(k=1)) < 1e-9")


def test_a_classifier_has_no_agreement():
    with pytest.raises(InputError, match="no clusters"):
        ConditionEvaluator(changed(None, {"generator": "moons", "method": "knn"})).holds("agreement > 0")
