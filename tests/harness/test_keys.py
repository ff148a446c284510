import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from augbench.harness.keys import digest
from augbench.harness.plan import make_plan
from augbench.harness.registry import Registry
from augbench.harness.study import Study
from augbench.methods.method import Transform


def keys(data, kind=None, method=None, **settings):
    study = Study.of(**{"datasets": [data], "methods": "jitter,rcgan", "ratios": 1, **settings})
    trials = make_plan(study, Registry(study.plugins)).trials
    return {t.key for t in trials if kind in (None, t.kind) and method in (None, t.method)}


@settings(max_examples=50, derandomize=True, deadline=None)
@given(arrays(np.int32, (3, 4)), st.integers(0, 11))
def test_a_digest_sees_every_value_and_the_shape_but_not_the_memory_layout(array, position):
    changed = array.copy()
    changed.flat[position] ^= 1
    assert digest(array) == digest(np.asfortranarray(array))
    assert len({digest(a) for a in (array, changed, array.reshape(4, 3), array.view("f4"))}) == 4


def test_all_that_decides_a_cell_changes_its_key(waves):
    changes = [
        {},
        {"seed": 1},
        {"folds": 4},
        {"ratios": 2},
        {"label_limit": 10},
        {"validation_share": 0.3},
        {"classifiers": "1nn"},
        {"options": {"minirocket": {"features": 840}}},
        {"methods": "jitter:sigma=0.5"},
        {"methods": "jitter+scale"},
        {"methods": "jitter+clean"},
        {"methods": "noised+jitter"},
        {"methods": "jitter@F/R"},
        {"methods": "jitter#1"},
    ]
    found = []
    for change in changes:
        settings = {"methods": "jitter", **change}
        found.append(keys(waves, "cell", settings["methods"], **settings))
    assert all(found)
    assert not any(a & b for a, b in itertools.combinations(found, 2))


def test_keys_follow_the_datas_content_and_not_its_name(waves, tmp_path):
    before, held = keys(waves), dict(np.load(waves))
    assert keys(waves.rename(tmp_path / "other.npz")) == before
    held["X"][-1, -1, -1] += 1
    np.savez(waves, **held)
    assert not keys(waves) & before


@pytest.mark.parametrize(
    "more",
    [{"ratios": "1,2"}, {"classifiers": "minirocket,1nn"}, {"methods": "jitter,rcgan,rcgan+clean"}],
)
def test_a_larger_study_keeps_every_key_and_needs_no_new_fit(waves, more):
    assert keys(waves) < keys(waves, **more)
    assert keys(waves, "fit") == keys(waves, "fit", **more)


def test_what_only_changes_the_report_or_the_scheduling_changes_no_key(waves):
    assert keys(waves) == keys(waves, metric="auroc", workers=1, retries=0, trial_seconds=5)


def test_editing_a_module_that_a_plugin_imports_changes_its_keys_alone(waves, plugin, tmp_path):
    file = plugin("""
        class Shift(Transform):
            name = "shift"
            def transform(self, X, real, rng):
                from my_constants import STEP
                return X + STEP
    """)
    found = []
    for step in (1, 2):
        (tmp_path / "my_constants.py").write_text(f"STEP = {step}")
        study = {"methods": "jitter,shift", "plugins": [file]}
        found.append((keys(waves, method="jitter", **study), keys(waves, method="shift", **study)))
    assert found[0][0] == found[1][0]
    assert not found[0][1] & found[1][1]


def test_a_class_made_in_a_function_is_keyed_by_the_values_that_it_closes_over(waves):
    def keys_with(step):
        class Shift(Transform):
            name = "shift"

            def transform(self, X, real, rng):
                return X + step

        registry = Registry()
        study = Study.of(datasets=[waves], methods=[registry.adopt(Shift)])
        return {t.key for t in make_plan(study, registry).trials if t.method == "shift"}

    assert keys_with(1) == keys_with(1)
    assert not keys_with(1) & keys_with(2)
