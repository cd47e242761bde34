import pytest
from mllab.ui.controls.method_search import matching

import mllab


@pytest.mark.parametrize(
    ("words", "id"), [("logistic", "linear"), ("k-NN", "knn"), ("em", "mixture"), ("boost", "adaboost")]
)
def test_a_search_knows_the_usual_names(words, id):
    assert matching(mllab.methods(), words, "classify")[0].id == id
