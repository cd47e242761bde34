"""Rebalancing from the window."""


def test_thinning_is_told_in_the_legend_beside_the_balanced_error(user):
    form = user.lab.source_section.prepare.form
    assert not user.picture.second_opinion
    user.click(form.more)
    user.pick(form.controls["rebalance"], "thin")
    assert user.experiment.preparation.rebalance == "thin"
    assert user.picture.second_opinion.startswith("balanced error: train")
    assert any("thinned out" in words for words in user.picture.legend)
