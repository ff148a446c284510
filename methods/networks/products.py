"""Sums of small matrix products, which is all that the generators' layers need on a CPU.

A convolution is such a sum over its taps, with no unfolding and no work spent on the padding.
"""

from collections.abc import Hashable, Iterable

import numpy as np
import torch
from numba import float32, int64, void
from numpy.typing import NDArray

from augbench.methods.kernels.compiling import kernel
from augbench.methods.kernels.lanes import LANES, aligned
from augbench.methods.networks.layout import Floats
from augbench.methods.networks.tiles import (
    HAS_PAIRS,
    PAIRED,
    TILES,
    multiply_tile,
    pack_lanes,
)

Links = NDArray[np.int64]
Prepared = tuple[int, Floats, Floats]  # the tile, the panels, and room for the other factor

BLOCKS = float32[:, :, :]
LINKS = int64[:, :, ::1]
ZERO = np.zeros((0, 0, 0), np.float32)
SMALLEST_ROUNDED = 32
FIRST_CACHE = 8192  # float32 values

_TILES = np.array(TILES)
_FMA_LATENCY = 5


def links_of(terms: Iterable[tuple[int, int, int]]) -> Links:
    """The table for `product` in which each (i, j, k) adds `a[j] @ b[k]` to `out[i]`."""
    blocks: dict[int, list[tuple[int, int]]] = {}
    for i, j, k in terms:
        blocks.setdefault(i, []).append((j, k))
    links = np.full((max(blocks) + 1, max(map(len, blocks.values())), 2), -1, np.int64)
    for i, pairs in blocks.items():
        links[i, : len(pairs)] = pairs
    return links


class Buffers:
    """Arrays that are reused from step to step: fresh ones would cost page faults."""

    def __init__(self) -> None:
        self._arrays: dict[Hashable, Floats] = {}

    def __call__(self, name: Hashable, *shape: int) -> Floats:
        array = self._arrays.get((name, shape))
        if array is None:
            # torch, unlike NumPy, starts an array on a cache line.
            array = self._arrays[name, shape] = torch.zeros(shape, dtype=torch.float32).numpy()
        return array


@kernel()
def best_tile(rows: int, columns: int) -> int:
    best, lowest = 0, np.inf
    for tile in range(len(_TILES)):
        height, width = _TILES[tile, 0], _TILES[tile, 1]
        vectors = width / LANES
        cycles = max(height * vectors, _FMA_LATENCY) + (height + 2 * vectors) / 4
        cost = cycles * -(-rows // height) * -(-columns // width)
        if cost < lowest:
            best, lowest = tile, cost
    return best


@kernel()
def mixed_tile(rows: int, depth: int, columns: int) -> int:
    tile = best_tile(rows, columns)
    large = min(depth, columns, _TILES[tile, 1]) >= SMALLEST_ROUNDED
    return tile + PAIRED if HAS_PAIRS and large and depth % 2 == 0 else tile


@kernel(void(BLOCKS, BLOCKS, BLOCKS), allocates=False)
def _pack(out: Floats, first: Floats, second: Floats) -> None:
    for block in range(out.shape[0]):
        for left in range(0, out.shape[2], 4 * LANES):
            for row in range(out.shape[1]):
                for column in range(left, min(left + 4 * LANES, out.shape[2]), LANES):
                    pack_lanes((block, row, column), out, first, second)


@kernel(void(BLOCKS, BLOCKS, int64), allocates=False)
def _pack_panel(panel: Floats, b: Floats, left: int) -> None:
    """A panel of half the depth takes the two halves of `b` in pairs."""
    depth = panel.shape[1]
    _pack(panel, b[:, :depth, left:], b[:, depth:, left:])


@kernel(void(int64, int64, BLOCKS, BLOCKS, BLOCKS, BLOCKS, LINKS), allocates=False)
def _multiply_panel(
    tile: int, left: int, out: Floats, start: Floats, a: Floats, panel: Floats, links: Links
) -> None:
    for block in range(len(links)):
        for top in range(0, out.shape[1], _TILES[tile % PAIRED, 0]):
            multiply_tile(tile, (block, top, left), out, start, a, panel, links)


@kernel(void(BLOCKS, BLOCKS, BLOCKS, BLOCKS, LINKS))
def product(out: Floats, start: Floats, a: Floats, b: Floats, links: Links) -> None:
    """`out[i] = start[i] + Σ a[j] @ b[k]`, over the pairs (j, k) in `links[i]`.

    `start` is ZERO, `out` itself, or rows that broadcast to it. `a` and `b` may have any positive
    strides; the rows of `out` and `start` are contiguous.
    """
    tile = best_tile(out.shape[1], out.shape[2])
    width = _TILES[tile, 1]
    if b.shape[2] == width and b.strides[2] == b.itemsize:
        _multiply_panel(tile, 0, out, start, a, b, links)
        return
    panel = aligned(b.shape[0], b.shape[1], width)
    for left in range(0, out.shape[2], width):
        _pack_panel(panel, b, left)
        _multiply_panel(tile, left, out, start, a, panel, links)


@kernel(void(BLOCKS, BLOCKS, BLOCKS, BLOCKS, LINKS))
def mixed_product(out: Floats, start: Floats, a: Floats, b: Floats, links: Links) -> None:
    """`product`, but large factors are rounded to bfloat16 where that doubles the CPU's pace.

    The sums stay in float32.
    """
    blocks, rows, depth = a.shape
    tile = mixed_tile(rows, depth, out.shape[2])
    if tile < PAIRED or rows < SMALLEST_ROUNDED:
        product(out, start, a, b, links)
        return
    half, width = depth // 2, _TILES[tile - PAIRED, 1]
    if a.strides[2] == a.itemsize:
        pairs = aligned(blocks, rows, half)
        _pack(pairs, a[:, :, :half], a[:, :, half:])
    else:
        turned, pairs = a.transpose(0, 2, 1), aligned(blocks, half, rows)
        _pack(pairs, turned[:, :half], turned[:, half:])
        pairs = pairs.transpose(0, 2, 1)
    panel = aligned(len(b), half, width)
    for left in range(0, out.shape[2], width):
        _pack_panel(panel, b, left)
        _multiply_panel(tile, left, out, start, pairs, panel, links)


@kernel()
def prepared(b: Floats, rows: int) -> Prepared:
    """`b` in the form that `add_product` takes, for a loop that multiplies by it many times."""
    blocks, depth, columns = b.shape
    tile = best_tile(rows, columns)
    if b.size > FIRST_CACHE:
        tile = mixed_tile(rows, depth, columns)
    depth //= 1 + tile // PAIRED
    width = _TILES[tile % PAIRED, 1]
    count = -(-columns // width)
    panels = aligned(count * blocks, depth, width).reshape(count, blocks, depth, width)
    for index in range(count):
        _pack_panel(panels[index], b, index * width)
    return tile, panels, aligned(blocks, rows, depth)


@kernel(allocates=False)
def add_product(out: Floats, a: Floats, b: Prepared, links: Links) -> None:
    tile, panels, room = b
    if tile >= PAIRED:
        pairs, half = room[: len(a)], room.shape[2]
        _pack(pairs, a[:, :, :half], a[:, :, half:])
        a = pairs
    for index in range(len(panels)):
        _multiply_panel(tile, index * panels.shape[3], out, out, a, panels[index], links)
