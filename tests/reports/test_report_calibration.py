"""A small, seeded version of tests/studies/calibration.py. Rates are pooled over the learners."""

import calibration
import numpy as np
import pytest


@pytest.fixture(scope="module")
def outcome():
    return calibration.calibrate(40, calibration.SCENARIOS, seed=1)


def mean(outcome, key, prefix=""):
    return np.mean([row[key] for name, row in outcome[0].items() if name.startswith(prefix)])


def test_verdicts_are_calibrated_where_the_plain_t_test_is_not(outcome):
    for kind in ("plain", "grouped", "blocked", "official", "resampled"):
        assert mean(outcome, "false alarm", kind) <= 0.07, kind
        assert mean(outcome, "found", kind) >= 0.7, kind
    assert mean(outcome, "plain t") > 2 * 0.07
    assert mean(outcome, "found", "plain") >= mean(outcome, "textbook found", "plain")
    # At a true rate of 5%, more than 5 of 40 summaries would claim something once in 70 runs.
    assert outcome[1] <= 5 / 40
    assert mean(outcome, "raw gain") > 0.03
    assert abs(mean(outcome, "corrected gain")) < 0.01
