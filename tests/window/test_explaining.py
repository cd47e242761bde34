"""From a dropped table to the features that matter."""

import numpy as np
import pytest
from inspection import faults_in


@pytest.fixture
def dropped(user, tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        f"{row},{a:.2f},{b:.2f},{c:.2f},{kind},{'yes' if c + (kind == 'oak') > 0.5 else 'no'}"
        for row, (a, b, c), kind in zip(
            range(90), rng.normal(size=(90, 3)), rng.choice(["ash", "oak"], 90), strict=True
        )
    ]
    path = tmp_path / "trees.csv"
    path.write_text("\n".join(["id,age,girth,height,kind,class", *rows]))
    user.drop(path)
    return user


def test_one_click_ranks_every_column_and_a_click_on_a_bar_shows_its_dependence(dropped):
    user = dropped
    user.click(user.lab.source_section.table.importance)
    strip = user.lab.strip
    bars, curves = (view.figure_view for view in strip.views[:2])
    names = [name for _, name in bars.figure.y_ticks]
    assert (names[:2], sorted(names[2:])) == (["height", "kind"], ["age", "girth"])
    assert curves.figure.x_label == "height"
    assert not faults_in(strip)
    user.stroke((1, -1), plot=bars)
    assert [name for _, name in curves.figure.x_ticks] == ["ash", "oak"]

    user.command("Undo")
    assert "only 2 of the 4 columns" in bars.figure.caption
    user.click(strip.use_all)
    assert len(bars.figure.y_ticks) == 4
    assert not strip.use_all.isVisible()
    user.pick(strip.picker, "Partial dependence")
    assert bars.figure.x_label == "kind"
