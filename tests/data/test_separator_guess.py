"""The separator is found where the cells hold other separators too."""

import csv

import pytest

from mllab.tables.reading import Reading
from mllab.tables.table import read_table
from mllab.tables.table_text import guess_dialect

AWKWARD = {
    "decimal commas": [["a", "1,5", "2,25"], ["b", "3,5", "4,75"]],
    "commas in names": [["Smith, J", "1", "2"], ["Doe, A", "3", "4"]],
    "lists of genres": [["Action|Drama", "1.5", "2"], ["Comedy|Crime", "3.5", "4"]],
    "semicolons in some cells": [["x; y", "1", "2"], ["z", "3", "4"]],
    "inches and apostrophes": [['5" disk', "O'Neil", "2"], ['3" disk', "D'Arcy", "4"]],
    "cells of two lines": [["two\nlines", "1", "2,5"], ["one", "3", "4,5"]],
    "amounts": [["a", "7,191,780.73", "23,86 €"], ["b", "1,141,513.24", "88,09 €"]],
    "lists of numbers": [["a", "[0, 7, 5]", "1.43"], ["b", "[6, 6, 2]", "8.24"]],
    "long lists of genres": [
        ["War|Crime|Drama", "red", "Action|War|Crime"],
        ["Drama|War|Crime", "blue", "War|Action|Drama"],
    ],
    "short rows": [["a", "1,5", "2"], ["b", "3,5"]],
}


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("kind", AWKWARD)
def test_the_separator_that_a_table_was_written_with_is_found(tmp_path, kind, separator):
    path = tmp_path / "table.csv"
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([["name", "x", "y"], *AWKWARD[kind] * 6])
    assert guess_dialect(path.read_text().split("\n"), Reading()).separator == separator


@pytest.mark.parametrize("title", ["Survey, 2024", "# sizes, in cm, by age"])
def test_a_title_has_no_say_even_over_few_rows(title):
    lines = [title, "Doe, A|80|-9.07", "Doe, B|70|-1.81", "Doe, C|979|22.57", "Doe, D|575|-10.40"]
    assert guess_dialect(lines, Reading()).separator == "|"


def test_a_single_column_stays_whole(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("height\n1.5\n1.7\n1.8\n")
    assert [column.name for column in read_table(path).columns] == ["height"]
