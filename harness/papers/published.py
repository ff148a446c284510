"""What the two papers state. Nothing here is ours, and no result is made from it."""

from collections.abc import Mapping
from typing import Any

from augbench.harness.papers.designs import CHAIN, CINC, FORD, SONY

DRIVING_PAPER = (
    "Data Augmentation of IMU Signals and Evaluation via a Semi-Supervised Classification of "
    "Driving Behavior"
)
ROAD_PAPER = (
    "A Machine Learning Framework for Balancing Training Sets of Sensor Sequential Data Streams"
)

# The driving paper's Table I, and the road paper's §4.1, §4.3 and §4.4.
SETTINGS: dict[str, dict[str, str]] = {
    "rcgan": {
        "iterations": "300000 (5,000 epochs of 60 trips)",
        "batch_size": "1",
        "hidden": "100",
        "latent": "25",
        "generator_rate": "0.001",
        "discriminator_rate": "0.001 (one rate is given for both)",
        "smoothing": "0.1",
        "peepholes": "in its equations, but not in the code that it builds on",
    },
    "feature-mlp": {
        "hidden": "[100, 50, 100]",
        "rates": "[0.001, 0.01, 0.1]",
        "epochs": "[100, 200, 500]",
        "activations": "[tanh, maxout, rectifier]",
        "autoencoder_epochs": "100",
    },
    "noised": {"ratio": "0.1", "distribution": "uniform"},
    "unrolled-gan": {
        "iterations": "10000",
        "unrolling_steps": "10",
        "latent": "100",
        "generator_widths": "512 first; the rest are in its Fig. 9",
        "generator_rate": "0.0005",
        "discriminator_rate": "0.0001",
    },
    "cnn": {"learning_rate": "0.01"},
}
SETTING_COLUMNS = ("Part", "Setting", "The paper's text", "This run")

DRIVING_RUNS = 200
DRIVING_SHARE_OF_RUNS = "79%"
DRIVING_BASELINE = 0.823
# AUROC at each ratio, in one run that beat its baseline.
TABLE_II = {
    "R+F/R+F": (0.858, 0.851, 0.805),
    "R/F": (0.846, 0.774, 0.845),
    "F/R": (0.799, 0.858, 0.851),
    "R+F/R": (0.851, 0.832, 0.844),
    "F/F": (0.776, 0.846, 0.833),
    "R/R+F": (0.841, 0.851, 0.813),
    "F/R+F": (0.841, 0.805, 0.805),
    "R+F/F": (0.849, 0.805, 0.841),
}
# The runs that beat the baseline at each ratio; then the mean and deviation of their AUROC.
TABLE_III = {
    "R+F/R+F": ((21, 14, 14), 0.834, 0.009),
    "R/F": ((76, 76, 86), 0.843, 0.007),
    "F/R": ((3, 1, 2), 0.833, 0.004),
    "R+F/R": ((24, 14, 15), 0.833, 0.008),
    "F/F": ((0, 1, 0), 0.830, None),
    "R/R+F": ((106, 101, 104), 0.840, 0.008),
    "F/R+F": ((2, 0, 1), 0.835, 0.003),
    "R+F/F": ((12, 26, 17), 0.835, 0.009),
}

# Macro-F1 without and with the GAN's rows, and the p of a test that is not named.
ROAD_GAIN = ("0.69", "0.72", "0.007")
ROAD_CLASS_GAINS = "13 of 20"  # folds × classes, in recall and in precision alike
ROAD_CHECKPOINTS = {"pothole": 6000, "speed bump": 4000, "rough": 4000}
CROWD_ANOMALY_RECALL = "nearly 0.70"
# What §6.1 says of Fig. 16, for flat road, potholes, speed bumps and rough road.
FIGURE_16 = {
    "noise": (None, "falls", "falls", "falls"),
    "time-stretch": (None, "rises", "falls", "falls"),
    "downsample": (None, None, "recall falls", None),
    CHAIN: ("does not rise", "rises", "rises", "rises"),
}

UCR_GAINS = {
    SONY: ("0.66", "0.69", None),
    CINC: ("0.92", "0.94", None),
    FORD: ("0.945", "0.950", "0.16"),
}
# Tables 2 and 3: for each class, without and with the GAN's rows.
UCR_CLASSES: dict[str, dict[str, tuple[tuple[float, float], ...]]] = {
    SONY: {
        "precision": ((0.90, 0.89), (0.57, 0.59)),
        "recall": ((0.48, 0.52), (0.93, 0.91)),
        "F1": ((0.62, 0.66), (0.71, 0.72)),
    },
    CINC: {
        "precision": ((1.00, 1.00), (0.98, 1.00), (0.99, 0.98), (0.78, 0.82)),
        "recall": ((0.72, 0.78), (0.99, 0.98), (0.99, 1.00), (1.00, 1.00)),
        "F1": ((0.83, 0.87), (0.99, 0.99), (0.99, 0.99), (0.88, 0.90)),
    },
}
FORD_FOLD = {"Training": (2022, 1915), "Test": (505, 479)}  # Table 4, by class


def beside_stated(options: Mapping[str, Mapping[str, Any]]) -> list[list[str]]:
    """Rows of `SETTING_COLUMNS`, for the plugins that a paper describes."""
    return [
        [name, option, stated.get(option, "not given"), str(value).replace("'", "")]
        for name, stated in SETTINGS.items()
        for option, value in options.get(name, {}).items()
    ]
