"""The three budgets. Each plugin says what a profile sets its own options to."""

PROFILES = {
    "smoke": (
        "A check that everything runs: few datasets, tiny networks and a handful of iterations. "
        "Its generators have not had time to learn."
    ),
    "quick": (
        "Sized for a laptop: narrower networks, fewer iterations at higher learning rates, and "
        "fewer MiniRocket features than in the papers. Trained generators run on one dataset of "
        "each suite, and on every dataset asked for by name."
    ),
    "paper": "The papers' network sizes and iterations, with every method on every dataset.",
}
