"""A dataset as a study uses it: split into folds, with a primary ratio named beforehand."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from augbench.datasets import splits
from augbench.datasets.dataset import Dataset
from augbench.datasets.splits import Split
from augbench.harness.keys import digest
from augbench.harness.study import Study
from augbench.harness.trial import Material, Place, Toolbox
from augbench.methods.cases import Cases, Labels
from augbench.methods.ratio import BALANCE, rows_wanted

IMBALANCED_FROM = 1.5  # largest class ÷ smallest
DEFAULT_VALIDATION_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Subject:
    material: Material
    split: Split

    @cached_property
    def digest(self) -> str:
        data = self.material.dataset
        return digest(data.X, data.y, self.material.inner_groups, len(data.classes), data.channels)

    @cached_property
    def class_counts(self) -> dict[Place, Labels]:
        """Of each fold's training rows."""
        data = self.material.dataset
        return {
            place: np.bincount(data.y[fold.train], minlength=len(data.classes))
            for place, fold in self.material.folds.items()
        }

    @property
    def first_place(self) -> Place:
        return next(iter(self.material.folds))

    def first_training_rows(self) -> Cases:
        return self.material.cases(self.material.folds[self.first_place].train)

    def adds_rows(self, ratio: str) -> bool:
        # Stratified folds of equal classes differ by one row, which is no imbalance.
        least = 2 if ratio == BALANCE else 1
        return any(rows_wanted(c, ratio).max() >= least for c in self.class_counts.values())

    def primary_ratio(self, study: Study) -> str:
        """Named from the class sizes alone, before any score exists."""
        if study.primary_ratio:
            return study.primary_ratio
        counts = np.sum([c for place, c in self.class_counts.items() if place.share == 1], axis=0)
        imbalanced = counts.max() >= IMBALANCED_FROM * counts[counts > 0].min()
        numbers = [ratio for ratio in study.ratios if ratio != BALANCE]
        preferred = [BALANCE] * bool(imbalanced) + ["1", *numbers, BALANCE]
        run = [ratio for ratio in preferred if ratio in study.ratios]
        return next((ratio for ratio in run if self.adds_rows(ratio)), run[0])


def make_subject(dataset: Dataset, study: Study, toolbox: Toolbox) -> Subject:
    split = splits.make_split(dataset, study.split, study.folds, study.repeats, study.seed)
    validation_share = study.validation_share
    if toolbox.validating and any(a.placement.validation != "R" for a in toolbox.arms.values()):
        validation_share = validation_share or DEFAULT_VALIDATION_SHARE
    folds = {}
    for fold in split.folds:
        if validation_share and fold.validation is None:
            fold = splits.hold_out_validation(dataset, fold, validation_share, study.seed)
        if study.label_limit:
            fold = splits.limit_labels(dataset, fold, study.label_limit, study.seed)
        folds[Place(dataset.name, fold.repeat, fold.fold)] = fold
        for share in study.learning_curve:
            smaller = splits.subsample_training(dataset, fold, share, study.seed)
            folds[Place(dataset.name, fold.repeat, fold.fold, share)] = smaller
    return Subject(Material(dataset, splits.inner_groups(dataset), folds), split)
