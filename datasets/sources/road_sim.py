"""A quarter-car model ridden over potholes, speed bumps and rough road."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from augbench.datasets.dataset import Dataset
from augbench.datasets.source import Locations, Source
from augbench.datasets.sources.published import IMU_CHANNELS
from augbench.datasets.sources.setiawan import PAPER_WINDOWS, RATE_HZ, ROAD_CLASSES
from augbench.datasets.windowing import Layout, Recording, cut

Signal = NDArray[np.float64]

_POTHOLE, _BUMP, _ROUGH = 1, 2, 3
# An event of 10(k - 1) rows that starts off the windows' grid labels exactly k windows. So these
# (class, rows) and the routes' lengths give the road paper's 2695, 189, 96 and 199 windows.
_EVENTS = [(_POTHOLE, 20)] * 63 + [(_BUMP, 30)] * 24 + [(_ROUGH, 90)] * 19 + [(_ROUGH, 80)]
_WINDOWS_BY_ROUTE = [318] * 9 + [317]
_OVERSAMPLING = 4  # the wheel hops faster than the phone samples
_GRAVITY = 9.81


class RoadSim(Source):
    """Simulated rides with the road paper's six channels and class sizes."""

    name = "road-sim"
    suites = ("road",)

    def load(self, locations: Locations) -> Dataset:
        return simulate_road()


def simulate_road(seed: int = 0) -> Dataset:
    """Ten routes, each with its own vehicle, speed, surface and phone mount."""
    rng = np.random.default_rng(seed)
    recordings = []
    for route, windows in enumerate(_WINDOWS_BY_ROUTE):
        rows = PAPER_WINDOWS.length + PAPER_WINDOWS.stride * (windows - 1)
        events = rng.permutation(_EVENTS[route :: len(_WINDOWS_BY_ROUTE)])
        recordings.append(_ride(rows, events, route, rng))
    layout = Layout(RoadSim.name, ROAD_CLASSES, IMU_CHANNELS, RATE_HZ, "route")
    return replace(
        cut(recordings, PAPER_WINDOWS, layout),
        simulated=True,
        credit="Simulated by augbench with a quarter-car model.",
        notes=("Simulated: a verdict here says nothing certain about real roads.",),
    )


def _ride(rows: int, events: NDArray[np.int64], route: int, rng: np.random.Generator) -> Recording:
    steps, rate = rows * _OVERSAMPLING, RATE_HZ * _OVERSAMPLING
    speed = rng.uniform(25, 50) / 3.6
    texture = rng.uniform(0.15e-3, 0.4e-3) * np.exp(0.35 * _drift(steps, 2 * rate, rng))
    labels, obstacles = np.zeros(rows, np.int64), np.zeros(steps)
    slot = rows // len(events) // 10
    for index, (label, length) in enumerate(events):
        first = 10 * (index * slot + rng.integers(5, slot - 14)) + rng.integers(1, 10)
        labels[first : first + length] = label
        span = slice(first * _OVERSAMPLING, (first + length) * _OVERSAMPLING)
        if label == _ROUGH:
            texture[span] *= rng.uniform(3.5, 8)
        else:
            _add_obstacle(obstacles[span], label, rate / speed, rng)
    # Joints and patches that nobody would label, but that feel like small potholes.
    for first in rng.integers(0, steps - 80, 12):
        patch = np.zeros(80)
        _add_obstacle(patch, _POTHOLE, rate / speed, rng)
        obstacles[first : first + 80] += rng.uniform(-0.4, 0.4) * patch

    # A random walk in height has the spectrum of real roads.
    walk = np.cumsum(texture * np.sqrt(speed / 10) * rng.standard_normal(steps))
    road = walk - np.linspace(walk[0], walk[-1], steps) + obstacles
    readings = _phone(road, speed, rate, rng)
    return Recording(readings.reshape(rows, _OVERSAMPLING, 6).mean(axis=1), labels, route)


def _add_obstacle(
    heights: Signal, label: int, steps_per_metre: float, rng: np.random.Generator
) -> None:
    if label == _POTHOLE:
        height, metres = -rng.uniform(0.008, 0.04), rng.uniform(0.3, 0.9)
    else:
        # Riders slow down for a bump, which stretches it in time.
        height, metres = rng.uniform(0.015, 0.05), rng.uniform(0.6, 1.2) * rng.uniform(1, 2.2)
    width = int(np.clip(metres * steps_per_metre, 4, len(heights) - 16))
    first = rng.integers(4, 16)
    heights[first : first + width] += height * np.hanning(width)


def _phone(road: Signal, speed: float, rate: float, rng: np.random.Generator) -> Signal:
    """Acceleration and turn rate at a phone on the handlebar, as (steps, 6)."""
    steps = len(road)
    s = 2j * np.pi * np.fft.rfftfreq(steps, 1 / rate)
    body_kg, wheel_kg = rng.uniform(70, 110), rng.uniform(10, 14)
    suspension = rng.uniform(9e3, 15e3) + rng.uniform(600, 1000) * s
    tyre = rng.uniform(110e3, 150e3)
    body, wheel = body_kg * s**2 + suspension, wheel_kg * s**2 + suspension + tyre
    # The model is linear, so its response is exact in the frequency domain.
    front = np.fft.rfft(road) * tyre * suspension / (body * wheel - suspension**2)
    wheelbase = 1.3
    rear = front * np.exp(-s * wheelbase / speed)
    heave = np.fft.irfft(s**2 * (0.8 * front + 0.2 * rear), steps)
    pitching = s * (front - rear) / wheelbase
    surge, pitch_rate = np.fft.irfft([0.5 * s * pitching, pitching], steps)

    sway = 0.25 * _drift(steps, rate / 4, rng)  # how far off centre the wheel meets the road
    steering = 0.12 * _drift(steps, rate, rng)
    acceleration = np.column_stack(
        [surge + 0.5 * _drift(steps, rate, rng), sway * heave, heave + _GRAVITY]
    )
    turning = np.column_stack(
        [sway * pitch_rate + 0.08 * _drift(steps, rate / 3, rng), pitch_rate, steering]
    )
    engine = np.sin(2 * np.pi * np.cumsum(31 + 4 * _drift(steps, rate, rng)) / rate)
    acceleration += np.outer(engine, rng.uniform(0.5, 2, 3))
    tilt = np.cross(np.eye(3), rng.normal([0, 0.5, 0], 0.15)) / 2
    mount = np.linalg.solve(np.eye(3) - tilt, np.eye(3) + tilt)  # the Cayley map to a rotation
    noise = rng.standard_normal((steps, 6)) * np.repeat([0.8, 0.06], 3)
    return np.hstack([acceleration @ mount, turning @ mount]) + noise


def _drift(steps: int, period: float, rng: np.random.Generator) -> Signal:
    """Noise of about unit size that changes over `period` steps."""
    knots = rng.standard_normal(int(steps / period) + 2)
    return np.interp(np.arange(steps) / period, np.arange(len(knots)), knots)
