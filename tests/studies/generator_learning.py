"""Evidence that the generators learn, on the first fold of each dataset's default split.

    python tests/studies/generator_learning.py DATA_DIR quick [METHOD]...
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
DRIVING = {"iterations": 30_000}
ROAD = {
    "iterations": 5000,
    "batch_size": 16,
    "latent": 32,
    "generator_widths": (64, 32, 32),
    "discriminator_widths": (16, 16, 16),
    "generator_rate": 0.002,
    "discriminator_rate": 0.0005,
}


def first_fold(folder, name):
    data = load_dataset(
        name, Locations.from_environment(Path(folder)), builtin_sources(), Reading()
    )
    fold = make_split(data).folds[0]
    cases = Cases.real(data.X, data.y, inner_groups(data), len(data.classes))
    return cases.take(fold.train), cases.take(fold.test)


def drawn(recipe, real, wanted):
    states = {part: recipe.fit(real, part, seed=0) for part in recipe.parts(wanted)}
    chosen = [int(state["chosen_iteration"]) for state in states.values()]
    return recipe.sample(real, states, wanted, seed=1).cases, chosen


def untrained(augmenter):
    return augmenter.model_copy(update={"iterations": 1})


def quick(folder, *names):
    """Every class's rows in the `quick` profile, and MiniRocket trained on them alone."""
    classifier = MiniRocket(**MiniRocket.profiles["quick"])
    for name in ("SonyAIBORobotSurface1", "setiawan-2022", "ferreira-2017"):
        real, test = first_fold(folder, name)
        learner, wanted = classifier.learner(real, 0), np.full(real.n_classes, ROWS)

        def accuracy(train, test=test):
            scores = classifier.learner(train, 0).baseline(test.X)
            return f"{balanced_accuracy_score(test.y, scores.argmax(1)):.2f}"

        def alone(rows):
            return accuracy(Cases.real(rows.X, rows.y))

        print(f"{name}: balanced accuracy {accuracy(real)} from real rows, chance 1/{len(wanted)}")
        for kind in (RCGAN, UnrolledGAN, VAE, Diffusion):
            if kind.name in (names or [kind.name]):
                augmenter = kind(**kind.profiles["quick"])
                rows, _ = drawn(Recipe(augmenter), real, wanted)
                before, _ = drawn(Recipe(untrained(augmenter)), real, wanted)
                flags = [a.flags for a in assess(real, rows, test, learner, 0).values()]
                print(
                    f"  {kind.name}: {alone(rows)}, untrained {alone(before)}; flags {flags}",
                    flush=True,
                )


def driving(folder, *settings):
    """RCGAN on 60 balanced trips of `driving-sim`; the paper's classifier on held-out drivers."""
    train, test = first_fold(folder, "driving-sim")
    order = np.random.default_rng(0).permutation(len(train))
    labelled = np.concatenate([order[train.y[order] == label][:30] for label in (0, 1)])
    real, unlabelled = train.take(labelled), np.delete(train.X, labelled, 0)
    learners = [FeatureMlp().learner(real, seed, unlabelled) for seed in range(5)]

    def auroc(rows):
        """The same rows train and validate, as in the paper's R/R and F/F."""
        return np.mean(
            [roc_auc_score(test.y, each.fit(rows, rows)(test.X)[:, 1]) for each in learners]
        )

    baseline, augmenter = auroc(real), RCGAN(**DRIVING | options(settings))
    print(f"real trips: AUROC {baseline:.3f} on {len(test)} trips")
    for title, generator in (("untrained", untrained(augmenter)), ("trained", augmenter)):
        rows, chosen = drawn(Recipe(generator), real, np.full(2, 45))
        area = auroc(rows)
        print(
            f"{title}: AUROC {area:.3f}, {area / baseline:.2f} of real; checkpoint {chosen}",
            flush=True,
        )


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
