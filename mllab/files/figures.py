"""The panels and study figures of a workspace, without a window."""

from dataclasses import replace

from mllab.base.errors import InputError
from mllab.evaluation.run import Run
from mllab.files.workspace import COMPARE, STUDY, Arrangement, Workspace
from mllab.scene.context import Memo, RenderContext
from mllab.scene.data_views import DATA_FIGURES, data_figure
from mllab.scene.panels.chooser import draw_panels, offered_panels
from mllab.scene.pinned import Pinned
from mllab.scene.studies.service import StudyRequest, StudyService, studies_for
from mllab.scene.studies.study import MOMENT, StudyResult, TitledFigure


def study_result_of(workspace: Workspace, service: StudyService | None = None) -> StudyResult | None:
    """Run the workspace's study to its end. In a mode without a study, return None.

    A study on the timeline shows the experiment's step, if that is set. A `service` keeps its work for the next step.
    """
    arrangement = workspace.arrangement or Arrangement()
    experiment = replace(workspace.experiment, step=None)
    if arrangement.mode not in (STUDY, COMPARE):
        return None
    names = studies_for(experiment.method.task, arrangement.mode == COMPARE)
    name = arrangement.study if arrangement.study in names else names[0]
    choices = arrangement.choices
    if workspace.experiment.step is not None:
        choices = {**choices, MOMENT: str(workspace.experiment.step)}
    request = StudyRequest(experiment, arrangement.view(experiment), name, choices)
    *_, report = (service or StudyService()).serve(request)
    if report.notice:
        raise InputError(report.notice)
    return report.result


def figure_named(
    title: str, workspace: Workspace, result: StudyResult | None = None, run: Run | None = None
) -> TitledFigure:
    """Find the study's figure with this title, in any letter case, or else draw the panel that has it."""
    if title.capitalize() in DATA_FIGURES:
        return TitledFigure(title.capitalize(), data_figure(title.capitalize(), workspace.experiment.points, 760, 360))
    result = result or study_result_of(workspace)
    studied = {each.title.casefold(): each for each in (result.figures if result else ())}
    if title.casefold() in studied:
        return studied[title.casefold()]
    context = render_context_of(workspace, run)
    offered = {each.casefold(): each for each in offered_panels(context)}
    if title.casefold() not in offered:
        titles = [*(each.title for each in studied.values()), *offered.values(), *DATA_FIGURES]
        raise InputError(f"There is no view {title!r} here. The panels are: {', '.join(titles)}.")
    view = replace(context.view, panels=(offered[title.casefold()],))
    pinned = Pinned()
    pinned.follow(view, context.run)
    panels = draw_panels(replace(context, view=view), pinned.context(view, context.check_in))
    return TitledFigure(*panels.shown[0])


def render_context_of(workspace: Workspace, run: Run | None = None) -> RenderContext:
    """Finish the run, and gather what is needed to draw it at the experiment's step."""
    experiment = workspace.experiment
    run = run or Run(experiment)
    run.timeline.finish()
    view = (workspace.arrangement or Arrangement()).view(experiment)
    return RenderContext(experiment, view, run, Memo(), run.timeline.at(experiment.step))
