"""The autoscaler on the node types of cluster.yaml, with pretend machines and declared GPUs."""

import json

import pytest
import yaml

from .hosts import CHECKOUT, finish
from .probing import diary, while_running, write_study

HEAD_ID = "f" * 51 + "0" * 5
# What `ray up` exports on a head, and what Ray's provider of pretend machines needs.
HEAD_SETTINGS = {
    "RAY_enable_autoscaler_v2": "1",
    "RAY_CLOUD_INSTANCE_ID": HEAD_ID,
    "RAY_NODE_TYPE_NAME": "ray.head.default",
    "RAY_OVERRIDE_NODE_ID_FOR_TESTING": HEAD_ID,
    "RAY_FAKE_CLUSTER": "1",
    "AUTOSCALER_UPDATE_INTERVAL_S": "1",
    "RAY_AUTH_TOKEN": "c0ffee" * 8,
}


@pytest.fixture(scope="module")
def head(network):
    from ray.autoscaler._private.util import prepare_config

    host = network.add("head")
    config = prepare_config(yaml.safe_load((CHECKOUT / "cluster.yaml").read_text()))
    kinds = config["available_node_types"]
    kinds["cpu"]["resources"]["CPU"] = 1
    kinds["cpu"]["max_workers"] = kinds["gpu"]["max_workers"] = 1
    kinds["ray.head.default"] = kinds.pop(config["head_node_type"])
    config |= {
        "head_node_type": "ray.head.default",
        "file_mounts": {},
        "provider": {
            "type": "external",
            "module": "ray.autoscaler._private.fake_multi_node.node_provider.FakeMultiNodeProvider",
            "head_node_id": HEAD_ID,
            "launch_multiple": True,
            "use_node_id_as_ip": True,
            "disable_node_updaters": True,
            "disable_launch_config_check": True,
        },
    }
    (host.home / "ray_bootstrap_config.yaml").write_text(json.dumps(config))
    host.environment |= HEAD_SETTINGS
    host.run(config["head_start_ray_commands"][-1] + """ --resources='{"TPU":0}'""")
    return host


def test_an_empty_cluster_grows_and_each_trial_gets_its_kind_of_node(head):
    methods = ["neural-walk", "long-neural-walk", "walk"]
    write_study(head, methods=methods, gpu_share=0.5)
    for method in methods:
        (head.home / f"hold-{method}").touch()

    def names(*events):
        return [entry["name"] for entry in diary(head, *events)]

    run = head.start("bench run study.yaml")
    while_running(run, lambda: len(names("held")) == 3, "two GPU shares and a CPU to be busy")
    assert sorted(names("held")) == ["long-neural-walk", "long-neural-walk", "walk"]

    # With the CPU stuck, the GPU's queue moves; and with the GPU stuck, the CPU's does.
    (head.home / "hold-long-neural-walk").unlink()
    while_running(run, lambda: "neural-walk" in names("held"), "the shorter neural fits")
    assert "walk" not in names("ended")
    (head.home / "hold-walk").unlink()
    while_running(run, lambda: names("ended").count("centroid") >= 6, "the classical trials")
    assert "neural-walk" not in names("ended")
    (head.home / "hold-neural-walk").unlink()

    assert "has 0 CPUs and 0 GPUs, and may grow to 1 CPUs and 1 GPUs" in finish(run)
    for entry in diary(head, "ended"):
        wanted = ({"GPU": 0.5}, "0") if "neural" in entry["name"] else ({"CPU": 1}, "")
        assert (entry["resources"], entry["gpus"], entry["threads"]) == (*wanted, "1")
