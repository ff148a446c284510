import random
from collections import Counter

import pytest

from augbench.harness.schedule import Schedule
from augbench.harness.trial import Outcome, Place, Trial


def study(rng):
    trials = []
    for place in (Place(name, 0, fold) for name in "ab" for fold in range(3)):
        fits = [
            Trial(f"{place}fit{n}", "fit", place, "gan", estimate=rng.uniform(1, 99), neural=True)
            for n in range(rng.randrange(3))
        ]
        trials += fits
        for n in range(rng.randrange(1, 9)):
            needs = tuple((0, fit.key) for fit in fits if rng.random() < 0.5)
            seconds = rng.choice([0.01, 15])
            trials.append(Trial(f"{place}{n}", "cell", place, "m", needs=needs, estimate=seconds))
    return trials


@pytest.mark.parametrize("seed", range(40))
def test_every_trial_ends_once_and_after_its_fits_whatever_is_lost(seed):
    rng = random.Random(seed)
    trials = study(rng)
    schedule = Schedule(trials, gpus=seed % 2 == 0, retries=1)
    ended, starts, out = [], Counter(), []
    while schedule.unfinished:
        out += filter(None, (schedule.next_batch(gpu, 2) for gpu in (True, False)))
        batch = out.pop(rng.randrange(len(out)))
        loss = ""
        for trial in batch.trials:
            assert {key for _, key in trial.needs} <= {o.key for o in ended if not o.error}
            assert batch.gpu == (trial.neural and seed % 2 == 0)
            assert trial.place.dataset == batch.trials[0].place.dataset
            starts[trial.key] += 1
            if rng.random() < 0.2:
                loss = "lost"
                break
            ended += schedule.finish(Outcome(trial.key, error="raised" * (rng.random() < 0.1)))
        ended += schedule.end(batch, loss)
    assert sorted(outcome.key for outcome in ended) == sorted(trial.key for trial in trials)
    assert max(starts.values()) <= 2


def test_long_fits_go_first_and_leave_room_for_cells():
    fits = [Trial(f"f{n}", "fit", Place("a", 0, n), "gan", estimate=n) for n in range(20)]
    cells = [Trial(f"c{n}", "cell", Place("b", 0, n), "none", estimate=30) for n in range(20)]
    schedule = Schedule(cells + fits, gpus=False, retries=0)
    sent = [schedule.next_batch(False, 8).trials[0].key for _ in range(10)]
    assert sent[:3] == ["f19", "f18", "f17"]
    assert sent[-1].startswith("c")


def test_a_crash_is_charged_to_the_trial_that_was_running():
    trials = [Trial(key, "cell", Place("a", 0, 0), key) for key in "xyz"]
    schedule = Schedule(trials, gpus=False, retries=0)
    batch = schedule.next_batch(False, 1)
    schedule.finish(Outcome("x"))
    assert [(o.key, o.error) for o in schedule.end(batch, "crash")] == [("y", "crash")]
    assert [trial.key for trial in schedule.next_batch(False, 1).trials] == ["z"]


@pytest.mark.parametrize(("gpu", "sizes"), [(True, [5, 1, 2, 1, 1]), (False, [1] * 10)])
def test_like_fits_are_stacked_on_a_gpu_only(gpu, sizes):
    places = [Place("a" if n < 6 else "b", 0, n) for n in range(10)]
    fits = [Trial(str(place), "fit", place, "gan", neural=True, stacks=True) for place in places]
    schedule = Schedule(fits, gpus=gpu, retries=0)
    batches = iter(lambda: schedule.next_batch(gpu, 2), None)
    assert [len(batch.trials) for batch in batches] == sizes
