"""A new worker is given this job while the window is still being built."""

from dataclasses import dataclass

from mllab.base.jobs import Job, Progress
from mllab.base.uncollected import uncollected
from mllab.evaluation.experiment import Experiment
from mllab.scene.messages import Statement


@dataclass(frozen=True)
class FirstCard(Job[Statement]):
    """The first card loads the method's view and the typesetter, which takes longer than the first picture does."""

    experiment: Experiment

    @uncollected()
    def run(self, progress: Progress) -> Statement:
        from mllab.scene.statement import statement

        return statement(self.experiment)
