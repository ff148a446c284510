import numpy as np

from augbench.harness.execution import FoldRunner
from augbench.harness.plan import make_plan
from augbench.harness.registry import Registry
from augbench.harness.stacking import fit_together
from augbench.harness.study import Study
from augbench.methods.method import Checkpoints


def test_a_stack_gives_each_fit_the_rows_class_and_seed_that_it_has_alone(waves):
    study = Study.of(datasets=[waves], methods="noised+unrolled-gan", folds=2, profile="smoke")
    plan = make_plan(study, Registry())
    fits = [trial for trial in plan.trials if trial.stacks]
    material = plan.subjects["waves"].material
    together = fit_together(fits, material, plan.toolbox, {t.key: Checkpoints() for t in fits})
    assert len(together) == 4
    for trial, stacked in zip(fits, together, strict=True):
        alone = FoldRunner(material, trial.place, plan.toolbox).run(trial, {}, Checkpoints())
        assert stacked.key == alone.key
        np.testing.assert_equal(stacked.arrays, alone.arrays)
