"""The confusion matrix names its classes so that they can be read and told apart."""

from mllab.files.figures import figure_named
from mllab.lessons.changes import changed


def test_a_name_is_whole_or_shows_where_it_was_cut():
    labels = ["versicolor", "customer group one", "customer group two"]
    workspace = changed(None, {"method": "knn", "k": 1, "X": [[0, 0], [1, 1], [2, 0]], "y": labels})
    names = {name for _, name in figure_named("Confusion", workspace, None).content.x_ticks}
    assert names == {"versicolor", "custom…p one", "custom…p two"}
