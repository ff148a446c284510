"""The innermost loops of a matrix product, on vector registers.

numba's own vectoriser cannot keep sums in registers across a loop, so these are numba intrinsics.
Every tile adds its terms in the same order, so the choice of tile changes no result.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from augbench.methods.kernels.lanes import (
    FEATURES,
    FLOAT,
    INT32,
    INT64,
    LANES,
    Array,
    Intrinsic,
    arrays_of,
    call,
    intrinsic,
    spread,
)

# (rows, columns). A tile must leave a few registers free: AVX-512 has four times AVX2's room.
if LANES == 16:
    TILES = [(8, 32), (8, 16), (9, 16), (8, 8), (9, 8), (4, 32), (2, 112), (1, 112)]
else:
    TILES = [(6, 16), (4, 24), (4, 16), (8, 8), (2, 40), (1, 56)]

# Added to a tile's number, this makes it read each element as a pair of bfloat16 values.
PAIRED = len(TILES)
HAS_PAIRS = "+avx512bf16" in FEATURES


@intrinsic
def multiply_tile(
    typing: Any, tile: Any, corner: Any, out: Any, start: Any, a: Any, panel: Any, links: Any
) -> Intrinsic:
    """One tile of `products.product`, from `corner` of `out`.

    `panel` is that tile's columns of `b`, with contiguous rows of the tile's full width.
    """

    def emit(context: Any, build: ir.IRBuilder, signature: Any, values: list[Any]) -> None:
        arrays = arrays_of(context, build, signature.args[2:], values[2:])
        place = cgutils.unpack_tuple(build, values[1])
        done = build.append_basic_block()
        switch = build.switch(values[0], done)
        for index, size in enumerate(TILES * (1 + HAS_PAIRS)):
            if index >= PAIRED and size[1] < 2 * LANES:
                continue  # too narrow ever to be chosen
            case = build.append_basic_block()
            switch.add_case(index, case)
            build.position_at_end(case)
            _emit_tile(build, size, index >= PAIRED, place, arrays)
            build.branch(done)
        build.position_at_end(done)

    return types.void(tile, corner, out, start, a, panel, links), emit


@intrinsic
def pack_lanes(typing: Any, corner: Any, out: Any, first: Any, second: Any) -> Intrinsic:
    """Copy one vector of `first`, from `corner`, to the same place in `out`.

    Unless `second` is empty, both are rounded to bfloat16 and share each element of `out`.
    """

    def emit(context: Any, build: ir.IRBuilder, signature: Any, values: list[Any]) -> None:
        out, first, second = arrays_of(context, build, signature.args[1:], values[1:])
        place = cgutils.unpack_tuple(build, values[0])
        vector = first.read_strided(LANES, *place)
        with build.if_else(second.filled()) as (paired, plain):
            with paired:
                bits = ir.VectorType(INT32, LANES)
                low, high = (
                    build.lshr(build.add(build.bitcast(half, bits), bits(0x8000)), bits(16))
                    for half in (vector, second.read_strided(LANES, *place))
                )
                both = build.or_(low, build.shl(high, bits(16)))
                out.write(build.bitcast(both, vector.type), *place)
            with plain:
                out.write(vector, *place)

    return types.void(corner, out, first, second), emit


def _emit_tile(
    build: ir.IRBuilder, size: tuple[int, int], paired: bool, corner: Any, arrays: list[Array]
) -> None:
    out, start, a, panel, links = arrays
    block, top, left = corner
    height, width = size
    lanes = min(LANES, width)
    vector = ir.VectorType(FLOAT, lanes)
    offsets = [INT64(offset) for offset in range(0, width, lanes)]
    # Past the last row, a tile repeats that row.
    rows = [out.clamped(1, top, offset) for offset in range(height)]
    places = [(block, row, build.add(left, offset)) for row in rows for offset in offsets]
    sums = [cgutils.alloca_once_value(build, vector(None)) for _ in places]

    def multiply_add(factor: Any, right: Any, total: Any) -> Any:
        if not paired:
            return call(build, f"llvm.fmuladd.v{lanes}f32", vector, factor, right, total)
        pairs = [build.bitcast(value, ir.VectorType(INT32, lanes)) for value in (right, factor)]
        return call(build, "llvm.x86.avx512bf16.dpbf16ps.512", vector, total, *pairs)

    with build.if_then(start.filled()):
        for place, total in zip(places, sums, strict=True):
            build.store(start.read(lanes, *place), total)
    with cgutils.for_range(build, links.shape[1]) as link:
        j, k = (links.load(INT64, block, link.index, INT64(side)) for side in (0, 1))
        used = build.icmp_signed(">=", j, INT64(0))
        with build.if_then(used), cgutils.for_range(build, a.shape[2]) as inner:
            rights = [panel.load(vector, k, inner.index, offset) for offset in offsets]
            totals = iter(sums)
            for row in rows:
                factor = spread(build, a.load(FLOAT, j, row, inner.index), lanes)
                for right, total in zip(rights, totals, strict=False):
                    build.store(multiply_add(factor, right, build.load(total)), total)
    for place, total in zip(places, sums, strict=True):
        out.write(build.load(total), *place)
