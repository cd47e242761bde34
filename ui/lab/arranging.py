"""Read the lab's arrangement off the views, as a file or a scene keeps it, and put it back."""

from mllab.files.workspace import DATA, ROW, SWITCHES, Arrangement, Workspace
from mllab.scene.data_views import SUMMARY
from mllab.scene.messages import ROWS

from .lab import Lab


def workspace_of(lab: Lab) -> Workspace:
    state = lab.document.state
    return Workspace(state.experiment, state.source, arrangement_of(lab))


def arrangement_of(lab: Lab) -> Arrangement:
    view = lab.document.view
    placement = lab.placement
    chosen = placement.places_on_view if placement.layout != ROW or placement.enlarged is not None else []
    # An enlarged panel is shown alone, so it cannot be left for the others to decide.
    panels = tuple(
        panel.shown_title if place in chosen else view.panels[place] for place, panel in enumerate(lab.panels)
    )
    study, choices = lab.study
    return Arrangement(
        mode=lab.mode,
        panels=panels,
        enlarged=placement.enlarged,
        window=lab.pane.steered_to,
        switches={name: getattr(view, name) for name in SWITCHES},
        picked=view.picked,
        selected=view.selected,
        probe=view.probe,
        study=study,
        choices=choices,
        ghost=view.ghost,
        layout=placement.layout,
        alongside=placement.alongside,
        dials=dict(view.dials),
        pinned=view.pinned if view.ghost else None,
        turned_back=view.turned_back if view.ghost else (),
        data_view=lab.data.title if lab.data and lab.mode == DATA else ROWS,
    )


def arrange(lab: Lab, arrangement: Arrangement) -> None:
    # Entering the Study mode goes to the last step.
    step = lab.document.experiment.step
    lab.set_mode(arrangement.mode)
    if lab.data:
        lab.data.turn_to(arrangement.data_view if arrangement.mode == DATA else SUMMARY)
    lab.document.set_step(step)
    lab.set_study(arrangement.study, arrangement.choices)
    for name, shown in arrangement.switches.items():
        lab.show_section.switches[name].setChecked(shown)
    lab.set_layout(arrangement.layout, arrangement.enlarged, arrangement.alongside)
    lab.document.look(
        panels=arrangement.panels,
        picked=arrangement.picked,
        selected=arrangement.selected,
        probe=arrangement.probe,
        ghost=arrangement.ghost,
        pinned=arrangement.pinned,
        turned_back=arrangement.turned_back,
        dials=tuple(arrangement.dials.items()),
    )
    lab.pane.restore(arrangement.window)
