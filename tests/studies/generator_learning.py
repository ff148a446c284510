"""Evidence that the generators learn, on the first fold of each dataset's default split.

    python tests/studies/generator_learning.py DATA_DIR quick DATASET [METHOD]...
    python tests/studies/generator_learning.py DATA_DIR driving [OPTION=VALUE]...
    python tests/studies/generator_learning.py DATA_DIR road [OPTION=VALUE]...

"Untrained" is the same generator after one update: what its scaling alone gives.
"""

import sys
from pathlib import Path

import numpy as np
import yaml
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from augbench.datasets.catalog import builtin_sources, load_dataset
from augbench.datasets.reading import Reading
from augbench.datasets.source import Locations
from augbench.datasets.splits import inner_groups, make_split
from augbench.methods.augmenters.diffusion import Diffusion
from augbench.methods.augmenters.rcgan import RCGAN
from augbench.methods.augmenters.unrolled_gan import UnrolledGAN
from augbench.methods.augmenters.vae import VAE
from augbench.methods.cases import Cases
from augbench.methods.classifiers.cnn import Cnn
from augbench.methods.classifiers.feature_mlp import FeatureMlp
from augbench.methods.classifiers.minirocket import MiniRocket
from augbench.methods.quality import assess
from augbench.methods.recipe import Noised, Recipe

ROWS = 200  # drawn of each class
DRIVING = {"iterations": 12_000}
ROAD = {
    "iterations": 5000,
    "batch_size": 16,
    "unrolling_steps": 2,
    "latent": 32,
    "generator_widths": (256, 64, 32),
    "discriminator_widths": (32, 64, 64),
    "generator_rate": 0.001,
    "discriminator_rate": 0.0003,
}


def first_fold(folder, name):
    data = load_dataset(
        name, Locations.from_environment(Path(folder)), builtin_sources(), Reading()
    )
    fold = make_split(data).folds[0]
    cases = Cases.real(data.X, data.y, inner_groups(data), len(data.classes))
    return cases.take(fold.train), cases.take(fold.test)


def drawn(recipe, real, wanted, seed=0):
    """The rows, and each fit's chosen checkpoint with its MMD."""
    states = {part: recipe.fit(real, part, seed) for part in recipe.parts(wanted)}
    chosen = []
    for state in states.values():
        at = state["chosen_iteration"]
        chosen.append(f"{at} (MMD {state['curve/mmd'][state['curve/iteration'] == at][0]:.3f})")
    return recipe.sample(real, states, wanted, seed=1).cases, chosen


def untrained(augmenter):
    return augmenter.model_copy(update={"iterations": 1})


def quick(folder, name, *methods):
    """Every class's rows in the `quick` profile, and MiniRocket trained on them alone."""
    real, test = first_fold(folder, name)
    classifier = MiniRocket(**MiniRocket.profiles["quick"])
    learner, wanted = classifier.learner(real, 0), np.full(real.n_classes, ROWS)

    def accuracy(scorer):
        return f"{balanced_accuracy_score(test.y, scorer(test.X).argmax(1)):.2f}"

    def alone(rows):
        return accuracy(classifier.learner(Cases.real(rows.X, rows.y), 0).baseline)

    print(f"{name}: balanced accuracy {accuracy(learner.baseline)}, chance 1/{len(wanted)}")
    for kind in (RCGAN, UnrolledGAN, VAE, Diffusion):
        if kind.name in (methods or [kind.name]):
            augmenter = kind(**kind.profiles["quick"])
            rows, before = (
                drawn(Recipe(a), real, wanted)[0] for a in (augmenter, untrained(augmenter))
            )
            flags = [found.flags for found in assess(real, rows, test, learner, 0).values()]
            print(f"  {kind.name}: {alone(rows)}, untrained {alone(before)}; {flags}", flush=True)


def driving(folder, *settings):
    """RCGAN on 60 balanced trips of `driving-sim`; the paper's classifier on held-out drivers."""
    train, test = first_fold(folder, "driving-sim")
    order = np.random.default_rng(0).permutation(len(train))
    labelled = np.concatenate([order[train.y[order] == label][:30] for label in (0, 1)])
    real, unlabelled = train.take(labelled), np.delete(train.X, labelled, 0)
    learners = [FeatureMlp().learner(real, seed, unlabelled) for seed in range(5)]

    def auroc(rows, learner):
        """The same rows train and validate, as in the paper's R/R and F/F."""
        return roc_auc_score(test.y, learner.fit(rows, rows)(test.X)[:, 1])

    def report(title, areas):
        print(f"{title}: AUROC {np.mean(areas):.3f}, from {np.round(areas, 2)}", flush=True)

    augmenter, wanted = RCGAN(**DRIVING | options(settings)), np.full(2, 45)
    report(f"real trips, tested on {len(test)}", [auroc(real, each) for each in learners])
    # An untrained generator's classes differ in a random direction, so one draw says little.
    draws = [drawn(Recipe(untrained(augmenter)), real, wanted, seed) for seed in range(5)]
    report(
        f"untrained {draws[0][1]}",
        [auroc(d[0], each) for d, each in zip(draws, learners, strict=True)],
    )
    for rate in (0.1, 0.001):
        generator = augmenter.model_copy(update={"discriminator_rate": rate})
        rows, chosen = drawn(Recipe(generator), real, wanted)
        report(f"D's rate {rate}, checkpoint {chosen}", [auroc(rows, each) for each in learners])


def road(folder, *settings):
    """The Unrolled GAN, with noised copies, on each minority class of `setiawan-2022`."""
    real, test = first_fold(folder, "setiawan-2022")
    base, augmenter = Cnn().learner(real, 0).baseline, UnrolledGAN(**ROAD | options(settings))
    learner = MiniRocket(**MiniRocket.profiles["quick"]).learner(real, 0)
    for label in np.argsort(real.class_counts)[:-1]:
        wanted = 1000 * (np.arange(real.n_classes) == label)
        before, _ = drawn(Recipe(untrained(augmenter), noised=Noised()), real, wanted)
        rows, chosen = drawn(Recipe(augmenter, noised=Noised()), real, wanted)
        pools = {"trained": rows, "untrained": before, "held-out": test.take(test.y == label)}
        accepted = {
            k: f"{(base(pool.X).argmax(1) == label).mean():.2f}" for k, pool in pools.items()
        }
        found = assess(real, rows, test, learner, 0)[label]
        measures = {name: round(value, 2) for name, value in found.measures.items()}
        print(f"class {label} ({real.class_counts[label]} rows), checkpoint {chosen}:")
        print(f"  the CNN accepts {accepted}\n  flags {found.flags}, {measures}", flush=True)


def options(settings):
    return {name: yaml.safe_load(value) for name, value in (s.split("=") for s in settings)}


if __name__ == "__main__":
    folder, study, *arguments = sys.argv[1:]
    {"quick": quick, "driving": driving, "road": road}[study](folder, *arguments)
