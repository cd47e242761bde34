"""The real data sets that come with mllab. resources/data/CREDITS.md has their sources."""

from dataclasses import dataclass
from pathlib import Path

from mllab.base.locations import RESOURCES
from mllab.base.tasks import CLASSIFY, CLUSTER, REGRESS

_FOLDER = RESOURCES / "data"


@dataclass(frozen=True, kw_only=True)
class Classic:
    name: str
    path: Path
    task: str
    """The data set suits this task best."""
    features: tuple[str, str]
    """These two features show the data best."""
    target: str | None
    credit: str
    licence: str


CLASSICS = {
    "iris": Classic(
        name="Iris",
        path=_FOLDER / "iris.csv",
        task=CLASSIFY,
        features=("petal_length_cm", "petal_width_cm"),
        target="species",
        credit="Measured by Edgar Anderson; published by R. A. Fisher, 1936",
        licence="BSD-3-Clause",
    ),
    "penguins": Classic(
        name="Palmer penguins",
        path=_FOLDER / "penguins.csv",
        task=CLASSIFY,
        features=("bill_length_mm", "flipper_length_mm"),
        target="species",
        credit="Kristen Gorman and Palmer Station LTER, 2014; prepared by Horst, Hill and Gorman, 2020",
        licence="CC0-1.0",
    ),
    "wine": Classic(
        name="Wine",
        path=_FOLDER / "wine.csv",
        task=CLASSIFY,
        features=("alcohol", "flavanoids"),
        target="cultivar",
        credit="M. Forina and others, through the UCI Machine Learning Repository",
        licence="BSD-3-Clause",
    ),
    "faithful": Classic(
        name="Old Faithful",
        path=_FOLDER / "faithful.csv",
        task=CLUSTER,
        features=("eruption_min", "waiting_min"),
        target=None,
        credit="A. Azzalini and A. W. Bowman, 1990; W. Härdle, 1991",
        licence="MIT",
    ),
    "cars": Classic(
        name="Auto MPG",
        path=_FOLDER / "cars.csv",
        task=REGRESS,
        features=("weight_lb", "model_year"),
        target="mpg",
        credit="Cars of 1970 to 1982, through the UCI Machine Learning Repository",
        licence="BSD-3-Clause",
    ),
}
