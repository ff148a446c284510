"""The device check's comparisons, with the CPU standing in for the GPU."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from augbench.methods import device_check
from augbench.methods.augmenters.rcgan import RCGAN
from augbench.methods.classifiers.cnn import Cnn
from augbench.methods.networks import dcnn
from augbench.methods.networks.recurrent import TracedRecurrent


def only(monkeypatch, kind):
    monkeypatch.setattr(device_check, "neural_plugins", lambda: [kind(**kind.profiles["smoke"])])


def test_the_gpus_kernels_agree_with_the_cpus_for_every_neural_plugin(capsys):
    assert device_check.check("cpu")
    names = {line.split()[0] for line in capsys.readouterr().out.splitlines()}
    assert names == {"rcgan", "unrolled-gan", "vae", "diffusion", "cnn"}


@pytest.mark.parametrize("fault", [lambda g: g.roll(1, 0), lambda g: g * torch.nan])
def test_a_wrong_gradient_is_caught(monkeypatch, capsys, fault):
    only(monkeypatch, RCGAN)
    right = TracedRecurrent.inputs_gradient
    monkeypatch.setattr(TracedRecurrent, "inputs_gradient", lambda *args: fault(right(*args)))
    assert not device_check.check("cpu")
    assert "DIFFERS" in capsys.readouterr().out


def test_a_classifier_that_trains_differently_is_caught(monkeypatch):
    only(monkeypatch, Cnn)
    right, other = dcnn.weighted_passes, np.random.default_rng(0)
    monkeypatch.setattr(dcnn, "weighted_passes", lambda weights, n, _: right(weights, n, other))
    assert not device_check.check("cpu")


def test_without_a_gpu_it_says_so_and_it_needs_neither_ray_nor_sktime():
    script = """
import sys
sys.modules["ray"] = sys.modules["sktime"] = None
from augbench.methods import device_check
assert list(device_check.neural_plugins())
sys.exit(device_check.main())
"""
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    run = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert run.returncode == 2
    assert b"no CUDA device" in run.stderr
