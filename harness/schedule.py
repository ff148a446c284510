"""Which trials go out next, in which batches, and what follows when one ends or is lost."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from augbench.harness.trial import Outcome, Place, Trial

# Small folds share a batch until it is worth a round trip through Tune.
WORTHWHILE_SECONDS = 3.0
# A fold is cut into batches no shorter than this, since each one rebuilds the fold's learner.
SHORTEST_CUT_SECONDS = 20.0
MOST_IN_BATCH = 1000
MOST_IN_STACK = 32
# While cells wait, fits get no more than this share of the batches that are out.
FITS_SHARE = 0.75


@dataclass(frozen=True, eq=False)
class Batch:
    """What one Tune trial runs: a fit, a GPU's stack of fits, or cells of one dataset."""

    trials: tuple[Trial, ...]
    gpu: bool


@dataclass
class _Lane:
    """The trials that are ready for one kind of worker."""

    fits: deque[Trial] = field(default_factory=deque)
    cells: dict[Place, list[Trial]] = field(default_factory=dict)
    fitted: deque[Place] = field(default_factory=deque)  # folds whose last fit has ended
    out: set[Batch] = field(default_factory=set)


class Schedule:
    def __init__(self, trials: Iterable[Trial], gpus: bool, retries: int) -> None:
        """`trials` are those still to run; a need that is not among them is already met."""
        self.unfinished = {trial.key: trial for trial in trials}
        self._gpus, self._retries = gpus, retries
        self._lanes = {False: _Lane(), True: _Lane()}
        self._waiting_on: dict[str, list[Trial]] = defaultdict(list)
        self._fits_left: Counter[Place] = Counter()
        self._losses: Counter[str] = Counter()
        self._seconds_left = sum(trial.estimate for trial in self.unfinished.values())
        for trial in sorted(self.unfinished.values(), key=lambda trial: -trial.estimate):
            self._fits_left[trial.place] += trial.kind == "fit"
            for key in self._unmet(trial):
                self._waiting_on[key].append(trial)
            if not self._unmet(trial):
                self._make_ready(trial)

    def batches_out(self, gpu: bool) -> int:
        return len(self._lanes[gpu].out)

    def next_batch(self, gpu: bool, slots: int) -> Batch | None:
        """Long fits first; but a fold's cells go ahead of them once all of its fits are done."""
        lane = self._lanes[gpu]
        while lane.fitted and lane.fitted[0] not in lane.cells:
            lane.fitted.popleft()
        fits_out = sum(batch.trials[0].kind == "fit" for batch in lane.out) if lane.fits else 0
        crowded = lane.cells and fits_out > FITS_SHARE * slots + 1
        if lane.fits and not lane.fitted and not crowded:
            trials = _take_fits(lane.fits, slots) if gpu else [lane.fits.popleft()]
        elif lane.cells:
            trials = self._take_cells(lane, slots)
        else:
            return None
        batch = Batch(tuple(trials), gpu)
        lane.out.add(batch)
        return batch

    def finish(self, outcome: Outcome) -> list[Outcome]:
        """The outcome, followed by those of the trials that it dooms. Repeats are ignored."""
        trial = self.unfinished.pop(outcome.key, None)
        if trial is None:
            return []
        self._seconds_left -= trial.estimate
        outcomes = [outcome]
        for waiting in self._waiting_on.pop(trial.key, ()):
            if outcome.error:
                error = f"its generator's fit failed: {outcome.error}"
                outcomes += self.finish(Outcome(waiting.key, error=error))
            elif waiting.key in self.unfinished and not self._unmet(waiting):
                self._make_ready(waiting)
        if trial.kind == "fit":
            self._fits_left[trial.place] -= 1
            if not self._fits_left[trial.place]:
                for lane in self._lanes.values():
                    lane.fitted.append(trial.place)
        return outcomes

    def end(self, batch: Batch, loss: str = "", retry: bool = True) -> list[Outcome]:
        """Take a batch back. Its first unfinished trial is the one that met the loss."""
        self._lanes[batch.gpu].out.remove(batch)
        left = [trial for trial in batch.trials if trial.key in self.unfinished]
        outcomes = []
        if left and loss:
            self._losses[left[0].key] += 1
            tries = self._losses[left[0].key]
            if not retry or tries > self._retries:
                error = f"{loss} ({tries} tries)" if tries > 1 else loss
                outcomes = self.finish(Outcome(left.pop(0).key, error=error))
        for trial in left:
            self._make_ready(trial, again=True)
        return outcomes

    def _unmet(self, trial: Trial) -> list[str]:
        return [key for _, key in trial.needs if key in self.unfinished]

    def _make_ready(self, trial: Trial, again: bool = False) -> None:
        lane = self._lanes[trial.neural and self._gpus]
        if trial.kind != "fit":
            lane.cells.setdefault(trial.place, []).append(trial)
        elif again:
            lane.fits.appendleft(trial)
        else:
            lane.fits.append(trial)

    def _take_cells(self, lane: _Lane, slots: int) -> list[Trial]:
        fair_share = self._seconds_left / (2 * max(slots, 1))
        place = lane.fitted[0] if lane.fitted else next(iter(lane.cells))
        taken: list[Trial] = []
        seconds = 0.0
        while True:
            waiting = lane.cells[place]
            # Popped from the end; neighbours share a learner.
            waiting.sort(key=lambda trial: (trial.classifier, trial.method), reverse=True)
            longest = max(fair_share, SHORTEST_CUT_SECONDS)
            while waiting and seconds < longest and len(taken) < MOST_IN_BATCH:
                taken.append(waiting.pop())
                seconds += taken[-1].estimate
            if waiting:
                return taken
            del lane.cells[place]
            following = next(iter(lane.cells), None)
            enough = seconds >= min(WORTHWHILE_SECONDS, fair_share)
            if enough or following is None or following.dataset != place.dataset:
                return taken
            place = following


def _take_fits(fits: deque[Trial], slots: int) -> list[Trial]:
    """A stack of like fits, though not so many that a slot would go without."""
    most = min(MOST_IN_STACK, len(fits) / max(slots, 1))
    taken = [first := fits.popleft()]
    while first.stacks and fits and len(taken) < most:
        if (fits[0].method, fits[0].place.dataset) != (first.method, first.place.dataset):
            break
        taken.append(fits.popleft())
    return taken
