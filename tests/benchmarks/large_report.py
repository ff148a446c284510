"""Time and size of a report at the archive's scale, and at the default study's.

    python tests/benchmarks/large_report.py [FOLDER]

Exits 1 if the large one takes over 60 s or its report.html is over 20 MB.
"""

import sys
import tempfile
import time
from pathlib import Path

from augbench.reports.write import write_reports

sys.path.insert(0, str(Path(__file__).parents[1] / "reports"))
import invented

MOST_SECONDS, MOST_MEGABYTES = 60, 20
SIZES = {
    "default": (16, 8, ("0.5", "1", "balance"), 1),
    "large": (128, 20, ("0.5", "1", "2", "balance"), 2),
}


def invent(datasets, methods, ratios, repeats):
    """With quality measures and example rows for every method, and two generators' curves."""
    names = ["none", *invented.CONTROLS[:1], "rcgan", "unrolled-gan"]
    names += [f"method-{number}" for number in range(methods + 1 - len(names))]
    skills = {name: 1.5 + 0.1 * (index % 5 - 2) * bool(index) for index, name in enumerate(names)}
    facts = [
        invented.dataset(
            f"dataset-{number}",
            cases=200 + 100 * (number % 19),
            classes=tuple(f"class-{label}" for label in range((2, 2, 3, 2, 5, 4, 12)[number % 7])),
            repeats=repeats,
        )
        for number in range(datasets)
    ]
    return invented.study(
        facts,
        [cell for one in facts for cell in invented.cells(one, skills, ratios)],
        quality=tuple(
            q for one in facts for name in names[1:] for q in invented.quality(one, name)
        ),
        fits=tuple(fit for one in facts for name in names[2:4] for fit in invented.fits(one, name)),
    )


def measure(size, out):
    """Wall seconds, CPU seconds and megabytes of report.html."""
    results = invent(*SIZES[size])
    wall, cpu = time.perf_counter(), time.process_time()
    write_reports(results, out)
    seconds = time.perf_counter() - wall, time.process_time() - cpu
    return *seconds, (out / "report.html").stat().st_size / 1e6


def rows():
    """The report has no peer to race, so its baseline is its limit."""
    with tempfile.TemporaryDirectory() as out:
        seconds = measure("large", Path(out))[0]
    return [("report, 128 × 20 × 4 × 10, against its limit", float(MOST_SECONDS), seconds)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if len(sys.argv) > 1 else scratch)
        for size, (datasets, methods, ratios, repeats) in SIZES.items():
            wall, cpu, megabytes = measure(size, folder / size)
            print(
                f"{datasets} datasets × {methods} methods × {len(ratios)} ratios × {5 * repeats} "
                f"folds: {wall:.1f} s ({cpu:.1f} s of CPU), report.html {megabytes:.1f} MB"
            )
    sys.exit(wall > MOST_SECONDS or megabytes > MOST_MEGABYTES)
