"""The panels and study figures of a workspace, without a window."""

from dataclasses import replace

from mllab.errors import InputError
from mllab.scene.messages import Panels, Picture, Request
from mllab.scene.stage import Stage
from mllab.scene.studies.desk import Desk, StudyRequest, studies_for
from mllab.scene.studies.study import Exhibit, Sheet
from mllab.workspace import COMPARE, STUDY, Arrangement, Workspace


def sheet_of(workspace: Workspace) -> Sheet | None:
    """The finished study, in a mode that has one."""
    arrangement, experiment = workspace.arrangement or Arrangement(), replace(workspace.experiment, step=None)
    if arrangement.mode not in (STUDY, COMPARE):
        return None
    names = studies_for(experiment.method.task, arrangement.mode == COMPARE)
    name = arrangement.study if arrangement.study in names else names[0]
    *_, report = Desk().serve(StudyRequest(experiment, arrangement.view(experiment), name, arrangement.choices))
    if report.notice:
        raise InputError(report.notice)
    return report.sheet


def exhibit_named(title: str, workspace: Workspace, sheet: Sheet | None = None) -> Exhibit:
    """A figure of the study, or else a panel; in any letter case."""
    sheet = sheet or sheet_of(workspace)
    studied = {each.title.casefold(): each for each in (sheet.exhibits if sheet else ())}
    if title.casefold() in studied:
        return studied[title.casefold()]
    experiment, stage = workspace.experiment, Stage()
    view = replace((workspace.arrangement or Arrangement()).view(experiment), pixels=(2, 2), card=False)
    offered = {each.casefold(): each for each in _panels(stage, Request(experiment, view)).offered}
    if title.casefold() not in offered:
        titles = [*(each.title for each in studied.values()), *offered.values()]
        raise InputError(f"There is no view {title!r} here. The panels are: {', '.join(titles)}.")
    return Exhibit(*_panels(stage, Request(experiment, replace(view, panels=(offered[title.casefold()],)))).shown[0])


def _panels(stage: Stage, request: Request) -> Panels:
    last = {type(reply): reply for reply in stage.serve(request)}
    picture, panels = last[Picture], last[Panels]
    assert isinstance(picture, Picture)
    assert isinstance(panels, Panels)
    if not picture.backdrop:
        raise InputError(picture.notice)
    return panels
