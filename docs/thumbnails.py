"""Draws each lesson's thumbnail from its cover scene: `.venv/bin/python docs/thumbnails.py [ID …]`."""

import io
import sys

from mllab.ui.export.job import Export
from mllab.ui.export.subjects import CANVAS
from PIL import Image, ImageOps

from mllab.files.figures import study_result_of
from mllab.lessons.changes import changed
from mllab.lessons.course import lessons
from mllab.lessons.lesson import LESSONS
from mllab.lessons.staging import workspace_of
from mllab.scene.studies.service import STUDIES

SIZE, INSIDE_THE_AXES = (352, 198), (322, 96, 1658, 848)

for lesson in (each for each in lessons() if not each.is_card and each.id in (sys.argv[1:] or [each.id])):
    scene = next(scene for scene in lesson.scenes[lesson.cover - 1 :] if scene.setup)
    workspace = changed(workspace_of(scene), scene.question.then if scene.question else {})
    study = STUDIES.get(workspace.arrangement.study)
    if study and study.takes_stage:
        # Such a study hides the canvas, which would say nothing of the lesson.
        subject = study_result_of(workspace).figures[0].title
    else:
        subject = CANVAS
        workspace = changed(workspace, {"mode": "Lab", "probe": None, "picked": None, "truth": False})
    picture = Image.open(io.BytesIO(Export(workspace, subject, ".png").run(lambda share: None))).convert("RGB")
    inside = picture.crop(INSIDE_THE_AXES) if subject == CANVAS else picture
    small = ImageOps.fit(inside, SIZE, Image.Resampling.LANCZOS)
    small.quantize(128).save(LESSONS / f"{lesson.id}.png", optimize=True)
