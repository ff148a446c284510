"""MiniRocket's inner loops: at how many steps each kernel's output exceeds each of its biases.

Rows are convolved side by side, which keeps the vector units full however short the series.
Outputs and biases are a third of their true size: three heavy taps, less a third of all nine.
"""

from functools import reduce
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from augbench.methods.kernels.compiling import kernel
from augbench.methods.kernels.lanes import (
    FLOAT,
    INT32,
    INT64,
    LANES,
    Array,
    Intrinsic,
    aligned,
    arrays_of,
    intrinsic,
    spread,
)

TAPS = 9
HEAVY_TAPS = np.array(list(combinations(range(TAPS), 3)))
KERNELS = len(HEAVY_TAPS)
# Steps whose outputs are held in registers, and steps whose inputs stay in the fastest cache.
HELD, SPAN = 8, 32

Integers = NDArray[np.int64]
Floats = NDArray[np.float32]

_VECTOR = ir.VectorType(FLOAT, LANES)
_WHOLE = ir.VectorType(ir.IntType(1), LANES)(1)


class Bank(NamedTuple):
    """A transform's kernels. `channels` lists those that each one reads, padded with -1."""

    dilations: Integers
    biases_per_kernel: Integers  # for each dilation
    channels: Integers  # (dilations, kernels, most channels)
    thresholds: Floats  # the biases' thirds


@kernel()
def write_counts(features: Floats, X: Floats, bank: Bank, scaling: Floats) -> None:
    """Each feature becomes its count, times `scaling[0]` and less `scaling[1]`."""
    cases, channels, steps = X.shape
    margin = 4 * bank.dilations[-1]
    block = aligned(channels, steps + 2 * margin + HELD, LANES)
    thirds = aligned(channels, SPAN + HELD, LANES)
    above = aligned(1, KERNELS * max(bank.biases_per_kernel) + LANES, LANES)
    block[:], thirds[:], above[:] = 0, 0, 0
    for first in range(0, cases, LANES):
        for lane in range(min(LANES, cases - first)):
            for channel in range(channels):
                for t in range(steps):
                    block[channel, margin + t, lane] = X[first + lane, channel, t]
        feature = 0
        for index, dilation in enumerate(bank.dilations):
            own = slice(feature, feature + KERNELS * bank.biases_per_kernel[index])
            thresholds = bank.thresholds[own]
            _count(above, block, thirds, margin - 4 * dilation, steps, bank, index, thresholds)
            for place in range(0, len(thresholds), LANES):
                _write_square(features[None, first:, own], above, scaling[:, :, own], place)
            feature = own.stop


@kernel(allocates=False)
def _count(
    above: Floats,
    block: Floats,
    thirds: Floats,
    origin: int,
    steps: int,
    bank: Bank,
    index: int,
    thresholds: Floats,
) -> None:
    """For one dilation. At the first step, the first tap reads step `origin` of `block`."""
    dilation, count = bank.dilations[index], bank.biases_per_kernel[index]
    above[0, : KERNELS * count] = 0
    for start in range(0, steps, SPAN):
        stop = min(start + SPAN, steps)
        _thirds_of_taps(thirds, block, origin + start, dilation, stop - start)
        for number in range(KERNELS):
            # Every other kernel leaves out the steps at which it overhangs the series.
            skip = 4 * dilation if (index + number) % 2 else 0
            a, b, c = HEAVY_TAPS[number, 0], HEAVY_TAPS[number, 1], HEAVY_TAPS[number, 2]
            high = min(stop, steps - skip)
            for t in range(max(start, skip), high, HELD):
                at = origin + t
                taps = at + a * dilation, at + b * dilation, at + c * dilation
                places = index, number, t - start, high - t, count
                _count_held((above, block, thirds, bank.channels), thresholds, taps, places)


@intrinsic
def _thirds_of_taps(typing: Any, out: Any, block: Any, at: Any, gap: Any, steps: Any) -> Intrinsic:
    def emit(context: Any, build: ir.IRBuilder, signature: Any, values: list[Any]) -> None:
        out, block = arrays_of(context, build, signature.args[:2], values[:2])
        at, gap, steps = values[2:]
        with cgutils.loop_nest(build, (block.shape[0], steps), INT64) as (channel, t):
            total, step = _VECTOR(None), build.add(at, t)
            for _ in range(TAPS):
                total = build.fadd(total, block.load(_VECTOR, channel, step, INT64(0)))
                step = build.add(step, gap)
            out.write(build.fdiv(total, _VECTOR(3.0)), channel, t, INT64(0), mask=_WHOLE)

    return types.void(out, block, at, gap, steps), emit


@intrinsic
def _count_held(typing: Any, arrays: Any, thresholds: Any, taps: Any, places: Any) -> Intrinsic:
    """Convolves HELD steps with one kernel, and adds them to the counts of each of its biases."""

    def emit(context: Any, build: ir.IRBuilder, signature: Any, values: list[Any]) -> None:
        given, taps, places = (cgutils.unpack_tuple(build, values[n]) for n in (0, 2, 3))
        above, block, thirds, channels = arrays_of(context, build, arrays, given)
        biases = context.make_array(thresholds)(context, build, values[1]).data
        index, number, third, steps_left, count = places

        def row(array: Array, channel: Any, first: Any, step: int) -> Any:
            # Steps are adjacent, and a constant offset needs no register.
            return array.load(_VECTOR, channel, first, INT64(step * LANES))

        # An output past the last step starts below every bias, and stays there.
        outputs = []
        for step in range(HELD):
            wanted = build.icmp_signed("<", INT64(step), steps_left)
            start = build.select(wanted, FLOAT(0), FLOAT(-np.inf))
            outputs.append(cgutils.alloca_once_value(build, spread(build, start, LANES)))
        with cgutils.for_range(build, channels.shape[2]) as loop:
            channel = channels.load(INT64, index, number, loop.index)
            with build.if_then(build.icmp_signed("<", channel, INT64(0))):
                loop.do_break()
            for step, output in enumerate(outputs):
                heavy = reduce(build.fadd, (row(block, channel, tap, step) for tap in taps))
                own = build.fsub(heavy, row(thirds, channel, third, step))
                build.store(build.fadd(build.load(output), own), output)
        with cgutils.for_range(build, count) as loop:
            place = build.add(build.mul(number, count), loop.index)
            bias = spread(build, build.load(build.gep(biases, [place])), LANES)
            total = row(above, INT64(0), place, 0)
            for output in outputs:
                exceeds = build.fcmp_ordered(">", build.load(output), bias)
                total = build.fadd(total, build.select(exceeds, _VECTOR(1.0), _VECTOR(0.0)))
            above.write(total, INT64(0), place, INT64(0), mask=_WHOLE)

    return types.void(arrays, thresholds, taps, places), emit


@intrinsic
def _write_square(typing: Any, rows: Any, above: Any, scaling: Any, place: Any) -> Intrinsic:
    """Turns a square of counts, from feature `place` on, so that each lane becomes a row."""

    def emit(context: Any, build: ir.IRBuilder, signature: Any, values: list[Any]) -> None:
        rows, above, scaling = arrays_of(context, build, signature.args[:3], values[:3])
        zero, place, half = INT64(0), values[3], LANES // 2
        square = [above.load(_VECTOR, zero, place, INT64(n * LANES)) for n in range(LANES)]
        riffle = [lane + side for lane in range(LANES) for side in (0, LANES)]
        orders = [ir.VectorType(INT32, LANES)(part) for part in (riffle[:LANES], riffle[LANES:])]
        # Riffling the two halves together, once for each bit of a lane's number, transposes.
        for _ in range(half.bit_length()):
            pairs = zip(square[:half], square[half:], strict=True)
            square = [build.shuffle_vector(*pair, order) for pair in pairs for order in orders]
        factor, offset = (scaling.read(LANES, INT64(n), zero, place) for n in (0, 1))
        for lane, counts in enumerate(square):
            with build.if_then(build.icmp_signed("<", INT64(lane), rows.shape[1])):
                rows.write(build.fsub(build.fmul(counts, factor), offset), zero, INT64(lane), place)

    return types.void(rows, above, scaling, place), emit
