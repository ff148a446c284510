"""Every built-in method against the contract checks up to (500, 12, 500), then at (5000, 12, 2000).

At the larger size a method must either double the data or refuse at once. Needs about 4 GB.
Usage: method_sizes.py [NAME ...]. Methods have their `smoke` options.
"""

import importlib
import pkgutil
import sys
import time

from augbench.methods import augmenters
from augbench.methods.contract import SHAPES, check_plugin
from augbench.methods.method import Augmenter, Method
from augbench.methods.plugin import Unsuitable
from augbench.methods.probes import probe
from augbench.methods.recipe import Recipe


def builtin_methods():
    for found in pkgutil.iter_modules(augmenters.__path__, f"{augmenters.__name__}."):
        for item in vars(importlib.import_module(found.name)).values():
            if getattr(item, "__module__", "") == found.name and Method in getattr(
                item, "__mro__", ()
            ):
                yield item(**item.profiles.get("smoke", {}))


def doubled(augmenter, real):
    recipe, start = Recipe(augmenter), time.process_time()
    try:
        states = {part: recipe.fit(real, part, 0) for part in recipe.parts(real.class_counts)}
        outcome = f"{len(recipe.sample(real, states, real.class_counts, 0).cases)} rows"
    except Unsuitable as refusal:
        outcome = f"refused ({refusal})"
    return f"{outcome} in {time.process_time() - start:.2f} s"


if __name__ == "__main__":
    large, failed = probe((4000, 1000), 12, 2000), False
    for method in builtin_methods():
        if method.name in (sys.argv[1:] or [method.name]):
            problems = [f for f in check_plugin(method, (*SHAPES, (500, 12, 500))) if f.problem]
            failed |= bool(problems)
            size = doubled(method, large) if isinstance(method, Augmenter) else ""
            print(f"{method.name:15} {problems or 'passes'}  {size}", flush=True)
    sys.exit(failed)
