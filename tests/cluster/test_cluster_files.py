"""The cluster files, as Ray reads them once it has filled in its defaults. Nothing is started."""

import json
import re
import tomllib

import pytest
import yaml

from .hosts import CHECKOUT

FILES = ("cluster.yaml", "docs/own-machines.yaml")


def read(name):
    return yaml.safe_load((CHECKOUT / name).read_text())


def prepared(name):
    from ray.autoscaler._private.util import prepare_config, validate_config

    config = prepare_config(read(name))
    validate_config(config)
    return config


@pytest.mark.parametrize("name", FILES)
def test_no_unsafe_or_stale_default_is_left(name):
    config = prepared(name)
    assert config["auth_mode"] == "token"
    for default in ("0.0.0.0", "ray-wheels/latest", "anaconda"):
        assert default not in json.dumps(config)
    for flag in ("--num-cpus=0", "--include-dashboard=false", "--disable-usage-stats"):
        assert flag in config["head_start_ray_commands"][-1].split()
    for role in ("head", "worker"):
        (command,) = config[f"{role}_setup_commands"]
        assert "scripts/install-node.sh" in command


@pytest.mark.parametrize("name", FILES)
def test_the_mounts_hold_what_an_install_needs_and_no_more(name):
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    needed = {*project["tool"]["setuptools"]["package-dir"].values(), project["project"]["readme"]}
    needed |= {"pyproject.toml", "constraints.txt", "scripts"}
    assert read(name)["file_mounts"] == {f"~/.augbench/source/{path}": path for path in needed}
    assert all((CHECKOUT / path).exists() for path in needed)


def test_aws_nodes_take_their_image_firewall_and_role_from_the_stack():
    config = prepared("cluster.yaml")
    stack = {
        name: item["Properties"] for name, item in read("docs/aws-stack.yaml")["Resources"].items()
    }
    assert config["provider"]["cache_stopped_nodes"] is False
    assert stack["Template"]["LaunchTemplateData"].keys() == {"ImageId", "SecurityGroupIds"}
    role = {"Name": stack["HeadProfile"]["InstanceProfileName"]}
    for name, kind in config["available_node_types"].items():
        node, head = kind["node_config"], name == config["head_node_type"]
        assert (
            node["LaunchTemplate"]["LaunchTemplateName"] == stack["Template"]["LaunchTemplateName"]
        )
        assert node.get("IamInstanceProfile") == (role if head else None)
        assert node.get("InstanceMarketOptions") == (None if head else {"MarketType": "spot"})
    tags = re.findall(r'Tag/ray-cluster-name": "(.*?)"', json.dumps(stack["HeadRole"]))
    assert set(tags) == {config["cluster_name"]}


def test_only_ssh_is_open_and_never_to_the_world():
    stack = read("docs/aws-stack.yaml")
    (rule,) = stack["Resources"]["Firewall"]["Properties"]["SecurityGroupIngress"]
    assert (rule["FromPort"], rule["ToPort"], rule["CidrIp"]) == (22, 22, {"Ref": "SshFrom"})
    source = stack["Parameters"]["SshFrom"]
    assert "Default" not in source
    assert re.fullmatch(source["AllowedPattern"], "203.0.113.7/32")
    assert not re.fullmatch(source["AllowedPattern"], "0.0.0.0/0")
