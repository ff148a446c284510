"""Prints each speed goal as a ratio, both sides measured in this run.

python tests/benchmarks/run.py [NAME]...
"""

import json
import subprocess
import sys
from pathlib import Path

BENCHMARKS = ("generators", "table_two", "minirocket", "whole_study", "classical", "harness_cost")
# A process for each, so that one's thread settings and caches don't reach the next.
CALL = "import json, {name}; print(json.dumps({name}.rows()))"

if __name__ == "__main__":
    print("| Job | Baseline (s) | Ours (s) | Ratio |\n|---|---|---|---|")
    for name in sys.argv[1:] or BENCHMARKS:
        command = [sys.executable, "-c", CALL.format(name=name)]
        printed = subprocess.check_output(command, cwd=Path(__file__).parent, text=True)
        for job, baseline, ours in json.loads(printed.splitlines()[-1]):
            print(f"| {job} | {baseline:.3g} | {ours:.3g} | {baseline / ours:.1f}× |", flush=True)
