"""What a machine can tell of itself, without Ray."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import psutil
import yaml

import augbench.datasets
import augbench.harness
import augbench.methods

# `ray up` writes this on the head, and `ray down` leaves it there.
LAUNCH_FILE = "~/ray_bootstrap_config.yaml"


@dataclass(frozen=True)
class Launch:
    """A running cluster that `ray up` started."""

    address: str
    most: dict[str, float]  # the resources that it may grow to, where its node types declare them
    listed_workers: int  # one's own machines, which declare nothing until they join


def launch() -> Launch | None:
    """The cluster that this machine is the head of."""
    file = Path(LAUNCH_FILE).expanduser()
    address = _autoscaler_address(file) if file.is_file() else None
    if address is None:
        return None
    config = yaml.safe_load(file.read_bytes())
    kinds = config["available_node_types"].values()
    most = {
        resource: sum(kind["resources"].get(resource, 0) * kind["max_workers"] for kind in kinds)
        for resource in ("CPU", "GPU")
    }
    own = config["provider"]["type"] == "local"
    return Launch(address, most, sum(kind["min_workers"] for kind in kinds) if own else 0)


def source_digest() -> str:
    """Of the installed code that trials run."""
    packages = (augbench.datasets, augbench.harness, augbench.methods)
    files = (file for package in packages for file in Path(package.__path__[0]).rglob("*.py"))
    return hashlib.sha256(b"".join(sorted(file.read_bytes() for file in files))).hexdigest()


def _autoscaler_address(file: Path) -> str | None:
    for process in psutil.process_iter(["cmdline"]):
        flags = dict(word.partition("=")[::2] for word in process.info["cmdline"] or ())
        ours = flags.get("--autoscaling-config") in (LAUNCH_FILE, str(file))
        if ours and "--gcs-address" in flags:
            return flags["--gcs-address"]
    return None
