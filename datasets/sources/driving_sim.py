"""Drivers of two styles on one circuit, from a point-mass car on a sprung body."""

import numpy as np
from numpy.typing import NDArray

from augbench.datasets.dataset import Dataset
from augbench.datasets.source import Locations, Source
from augbench.datasets.sources import trips

Signal = NDArray[np.float64]

_DRIVERS, _TRIPS = 40, 238
_STEP_SECONDS = 0.1
# Metres and radius of each stretch: positive turns left, and 0 is straight.
_CIRCUIT = (
    (180, 0), (95, 60), (120, 0), (70, -45), (60, 0), (125, 40), (220, 0), (140, -120),
    (80, 0), (110, 50), (150, 0), (95, 90), (200, 0), (90, -55), (100, 0), (205, 73),
)  # fmt: skip
# How much harder a driver pushes when asked to be aggressive, against spreads of 0.8 between
# drivers and 0.6 between trips. It sets the difficulty, near the driving paper's AUROC of 0.82.
_AGGRESSION = 1.7


class DrivingSim(Source):
    """Simulated one-minute trips, normal or aggressive, like the driving paper's."""

    name = "driving-sim"
    suites = ("driving",)

    def load(self, locations: Locations) -> Dataset:
        return simulate_driving()


def simulate_driving(seed: int = 0) -> Dataset:
    """238 trips by 40 drivers, each with their own car, temper and habits."""
    rng = np.random.default_rng(seed)
    driver, y = np.arange(_TRIPS) // 6, np.arange(_TRIPS) % 2
    push = _AGGRESSION * y + rng.normal(0, 0.8, _DRIVERS)[driver] + rng.normal(0, 0.6, _TRIPS)
    values = _drive(push, driver, rng)
    smooth = trips.preprocess(np.arange(len(values), dtype=np.float64) * _STEP_SECONDS, values)
    return Dataset(
        name=DrivingSim.name,
        X=np.ascontiguousarray(smooth[: trips.MINUTE].transpose(2, 1, 0), np.float32),
        y=y,
        classes=trips.CLASSES,
        channels=trips.CHANNELS,
        groups=driver,
        group_kind="driver",
        rate_hz=1.0,
        simulated=True,
        credit="Simulated by augbench with a vehicle model.",
        notes=(
            "Simulated: a verdict here says nothing certain about real drivers.",
            "The first minute of each trip, at 1 Hz, with a moving average of ten samples.",
        ),
    )


def _drive(push: Signal, driver: NDArray[np.int64], rng: np.random.Generator) -> Signal:
    """The five channels of every trip, as (steps, channels, trips)."""

    def trait(usual: float, per_push: float) -> Signal:
        habit = rng.normal(0, 0.06, _DRIVERS)[driver] + rng.normal(0, 0.04, _TRIPS)
        return usual * np.exp(per_push * push + habit)

    top_speed, cornering = trait(19, 0.07), trait(2.8, 0.12)
    throttle, braking = trait(1.7, 0.12), trait(2.2, 0.12)
    restlessness = trait(1, 0.1)
    pitch_per_g, roll_per_g = trait(0.04, 0), trait(0.08, 0)

    lengths, radii = np.array(_CIRCUIT, float).T
    bends = np.divide(1, radii, out=np.zeros_like(radii), where=radii != 0)
    curvature = np.convolve(np.repeat(bends, lengths.astype(int)), np.ones(21) / 21, "same")
    # The fastest speed at each metre from which the driver can still brake for what lies ahead.
    limit = np.minimum(top_speed**2, cornering / np.maximum(np.abs(curvature), 1e-6)[:, None])
    braked = 2 * braking * np.arange(len(curvature))[:, None]
    limit = np.sqrt(np.minimum.accumulate((limit + braked)[::-1])[::-1] - braked)

    position, speed = rng.uniform(0, 30, _TRIPS), rng.uniform(0, 4, _TRIPS)
    forward, yaw, pitch, roll, pedal, steering = np.zeros((6, _TRIPS))
    rows = []
    for _ in range(round(trips.MINUTE / _STEP_SECONDS)):
        metre = position.astype(int) % len(curvature)
        pedal = 0.98 * pedal + 0.2 * rng.standard_normal(_TRIPS)
        steering = 0.9 * steering + 0.44 * rng.standard_normal(_TRIPS)
        wanted = limit[metre, np.arange(_TRIPS)] * (1 + 0.08 * restlessness * pedal)
        forward = forward + 0.3 * (np.clip(wanted - speed, -1.3 * braking, throttle) - forward)
        speed = np.maximum(speed + forward * _STEP_SECONDS, 0)
        position = position + speed * _STEP_SECONDS
        turn_rate = speed * (curvature[metre] + 0.001 * restlessness * steering)
        yaw = yaw + turn_rate * _STEP_SECONDS
        sideways = speed * turn_rate
        pitch = pitch + 0.4 * (-pitch_per_g * forward / 9.81 - pitch)
        roll = roll + 0.4 * (roll_per_g * sideways / 9.81 - roll)
        rows.append([forward, sideways, pitch, yaw, roll])
    sensor_noise = np.array([0.15, 0.15, 0.002, 0.01, 0.002])[:, None]
    return np.array(rows) + sensor_noise * rng.standard_normal((len(rows), 5, _TRIPS))
