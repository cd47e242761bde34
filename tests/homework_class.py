"""A small lesson, and students who hand it in."""

from mllab.files.experiment_file import workspace_bytes
from mllab.lessons.changes import changed
from mllab.lessons.hand_in import HandedScene, HandIn, write_hand_in
from mllab.lessons.homework import fingerprint, for_student
from mllab.lessons.samples import revealed

LESSON = """
# SECRET comment
title = "Neighbours"
version = 3

[[scenes]]
title = "One voter"
setup = { method = "knn", generator = "moons", size = 120, noise = 0.5, k = 9 }
claims = ["train_error > 0.03"]

[scenes.question]
ask = "How many training points are wrong at k = 1?"
options = ["All", "Half", "None"]
answer = 3
then = { k = 1 }
explanation = "SECRET explanation"
claims = ["train_error == 0"]

[scenes.challenge]
ask = "Smooth it."
goal = ["test_error < 0.1"]
hint = "Ask more of them."
praise = "SECRET praise"
solution = { k = 13 }

[[scenes]]
title = "A table"
setup = { method = "knn", classic = "iris", k = 100 }

[scenes.challenge]
ask = "Mend it."
goal = ["test_error < 0.3"]
solution = { k = 7 }

[[scenes]]
title = "Listed points"
setup = { method = "knn", X = [[0, 0], [1, 1], [2, 0], [3, 1]], y = ["A", "B", "A", "B"], k = 3 }

[scenes.challenge]
ask = "Fit them."
goal = ["train_error == 0"]
free = ["method", "points"]
solution = { k = 1 }
"""
SOLUTIONS = ({"k": 13}, {"k": 7}, {"k": 1})


def hand_in(path, copy, name, choice=3, solutions=SOLUTIONS, working_as=None):
    """A solution of None leaves its challenge untouched."""
    lesson = for_student(copy, working_as or name)
    scenes = tuple(
        HandedScene(
            choice=choice if scene.question else 0,
            option="".join(scene.question.options[choice - 1 : choice]) if scene.question else "",
            work="" if solution is None else workspace_bytes(changed(revealed(scene), solution)).decode(),
        )
        for scene, solution in zip(lesson.scenes, solutions, strict=True)
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    write_hand_in(HandIn(student=name, title=copy.title, fingerprint=fingerprint(copy), scenes=scenes), path)
    return path
