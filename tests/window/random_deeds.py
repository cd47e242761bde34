"""The random user's deeds in the lab: on the stage, in a talk, in studies, on tables and in the Export dialog."""

import gzip
import json
from zipfile import ZipFile

import numpy as np
from mllab.ui.controls.method_search import IDEA
from mllab.ui.export.dialog import ExportDialog
from mllab.ui.files.import_dialog import ImportDialog
from mllab.ui.panels.titled_view import TitledView
from mllab.ui.shell.menus import FOLD, GHOST, HIDE
from mllab.ui.style.look import look
from random_hands import need
from scipy.io import savemat

from mllab.figures.space import Space
from mllab.lessons.changes import changed

LAYOUTS = ("Views in a row", "View beside the canvas", "View over the whole stage")
SPACES = (
    {"generator": "circles", "method": "svm", "size": 60, "panels": ["Lift", "", ""]},
    {"generator": "xor", "method": "linear", "degree": 2, "size": 40, "panels": ["Lift", "Loss surface", ""]},
    {"generator": "moons", "method": "parzen", "size": 40, "panels": ["Score surface", "Worked step", ""]},
    {"generator": "xor", "method": "mlp", "size": 40, "panels": ["Hidden space", "Backpropagation", "Loss surface"]},
)
PROBLEMS = ("Valley problem", "Saddle problem", "Plateau problem")
METHODS = (
    *("Generative adversarial", "Mode collapse", "Variational autoencoder", "kriging", "DBSCAN", "dendrogram"),
    *("Counts problem", "Grades problem", "Few values problem", "Convex hulls", "k-medians", "Weighted voting"),
    *("learned weights", "calculation with prototypes", "CART", "KoRa", "syndromes", "GMDH", "RBM"),
)
FORMATS = (".csv", ".csv.gz", ".json", ".json.gz", ".zip", ".mat")
STUDIES_TO_WATCH = ("Partial dependence", "Feature importance", "Double descent")
STUDIES_BY_HAND = ("Lagrangian", "Linear programme")


def views_of(hand):
    return [view for view in hand.lab.findChildren(TitledView) if view.isVisible()]


def figures_of(hand):
    return [view.figure_view for view in views_of(hand) if view.figure_view.isVisible() and view.figure_view.figure]


def open_experiment(hand, changes):
    hand.expect_change(lambda: hand.document.state.home)
    hand.window.files.take(changed(None, changes))
    hand.agree()


def go_to(hand, mode):
    if hand.lab.mode != mode:
        hand.command(mode)


def go_back_to_the_lab(hand):
    """Now and then a talk, a lesson or the editor is left open, and meets the next errand."""
    window = hand.window
    hand.expect(lambda: not (window.presenter.on or window.author.editor or hand.controller.lesson))
    if window.presenter.on and hand.chance(0.85):
        hand.command("Leave")
        hand.agree()
    if window.author.editor and hand.chance(0.85):
        hand.click(window.author.editor.leave)
        hand.agree()
    if hand.controller.lesson and hand.chance(0.85):
        hand.click(window.lesson_strip.leave)
    if not hand.document.view.model:
        hand.command(HIDE)
    if not hand.lab.left.isVisible() and not hand.lab.side.isVisible():
        hand.command(FOLD)
    go_to(hand, "Lab")
    hand.command(LAYOUTS[0])


def draw(hand):
    hand.expect_change(lambda: hand.user.experiment.points)
    hand.command(hand.any_of(["Point", "Spray"]))
    hand.drag(hand.lab.pane.canvases[0])


def probe(hand):
    hand.expect_change(lambda: hand.document.view.probe)
    hand.command("Probe")
    hand.drag(hand.lab.pane.canvases[0])


def undo_or_redo(hand):
    hand.expect_change(lambda: id(hand.document.state))
    hand.command(hand.any_of(["Undo", "Undo", "Redo"]))


def choose_a_layout(hand):
    hand.expect_change(lambda: hand.lab.placement)
    hand.command(hand.any_of(LAYOUTS))


def enlarge_a_view(hand):
    hand.expect_change(lambda: hand.lab.placement)
    corners = [each.corner for each in (*hand.lab.panels, hand.lab.strip, hand.lab.data) if each]
    hand.click(hand.any_on_view(button for corner in corners for button in (corner.enlarge, corner.fill)))


def fold_a_column(hand):
    folds = hand.lab.folds.values()
    hand.expect_change(lambda: [fold.isChecked() for fold in folds])
    if hand.chance(0.3):
        hand.command(FOLD)
    else:
        hand.click(hand.any_of(folds))


def choose_a_panel(hand):
    hand.expect_change(lambda: hand.document.view.panels)
    hand.pick(hand.any_on_view(panel.title for panel in hand.lab.panels))


def open_a_space(hand):
    open_experiment(hand, hand.any_of(SPACES))


def turn_a_space(hand):
    def spaces():
        return [each for each in figures_of(hand) if isinstance(each.figure, Space)]

    if not spaces():
        open_a_space(hand)
    view = hand.any_of(hand.look_for(spaces))
    hand.expect_change(lambda: view.camera)
    if hand.chance(0.3):
        hand.press(view, hand.any_of(["Left", "Right", "Up", "Down"]))
    else:
        hand.drag(view)


def move_a_dial(hand):
    view = hand.any_of(hand.look_for(lambda: [view for view in views_of(hand) if view.dial.isVisible()]))
    hand.expect_change(lambda: (hand.document.view.dials, hand.lab.study))
    hand.slide(view.dial.slider)


def find(hand, names):
    search = hand.lab.method_column.search
    hand.expect_change(lambda: hand.user.experiment.method)
    hand.command("Find a method")
    hand.write(search, hand.any_of(names))
    assert search.found.item(0).data(IDEA), f"No method is found as {search.text()}."
    hand.press(search.popup, "Return")
    hand.agree()


def find_a_problem(hand):
    find(hand, PROBLEMS)


def find_a_method(hand):
    find(hand, METHODS)


def race(hand):
    view = hand.any_of(hand.look_for(lambda: [view for view in views_of(hand) if view.race.isVisible()]))
    hand.expect_change(lambda: hand.user.experiment.racing)
    hand.click(view.race)


def drag_a_handle(hand):
    view = hand.any_of(hand.look_for(lambda: [view for view in figures_of(hand) if view.figure.handle]))
    hand.expect_change(lambda: (hand.user.experiment, hand.lab.study))
    hand.drag(view)


def pin_a_ghost(hand):
    hand.look_for(lambda: hand.lab.canvas.backdrop.shown)
    hand.expect_change(lambda: bool(hand.document.view.ghost))
    hand.command(GHOST)


def turn_a_panel_back(hand):
    if not hand.document.view.ghost:
        hand.command(GHOST)
        draw(hand)
    view = hand.any_of(hand.look_for(lambda: [view for view in views_of(hand) if view.turn_back.isVisible()]))
    hand.expect_change(lambda: hand.document.view.turned_back)
    hand.click(view.turn_back)


def move_along_the_timeline(hand):
    timeline = hand.lab.timeline
    hand.expect_change(lambda: (hand.user.experiment.step, hand.lab.study, timeline.playing))
    if hand.chance(0.4):
        hand.slide(timeline.slider)
    else:
        hand.click(hand.any_on_view([timeline.first, timeline.back, timeline.play, timeline.forward, timeline.last]))


def rebalance_the_classes(hand):
    form = hand.lab.source_section.prepare.form
    hand.expect_change(lambda: hand.user.experiment.preparation.rebalance)
    picker = need(form.controls.get("rebalance"))
    if not picker.isVisible():
        hand.click(form.more)
    hand.pick(picker)


def present_or_stop(hand):
    hand.expect_change(lambda: hand.window.presenter.on)
    hand.command("Present")
    hand.agree()


def sketch_with(hand, tool):
    need(hand.window.presenter.on)
    if hand.lab.tools.tool != tool:
        hand.click(hand.window.rail.sketching[tool])
    return hand.lab.tools.sketch


def sketch_with_the_pen(hand):
    sketch = sketch_with(hand, "pen")
    sheets = sketch._sheets.values()
    hand.expect_change(lambda: sum(len(each.strokes) for each in (sketch, *sheets)))
    hand.drag(hand.any_on_view([hand.lab.pane.canvases[0]] * 3 + figures_of(hand)))


def point_with_the_pointer(hand):
    sketch = sketch_with(hand, "pointer")
    hand.expect_change(lambda: sketch.trail.tolist())
    hand.drag(hand.lab.pane.canvases[0])


def rub_a_stroke_out(hand):
    sketch = sketch_with(hand, "rubber")
    canvas = hand.lab.pane.canvases[0]
    hand.expect_change(lambda: len(sketch.strokes))
    hand.drag(canvas, canvas.to_pixels(hand.any_of(sketch.strokes)))


def scale_the_type(hand):
    need(hand.window.presenter.on)
    hand.expect_change(lambda: look.scale)
    hand.command(hand.any_of(["Larger type", "Smaller type"]))
    hand.wait_until(lambda: not hand.window.appearance._settling.isActive())


def use_the_clicker(hand):
    need(hand.window.presenter.on)
    controller = hand.controller
    blank = hand.window.presenter.blank
    hand.expect_change(
        lambda: (controller.place, controller.guess, hand.user.experiment.step, hand.document.view, blank.isVisible())
    )
    hand.command(hand.any_of(["On", "On", "On", "Back", HIDE, "Blank the screen"]))


def open_points_to_study(hand):
    generator = hand.any_of(["moons", "blobs", "xor", "sine"])
    method = hand.any_of(["knn", "tree", "linear", "svm"])
    task = "regress" if generator == "sine" else "classify"
    open_experiment(hand, {"task": task, "generator": generator, "size": 80, "method": method})


def study(hand, name=None):
    go_to(hand, "Study")
    hand.expect_change(lambda: hand.lab.study)
    hand.pick(hand.lab.strip.picker, name)


def choose_a_study(hand):
    study(hand)


def watch_a_study(hand):
    study(hand, hand.any_of(STUDIES_TO_WATCH))
    hand.look_for(lambda: hand.lab.strip.settled)
    if hand.lab.strip.use_all.isVisible():
        hand.expect_change(lambda: hand.user.experiment.points)
        hand.click(hand.lab.strip.use_all)


def set_a_study_up(hand):
    hand.expect_change(lambda: hand.lab.study)
    hand.pick(hand.any_on_view(need(hand.lab.strip).menus))


def drag_a_studys_handle(hand):
    study(hand, hand.any_of(STUDIES_BY_HAND))
    drag_a_handle(hand)


def move_a_studys_dial(hand):
    study(hand, "Lagrangian")
    move_a_dial(hand)


def move_along_the_drift(hand):
    study(hand, "Drift")
    hand.look_for(lambda: hand.lab.strip.result.moment and hand.lab.timeline.slider.isEnabled())
    move_along_the_timeline(hand)


def overfit(hand):
    study(hand, "Complexity curve")
    hand.expect_change(lambda: hand.user.experiment.points)
    hand.look_for(hand.lab.strip.overfit.isVisible)
    hand.click(hand.lab.strip.overfit)
    hand.agree()


def write_table(hand, stem, with_kinds):
    """Write a table in any format, and return its path."""
    count = hand.rng.integers(12, 60)
    width, height, age = hand.rng.normal(size=(3, count)).round(2).tolist()
    age = [None if hand.chance(0.1) else each for each in age]
    trees = hand.rng.choice(["elm", "oak", "<b>ash"], count).tolist()
    columns = {"width": width, "height": height, "age": age, "tree": trees}
    if with_kinds:
        columns["kind"] = ["AB"[x + y > 0.5] for x, y in zip(width, height, strict=True)]
    rows = list(zip(*columns.values(), strict=True))
    suffix = hand.any_of(FORMATS)
    path = hand.folder / (stem + suffix)
    if ".json" in suffix:
        text = json.dumps([dict(zip(columns, row, strict=True)) for row in rows])
    else:
        text = "\n".join(",".join("" if cell is None else str(cell) for cell in row) for row in [columns, *rows])
    if suffix == ".mat":
        kinds = {name: object if isinstance(cells[0], str) else float for name, cells in columns.items()}
        savemat(path, {name: np.array(cells, kinds[name]) for name, cells in columns.items()}, oned_as="column")
    elif suffix == ".zip":
        with ZipFile(path, "w") as archive:
            archive.writestr("data/trees.csv", text)
    else:
        path.write_bytes(gzip.compress(text.encode()) if ".gz" in suffix else text.encode())
    return path


def open_a_table(hand):
    path = write_table(hand, "trees", with_kinds=True)
    hand.expect_change(lambda: hand.document.state.home)
    hand.window.files.open(path)
    hand.click(hand.dialog(ImportDialog).confirm)
    hand.agree()


def open_half_a_table(hand):
    """The file is cut short, as by a download that broke off."""
    path = write_table(hand, "half", with_kinds=True)
    path.write_bytes(path.read_bytes()[: int(hand.rng.random() * path.stat().st_size)])
    hand.window.files.open(path)
    is_refused = not hand.dialog(ImportDialog).confirm.isEnabled()
    hand.expect(lambda: is_refused)


def data_tab(hand, title):
    go_to(hand, "Data")
    if hand.lab.data.title != title:
        hand.click(hand.lab.data.tabs[title])
    return hand.lab.data


def turn_a_data_tab(hand):
    go_to(hand, "Data")
    hand.expect_change(lambda: hand.lab.data.title)
    hand.click(hand.any_of(hand.lab.data.tabs.values()))


def drag_across_a_histogram(hand):
    view = data_tab(hand, "Summary").summary.view
    box = view.sheet.histogram(hand.any_of(range(min(len(hand.look_for(lambda: view.columns)), 3))))
    hand.expect_change(lambda: (hand.document.view.selected, hand.document.view.picked))
    hand.drag(view, view.to_pixels(box.low + box.size * hand.rng.random((2, 2))))


def sort_the_rows(hand):
    table = data_tab(hand, "Rows").table
    hand.expect_change(lambda: (table.cells.sorted_by, table.cells.descending))
    hand.click_heading(table)


def edit_the_rows(hand):
    table = hand.reach(data_tab(hand, "Rows").table)
    cells = table.cells
    cell = cells.index(hand.any_of(range(cells.rowCount())), hand.any_of(range(1, cells.columnCount())))
    hand.expect_change(lambda: hand.user.experiment.points)
    if hand.chance(0.3):
        table.selectRow(cell.row())
        hand.press(table, "Delete")
    else:
        cells.setData(cell, hand.any_of(["", "1", "-2.5", "1e30", "oak", "A"]))


def click_the_scatter_matrix(hand):
    strip = data_tab(hand, hand.any_of(["Scatter matrix", "Scatter matrix", "Correlations"]))
    hand.look_for(lambda: strip.settled)
    hand.expect_change(lambda: hand.user.experiment.points.axis_names)
    hand.drag(strip.pairs.figure_view)


def ask_for_feature_importance(hand):
    hand.expect(lambda: (hand.lab.mode, hand.lab.study[0]) == ("Study", "Feature importance"))
    hand.click(hand.lab.source_section.table.importance)


def drop_new_rows(hand):
    path = write_table(hand, "new", with_kinds=False)
    hand.expect_change(lambda: id(hand.lab.predictor.table))
    hand.window.files.open(path)
    hand.click(hand.dialog(ImportDialog).predict)


def predictions(hand):
    predictor = hand.lab.predictor
    need(predictor.table)
    go_to(hand, "Lab")
    hand.look_for(lambda: predictor.answers)
    return predictor.card


def sort_the_predictions(hand):
    table = predictions(hand).table
    hand.expect_change(lambda: hand.lab.predictor._sorting)
    hand.click_heading(table)


def pick_a_prediction(hand):
    card = predictions(hand)
    hand.expect_change(lambda: hand.lab.predictor.picked)
    hand.reach(card.table).selectRow(hand.any_of(range(card.cells.rowCount())))


def save_the_predictions(hand):
    hand.expect_writing(path := hand.folder / "predictions.csv")
    hand.click(predictions(hand).save)
    hand.name_file(path)


def export_through(hand, dialog):
    """Change some choices. Then look at the preview, save, or cancel what is under way."""
    for _ in range(hand.rng.integers(4)):
        hand.pick(hand.any_on_view([dialog.format, dialog.size_name, dialog.type_size]))
    for switch in (dialog.grey, dialog.settings, dialog.answers):
        if switch.isVisible() and hand.chance(0.3):
            hand.click(switch)
    for box, texts in ((dialog.own_size, ["9 x 6 cm", "0 x 0 px", "wide"]), (dialog.title, ["<i>A</i> & $b$", "x"])):
        if box.isVisible() and hand.chance(0.4):
            hand.write(box, hand.any_of(texts))
    suffix = dialog.format.currentData()
    if hand.chance(0.4):
        page = dialog.preview.page
        hand.wait_until(lambda: not page.is_stale or dialog.preview.remark.objectName() == "problem")
        is_drawn = not page.is_stale
        hand.expect(lambda: is_drawn)
        return
    hand.expect_writing(path := hand.folder / f"exported{suffix}")
    hand.click(dialog.save)
    hand.name_file(path)
    if suffix != ".gif" and hand.chance(0.7):
        hand.wait_until(lambda: hand.user.dialog is not dialog)


def export_with_a_preview(hand):
    hand.window.exporter.jobs.cancel()
    hand.command("Export")
    dialog = hand.dialog(ExportDialog)
    hand.pick(dialog.subject)
    export_through(hand, dialog)


def print_a_handout(hand):
    hand.window.exporter.jobs.cancel()
    hand.command("Handout or slides")
    export_through(hand, hand.dialog(ExportDialog))
