import subprocess
import sys

import numpy as np
import pytest
from sklearn import metrics as reference

from augbench.reports.metrics import METRICS, measure, measure_all, metric_names


def expected(metric, y, scores, weights):
    chosen, present = scores.argmax(axis=1), np.unique(y[weights > 0])
    given = {"sample_weight": weights}
    if metric == "auroc" and scores.shape[1] == 2:
        return reference.roc_auc_score(y, scores[:, 1] - scores[:, 0], **given)
    if metric == "auroc":
        return np.mean([reference.roc_auc_score(y == c, scores[:, c], **given) for c in present])
    if metric == "macro_f1":
        return reference.f1_score(y, chosen, labels=present, average="macro", **given)
    if metric == "balanced_accuracy":
        return reference.recall_score(y, chosen, labels=present, average="macro", **given)
    simple = {"accuracy": reference.accuracy_score, "mcc": reference.matthews_corrcoef}
    return simple[metric](y, chosen, **given)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(("classes", "present"), [(2, 2), (4, 4), (4, 3)])
def test_metrics_equal_scikit_learn_with_ties_weights_and_absent_classes(metric, classes, present):
    rng = np.random.default_rng(classes + present)
    y = rng.integers(present, size=60)
    scores = (rng.integers(4, size=(3, 60, classes)) + np.eye(classes)[y]).astype(np.float32)
    weights = np.vstack([np.ones(60), rng.integers(3, size=(2, 60))])
    wanted = [[expected(metric, y, arm, weighting) for arm in scores] for weighting in weights]
    assert measure(metric, y, scores, weights) == pytest.approx(np.array(wanted))


def test_each_class_has_its_precision_and_recall():
    y, chosen = np.array([0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 1, 0, 0])
    values = measure_all(y, np.eye(4)[chosen][None])[0]
    found = dict(zip(metric_names(("a", "b", "c", "d")), values, strict=True))
    assert [found[f"precision:{c}"] for c in "abc"] == [0.5, 0.5, 0]
    assert [found[f"recall:{c}"] for c in "abc"] == pytest.approx([2 / 3, 0.5, 0])
    assert np.isnan([found["precision:d"], found["recall:d"]]).all()


@pytest.mark.parametrize("classes", [2, 3])
def test_a_class_that_was_never_learnt_may_score_minus_infinity(classes):
    y = np.arange(12) % classes
    scores = np.eye(classes, dtype=np.float32)[y][None].copy()
    scores[:, :, -1] = -np.inf
    assert np.isfinite(measure_all(y, scores)).all()


def test_the_names_can_be_listed_without_heavy_imports():
    code = "import sys, augbench.reports.metrics; print({'pandas', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
