import pytest

import mllab
from mllab.data.points import Points
from mllab.tables.point_cells import with_cell
from mllab.tables.typed_numbers import typed_number

MEANT = {"1,5": 1.5, " −0,25 ": -0.25, "0,001": 0.001, ",5": 0.5, "2.": 2, "1e-3": 0.001, "1,5E2": 150}
MEANT |= {"1,000,000": 1e6, "1,234.5": 1234.5, "1234,567": 1234.567, "1,0000": 1}


@pytest.mark.parametrize("count", [False, True])
def test_a_number_is_read_as_meant_or_not_at_all(count):
    assert {text: typed_number(text, count) for text in MEANT} == MEANT
    for text in ("", "1,5,2", "1.2.3", "1.000,5", "1 5", "1_5", "10,00,000", "nan", "inf", "5k", "1e"):
        assert typed_number(text, count) is None


def test_three_digits_after_a_mark_are_doubtful():
    assert (typed_number("1,000", count=True), typed_number("1.250")) == (1000, 1.25)
    for text, count, advice in [
        ("1,000", False, "1000 or 1"),
        ("-12,500", False, "-12500 or -12.5"),
        ("2.000", True, "2000 or 2"),
    ]:
        with pytest.raises(mllab.InputError, match=f"ambiguous. Write {advice}"):
            typed_number(text, count)


def test_a_cell_follows_the_same_rules():
    points = Points.from_arrays([[0.0], [1.0]], [0.0, 1.0], classify=False)
    assert [with_cell(points, 0, "y", text).y[0] for text in MEANT] == list(MEANT.values())
    with pytest.raises(mllab.InputError, match="not a number"):
        with_cell(points, 0, "y", "1_5")
