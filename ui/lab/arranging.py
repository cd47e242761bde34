"""Read the lab's arrangement off the views, as a file or a scene keeps it, and put it back."""

from mllab.files.workspace import SWITCHES, Arrangement, Workspace

from .lab import Lab


def workspace_of(lab: Lab) -> Workspace:
    state = lab.document.state
    return Workspace(state.experiment, state.source, arrangement_of(lab))


def arrangement_of(lab: Lab) -> Arrangement:
    view = lab.document.view
    enlarged = next((place for place, panel in enumerate(lab.panels) if panel.enlarge.isChecked()), None)
    # An enlarged panel is shown alone, so it cannot be left for the others to decide.
    panels = tuple(
        panel.title.currentData() if place == enlarged else view.panels[place] for place, panel in enumerate(lab.panels)
    )
    study, choices = lab.study
    return Arrangement(
        mode=lab.mode,
        panels=panels,
        enlarged=enlarged,
        window=lab.pane.steered_to,
        switches={name: getattr(view, name) for name in SWITCHES},
        picked=view.picked,
        selected=view.selected,
        probe=view.probe,
        study=study,
        choices=choices,
        ghost=view.ghost,
    )


def arrange(lab: Lab, arrangement: Arrangement) -> None:
    # Entering the Study mode goes to the last step.
    step = lab.document.experiment.step
    lab.set_mode(arrangement.mode)
    lab.document.set_step(step)
    lab.set_study(arrangement.study, arrangement.choices)
    for name, shown in arrangement.switches.items():
        lab.show_section.switches[name].setChecked(shown)
    # The enlarged one comes last, since shrinking another brings them all back.
    for place, panel in sorted(enumerate(lab.panels), key=lambda each: each[0] == arrangement.enlarged):
        panel.enlarge.setChecked(place == arrangement.enlarged)
    lab.document.look(
        panels=arrangement.panels,
        picked=arrangement.picked,
        selected=arrangement.selected,
        probe=arrangement.probe,
        ghost=arrangement.ghost,
    )
    lab.pane.restore(arrangement.window)
