from augbench.methods.cases import Cases
from augbench.methods.classifier import Learner, Scorer
from augbench.methods.method import Adjustment


class NoAugmentation(Adjustment):
    """The baseline: the real rows alone."""

    name = "none"

    def fit(self, learner: Learner, validation: Cases | None = None) -> Scorer:
        return learner.baseline if validation is None else learner.fit(learner.real, validation)
