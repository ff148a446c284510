"""The papers' experiments, each as ordinary studies of one dataset."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from augbench.harness.arms import BASELINE
from augbench.harness.study import Study
from augbench.methods.ratio import BALANCE

# The names of a dataset's studies, which are also their folders.
AS_PUBLISHED, DEFAULT = "paper-protocol", "default-protocol"
PLACEBO_OF = {AS_PUBLISHED: "paper-placebo", DEFAULT: "default-placebo"}

# Training/validation, in the order of the driving paper's Table II.
PLACEMENTS = ("R+F/R+F", "R/F", "F/R", "R+F/R", "F/F", "R/R+F", "F/R+F", "R+F/F")
DRIVING_RATIOS = ("0.5", "1", "1.5")
COMBINATIONS = tuple(f"rcgan@{placement}" for placement in PLACEMENTS)
JITTERED = ("jitter@R/F", "jitter@R/R+F")
PLACEBOS = tuple(f"{BASELINE}#{n + 1}" for n in range(len(PLACEMENTS) * len(DRIVING_RATIOS)))

CHAIN = "noised+unrolled-gan+clean"
ABLATIONS = ("unrolled-gan", "unrolled-gan+clean", "noised+unrolled-gan", CHAIN)
RIVALS = ("noise", "time-stretch", "downsample")
CONTROLS = ("duplicate", "class-weight")
ROAD, CROWD = "setiawan-2022", "setiawan-2022-crowd"
SONY, CINC, FORD = "SonyAIBORobotSurface1", "CinCECGTorso", "FordA"

# What `quick` narrows beyond the plugins' own profile, as these studies make many fits.
_BRIEF = {"cnn": {"width": 8, "updates": 600}, "unrolled-gan": {"iterations": 800}}
_QUICK: dict[str, dict[str, dict[str, Any]]] = {
    "driving": {"feature-mlp": {"hidden": (32, 16, 32)}},
    "road": _BRIEF,
    SONY: {"cnn": {"updates": 300}},
    CINC: _BRIEF | {"cnn": {"width": 8, "updates": 150}},
    FORD: _BRIEF,
}


@dataclass(frozen=True)
class Experiment:
    dataset: str
    studies: dict[str, Study]
    stand_in: "Experiment | None" = None  # what runs if the dataset cannot be had

    @classmethod
    def on(
        cls, dataset: str, studies: dict[str, Study], stand_in: "Experiment | None" = None
    ) -> "Experiment":
        named = {name: study.changed(datasets=[dataset]) for name, study in studies.items()}
        return cls(dataset, named, stand_in)


def driving(base: Study) -> list[Experiment]:
    runs, folds, repeats = {"smoke": (3, 3, 1), "quick": (20, 5, 3), "paper": (200, 5, 10)}[
        base.profile
    ]
    base = base.changed(
        ratios=DRIVING_RATIOS, primary_ratio="1", classifiers=["feature-mlp"], metric="auroc"
    )
    protocols = {
        AS_PUBLISHED: base.changed(split="labelled", repeats=runs),
        DEFAULT: base.changed(folds=folds, repeats=repeats, validation_share=0.25, label_limit=60),
    }
    studies: dict[str, Study] = {}
    for name, protocol in protocols.items():
        study = _sized(protocol, "driving").changed(methods=[*COMBINATIONS, *JITTERED])
        # A study apart, or 24 placebos would join the family that Holm corrects for.
        studies |= {name: study, PLACEBO_OF[name]: study.changed(methods=PLACEBOS)}
    return [Experiment.on(dataset, studies) for dataset in ("driving-sim", "uah-driveset")]


def road(base: Study) -> list[Experiment]:
    def protocols(methods: tuple[str, ...], folds: int | None) -> dict[str, Study]:
        study = _sized(_balancing(base), "road").changed(folds=folds)
        return {
            AS_PUBLISHED: study.changed(split="shuffled", methods=methods),
            DEFAULT: study.changed(methods=[*CONTROLS, *methods]),
        }

    studies = protocols((*RIVALS, *ABLATIONS), 2 if base.profile == "smoke" else None)
    return [
        Experiment.on(ROAD, studies, stand_in=Experiment.on("road-sim", studies)),
        Experiment.on(CROWD, protocols((CHAIN,), None if base.profile == "paper" else 2)),
    ]


def ucr(base: Study) -> list[Experiment]:
    """These splits do not leak, so one study serves both protocols: only the tests differ."""
    study = _balancing(base).changed(methods=[*CONTROLS, CHAIN], split="official")
    sony = _sized(study, SONY)
    # Its classes are of one size, so balancing would add nothing.
    bundled = Experiment.on("ItalyPowerDemand", {DEFAULT: sony.changed(ratios=["1"])})
    return [
        Experiment.on(SONY, {DEFAULT: sony}, stand_in=bundled),
        Experiment.on(CINC, {DEFAULT: _sized(study, CINC)}),
        Experiment.on(FORD, {DEFAULT: _sized(study, FORD).changed(split="cv", folds=5)}),
    ]


DESIGNS: dict[str, Callable[[Study], list[Experiment]]] = {
    "driving": driving,
    "road": road,
    "ucr": ucr,
}


def _balancing(base: Study) -> Study:
    return base.changed(ratios=[BALANCE], classifiers=["cnn"])


def _sized(study: Study, task: str) -> Study:
    return study.changed(options=_QUICK[task]) if study.profile == "quick" else study
