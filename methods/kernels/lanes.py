"""Vector registers, for the loops that numba's own vectoriser handles badly.

Nearly all here emits LLVM instructions from inside a numba intrinsic; LLVM fits them to any CPU.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import config, extending, float32, int64, types
from numba.core import cgutils
from numpy.typing import NDArray

from augbench.methods.kernels.compiling import kernel

Intrinsic = tuple[Any, Callable[..., None]]
# numba's annotations count the typing context as an argument that callers must give.
intrinsic: Callable[..., Any] = extending.intrinsic

FEATURES = config.CPU_FEATURES  # type: ignore[attr-defined]
if FEATURES is None:
    FEATURES = binding.get_host_cpu_features().flatten()
LANES = 16 if "+avx512f" in FEATURES else 8
_LINE = 16  # float32 values in a cache line

FLOAT, INT32, INT64 = ir.FloatType(), ir.IntType(32), ir.IntType(64)


@dataclass(frozen=True)
class Lanes:
    """A vector, with the arithmetic of a number."""

    build: ir.IRBuilder
    value: Any

    def __add__(self, other: "Lanes | float") -> "Lanes":
        return self._apply(self.build.fadd, other)

    def __mul__(self, other: "Lanes | float") -> "Lanes":
        return self._apply(self.build.fmul, other)

    def __truediv__(self, other: "Lanes") -> "Lanes":
        return self._apply(self.build.fdiv, other)

    def __rsub__(self, other: float) -> "Lanes":
        return self * -1 + other

    __radd__, __rmul__ = __add__, __mul__

    def within(self, limit: float) -> "Lanes":
        """Clipped to ±`limit`. NaN stays NaN."""
        build, value = self.build, self.value
        for side, bound in (("<", value.type(-limit)), (">", value.type(limit))):
            value = build.select(build.fcmp_ordered(side, value, bound), bound, value)
        return Lanes(build, value)

    def _apply(self, operation: Callable[..., Any], other: "Lanes | float") -> "Lanes":
        right = other.value if isinstance(other, Lanes) else self.value.type(float(other))
        return Lanes(self.build, operation(self.value, right, flags=("contract",)))


def elementwise(function: Callable[..., tuple[Lanes, ...]]) -> Any:
    """`function` as an intrinsic that takes a tuple of outputs and a tuple of inputs.

    Each is a row (array, i, j). The first output gives the length; an output may be an input too.
    """

    def typed(typing: Any, outputs: Any, inputs: Any) -> Intrinsic:
        def emit(context: Any, build: ir.IRBuilder, signature: Any, values: list[Any]) -> None:
            def rows(kinds: Any, places: Any) -> list[Any]:
                triples = [
                    cgutils.unpack_tuple(build, p) for p in cgutils.unpack_tuple(build, places)
                ]
                return [
                    (Array(context, build, kind[0], array), i, j)
                    for kind, (array, i, j) in zip(kinds, triples, strict=True)
                ]

            targets, sources = map(rows, signature.args, values)
            length = targets[0][0].shape[2]
            with cgutils.for_range_slice(build, INT64(0), length, INT64(LANES)) as (column, _):
                mask = targets[0][0].inside(LANES, column)
                given = [
                    Lanes(build, a.read(LANES, i, j, column, mask=mask)) for a, i, j in sources
                ]
                for (array, i, j), result in zip(targets, function(*given), strict=True):
                    array.write(result.value, i, j, column, mask=mask)

        return types.void(outputs, inputs), emit

    typed.__name__ = typed.__qualname__ = function.__name__
    return intrinsic(typed)


class Array:
    """Reads and writes a three-dimensional array. An axis of length 1 is broadcast."""

    def __init__(self, context: Any, build: ir.IRBuilder, kind: Any, value: Any) -> None:
        array = context.make_array(kind)(context, build, value)
        self._build, self._data = build, array.data
        self.shape = cgutils.unpack_tuple(build, array.shape)
        strides = cgutils.unpack_tuple(build, array.strides)
        self._strides = [
            build.select(build.icmp_signed("==", size, INT64(1)), INT64(0), stride)
            for size, stride in zip(self.shape, strides, strict=True)
        ]

    def filled(self) -> Any:
        return self._build.icmp_signed(">", self._build.mul(*self.shape[1:]), INT64(0))

    def clamped(self, axis: int, index: Any, offset: int) -> Any:
        build = self._build
        last = build.sub(self.shape[axis], INT64(1))
        return call(build, "llvm.smin.i64", INT64, build.add(index, INT64(offset)), last)

    def load(self, kind: ir.Type, *index: Any) -> Any:
        return self._build.load(self._pointer(kind, index), align=4, typ=kind)

    def read(self, lanes: int, *index: Any, mask: Any = None) -> Any:
        """A vector from a contiguous row, with zeros past the row's end."""
        kind = ir.VectorType(FLOAT, lanes)
        arguments = (
            self._pointer(kind, index),
            INT32(4),
            mask or self.inside(lanes, index[2]),
            kind(None),
        )
        return call(self._build, f"llvm.masked.load.v{lanes}f32.p0", kind, *arguments)

    def read_strided(self, lanes: int, block: Any, row: Any, column: Any) -> Any:
        build, vector = self._build, ir.VectorType(FLOAT, lanes)(None)
        result = cgutils.alloca_once(build, vector.type)
        with build.if_else(build.icmp_signed("<=", self._strides[2], INT64(4))) as (near, apart):
            with near:
                build.store(self.read(lanes, block, row, column), result)
            with apart:
                for lane in range(lanes):
                    value = self.load(FLOAT, block, row, self.clamped(2, column, lane))
                    vector = build.insert_element(vector, value, INT32(lane))
                build.store(vector, result)
        return build.load(result)

    def write(self, vector: Any, *index: Any, mask: Any = None) -> None:
        """As much of a vector as fits in a contiguous row."""
        lanes = vector.type.count
        arguments = (
            self._pointer(vector.type, index),
            INT32(4),
            mask or self.inside(lanes, index[2]),
        )
        call(self._build, f"llvm.masked.store.v{lanes}f32.p0", ir.VoidType(), vector, *arguments)

    def inside(self, lanes: int, column: Any) -> Any:
        build = self._build
        room = spread(build, build.trunc(build.sub(self.shape[2], column), INT32), lanes)
        return build.icmp_signed("<", room.type(list(range(lanes))), room)

    def _pointer(self, kind: ir.Type, index: tuple[Any, ...]) -> Any:
        build = self._build
        address = build.bitcast(self._data, ir.IntType(8).as_pointer())
        for position, stride in zip(index[:2], self._strides[:2], strict=True):
            address = build.gep(address, [build.mul(position, stride)])
        # A known stride along a vector's row saves a register for each of a tile's columns.
        stride = INT64(4) if isinstance(kind, ir.VectorType) else self._strides[2]
        return build.bitcast(build.gep(address, [build.mul(index[2], stride)]), kind.as_pointer())


def arrays_of(context: Any, build: ir.IRBuilder, kinds: Any, values: Any) -> list[Array]:
    return [Array(context, build, kind, value) for kind, value in zip(kinds, values, strict=True)]


@kernel(float32[:, :, ::1](int64, int64, int64))
def aligned(blocks: int, rows: int, columns: int) -> NDArray[np.float32]:
    """An empty array that starts on a cache line."""
    size = blocks * rows * columns
    room = np.empty(size + _LINE, np.float32)
    skip = -(np.int64(room.ctypes.data) // room.itemsize) % _LINE
    return room[skip : skip + size].reshape(blocks, rows, columns)


def call(build: ir.IRBuilder, name: str, result: ir.Type, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return build.call(cgutils.get_or_insert_function(build.module, kind, name), arguments)


def spread(build: ir.IRBuilder, value: Any, lanes: int) -> Any:
    vector = build.insert_element(ir.VectorType(value.type, lanes)(None), value, INT32(0))
    return build.shuffle_vector(vector, vector, ir.VectorType(INT32, lanes)(None))
