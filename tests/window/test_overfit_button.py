from mllab.evaluation.overfitting import noisy_recipe


def test_one_click_loads_noisy_data_and_one_undo_takes_it_back(user):
    user.choose_method("fisher")
    user.click(user.window.modes["Study"])
    strip = user.lab.strip
    before = user.experiment
    user.click(strip.overfit)
    assert user.experiment.recipe == noisy_recipe(before.method)
    assert user.experiment.method == before.method
    assert [figure.title for figure in strip.result.figures[1:]] == ["Underfitted", "Best", "Overfitted"]
    user.command("Undo")
    assert user.experiment == before
    user.pick(strip.picker, "Validation")
    assert not strip.overfit.isVisible()
